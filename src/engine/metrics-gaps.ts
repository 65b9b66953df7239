// What the metrics cannot show, for a server whose load is known only from them.
import type { Doubt, Incident, Note } from '../model/analysis.js';
import type { WorkerMetrics } from '../model/metrics.js';
import type { LogState, Worker } from '../model/observed.js';
import { formatNumber, listed, plural } from '../text/wording.js';
import { isoTime, MINUTE } from '../time/zone.js';
import { metricsOf } from '../track/history/metrics.js';
import { overlapsWindow } from '../track/history/window.js';
import { timeOf } from '../model/entry.js';
import { toEvidence } from './evidence.js';

/** A line this near the last scrape of a run tells how it ended. */
const NEAR = 2 * MINUTE;
const MOST_NAMED = 3;

function endsOf(worker: Worker, metrics: WorkerMetrics, log: LogState, incidents: readonly Incident[]): Doubt[] {
  const { times, restarts, isLost, active } = metrics;
  const lastScrapes = [...restarts.map((scrape) => scrape - 1), ...(isLost ? [times.length - 1] : [])];
  const unexplained = lastScrapes.filter((scrape) => {
    const time = times[scrape] as number;
    const ends = [
      ...worker.runs.flatMap(({ death, stop }) => [death, stop].flatMap((line) => (line ? timeOf(line) : []))),
      // A hang that the metrics show still needs its log.
      ...incidents.flatMap(({ impact, end }) =>
        impact.workers.some(({ name, ended }) => ended && name === worker.name) ? Date.parse(end ?? '') : [],
      ),
    ];
    const inWindow = overlapsWindow(log, time, times[scrape + 1] ?? Infinity);
    return inWindow && !ends.some((end) => Math.abs(end - time) <= NEAR);
  });
  const scrape = unexplained.at(-1);
  if (scrape === undefined) return [];
  const time = times[scrape] as number;
  const what = scrape === times.length - 1 ? 'could no longer be scraped' : 'restarted';
  const open = `${plural(active[scrape] ?? 0, 'request')} open`;
  const earlier =
    unexplained.length > 1 ? ` It had restarted ${formatNumber(unexplained.length - 1)} more times before.` : '';
  return [
    {
      id: 'metrics-end',
      reason: `${worker.name} ${what} after ${isoTime(time)?.slice(11, 19)} UTC, with ${open}.${earlier} Metrics cannot show why: fetch its log with ${metrics.logCommand(time)}.`,
      next: '',
      worker: worker.name,
      evidence: [toEvidence(metrics.cite(scrape, 'load', `the last scrape of that run, with ${open}`))],
    },
  ];
}

export function metricsDoubts(log: LogState, incidents: readonly Incident[]): Doubt[] {
  return log.workers.flatMap((worker) =>
    metricsOf(worker).flatMap((metrics) => {
      if (!metrics.giveLoad) return [];
      const deepest = metrics.schedulers.flatMap(({ queue }) => queue).reduce((most, each) => Math.max(most, each), 0);
      const doubt = {
        id: 'metrics-too-few',
        reason: `The metrics of ${worker.name} lack the counters of tokens and requests that came with SGLang v0.5.8. Its queue reached ${formatNumber(deepest)}.`,
        next: 'Pass its log, at --log-level info.',
        worker: worker.name,
        evidence: [],
      };
      return [
        ...endsOf(worker, metrics, log, incidents),
        ...(metrics.countsTokens && metrics.countsRequests ? [] : [doubt]),
      ];
    }),
  );
}

export function metricsNotes({ workers }: LogState): Note[] {
  const note = (has: (metrics: WorkerMetrics) => boolean, text: (names: string) => string): Note[] => {
    const names = workers.flatMap((worker) => (metricsOf(worker).some(has) ? worker.name : []));
    const shown =
      names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), plural(names.length - MOST_NAMED, 'other')] : names;
    return names.length > 0 ? [{ id: 'metrics', text: text(listed(shown)) }] : [];
  };
  return [
    ...note(
      ({ countsRequests, failures }) => countsRequests && !failures,
      (names) => `The metrics of ${names} cannot count failures: some calls ask for several answers at once.`,
    ),
    ...note(
      ({ countsRequests, giveLoad }) => !countsRequests && !giveLoad,
      (names) => `The metrics of ${names} cannot count failures: that needs SGLang v0.5.8.`,
    ),
  ];
}
