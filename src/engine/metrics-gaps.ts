// What the metrics cannot show, for a server whose load is known only from them.
import type { Doubt, Incident, Note } from '../model/analysis.js';
import type { WorkerMetrics } from '../model/metrics.js';
import type { LogState, Worker } from '../model/observed.js';
import { formatNumber, listedFirst, plural } from '../text/wording.js';
import { isoTime, MINUTE } from '../time/zone.js';
import { FEW } from '../rules/findings/overloads.js';
import { failedIn, metricsOf } from '../track/history/metrics.js';
import { overlapsWindow } from '../track/history/window.js';
import { timeOf } from '../model/entry.js';
import { toEvidence } from './evidence.js';

/** A line this near the last scrape of a run tells how it ended. */
const NEAR = 2 * MINUTE;
const MOST_NAMED = 3;
const SEVERAL = 'cannot count failures: some calls ask for several answers at once, or for a ranking';

const clock = (time: number): string | undefined => isoTime(time)?.slice(11, 19);

function endsOf(worker: Worker, metrics: WorkerMetrics, log: LogState, incidents: readonly Incident[]): Doubt[] {
  const { times, restarts, isLost, active } = metrics;
  const lastScrapes = [...restarts.map((scrape) => scrape - 1), ...(isLost ? [times.length - 1] : [])];
  const ends = [
    ...worker.runs.flatMap(({ death, stop }) => [death, stop].flatMap((line) => (line ? timeOf(line) : []))),
    // A hang that the metrics show still needs its log.
    ...incidents.flatMap(({ impact, end }) =>
      impact.workers.some(({ name, ended }) => ended && name === worker.name) ? Date.parse(end ?? '') : [],
    ),
  ];
  const unexplained = lastScrapes.filter((scrape) => {
    const time = times[scrape] as number;
    const inWindow = overlapsWindow(log, time, times[scrape + 1] ?? Infinity);
    const { after } = metrics.uncovered;
    return (
      inWindow && time > after.from + NEAR && time <= after.to && !ends.some((end) => Math.abs(end - time) <= NEAR)
    );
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
      reason: `${worker.name} ${what} after ${clock(time)} UTC, with ${open}.${earlier} Metrics cannot show why: fetch its log with ${metrics.logCommand(time)}.`,
      next: '',
      worker: worker.name,
      evidence: [toEvidence(metrics.cite(scrape, 'load', `the last scrape of that run, with ${open}`))],
    },
  ];
}

function doubtsOf(worker: Worker, metrics: WorkerMetrics, log: LogState): Doubt[] {
  const { times, gaps, restarts, uncovered, giveLoad, countsTokens, countsRequests, failures } = metrics;
  const doubt = (id: string, reason: string, next: string): Doubt[] => [
    { id, reason, next, worker: worker.name, evidence: [] },
  ];
  const [gap] = gaps.flatMap((scrape) => {
    const [from, to] = [times[scrape - 1] as number, times[scrape] as number];
    const matters = to > uncovered.after.from + NEAR && from < uncovered.after.to && overlapsWindow(log, from, to);
    return matters && !restarts.includes(scrape) ? { from, to } : [];
  });
  const missed = gap && failedIn(metrics, gap).least;
  const before =
    uncovered.before && failedIn(metrics, { ...uncovered.before, to: uncovered.before.to - metrics.interval }).least;
  const deepest = metrics.schedulers.flatMap(({ queue }) => queue).reduce((most, each) => Math.max(most, each), 0);
  const lacks = !(countsTokens && countsRequests)
    ? 'lack the counters of tokens and requests that came with SGLang v0.5.8'
    : !failures && SEVERAL;
  return [
    ...(gap
      ? doubt(
          'metrics-gap',
          `${worker.name} was not scraped from ${clock(gap.from)} to ${clock(gap.to)} UTC${missed ? `, and at least ${plural(missed, 'request')} failed meanwhile` : ''}.`,
          'Pass its log for that time.',
        )
      : []),
    ...(before && before >= FEW
      ? doubt(
          'metrics-before-log',
          `The metrics count ${plural(before, 'failed request')} on ${worker.name} before its log begins.`,
          'Pass its earlier log too, or no log at all.',
        )
      : []),
    ...(giveLoad && lacks
      ? doubt(
          'metrics-too-few',
          `The metrics of ${worker.name} ${lacks}. Its queue reached ${formatNumber(deepest)}.`,
          'Pass its log, at --log-level info.',
        )
      : []),
  ];
}

export function metricsDoubts(log: LogState, incidents: readonly Incident[]): Doubt[] {
  return log.workers.flatMap((worker) =>
    metricsOf(worker).flatMap((metrics) => [
      ...endsOf(worker, metrics, log, incidents),
      ...doubtsOf(worker, metrics, log),
    ]),
  );
}

export function metricsNotes({ workers }: LogState): Note[] {
  const note = (has: (metrics: WorkerMetrics) => boolean, text: (names: string) => string): Note[] => {
    const names = workers.flatMap((worker) => (metricsOf(worker).some(has) ? worker.name : []));
    return names.length > 0 ? [{ id: 'metrics', text: text(listedFirst(names, MOST_NAMED)) }] : [];
  };
  return [
    ...note(
      ({ countsRequests, failures, giveLoad }) => countsRequests && !failures && !giveLoad,
      (names) => `The metrics of ${names} ${SEVERAL}.`,
    ),
    ...note(
      ({ countsRequests, giveLoad }) => !countsRequests && !giveLoad,
      (names) => `The metrics of ${names} cannot count failures: that needs SGLang v0.5.8.`,
    ),
  ];
}
