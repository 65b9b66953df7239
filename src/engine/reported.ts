// `--since` and `--until` choose what is reported. Causes, flags and speeds come from the whole log.
import type { Incident } from '../model/analysis.js';
import { timeOf, type Moment } from '../model/entry.js';
import type { LogState, Peak, Run, Worker } from '../model/observed.js';
import type { Problem } from '../model/finding.js';
import { backAt, isServer } from '../track/history/history.js';
import { overlapsWindow } from '../track/history/window.js';

/** Lines without a clock cannot be left out, but by themselves they show nothing of the window. */
function seenIn({ workers }: LogState): Worker[] {
  const isSeen = ({ parts }: Worker): boolean => parts.some(({ tally }) => tally?.seen);
  const isUnplaced = ({ parts }: Worker): boolean =>
    parts.every(({ tally }) => Object.keys(tally?.counts() ?? {}).length === 0);
  return workers.some(isSeen) ? workers.filter((worker) => isSeen(worker) || isUnplaced(worker)) : [];
}

/** A problem lasts while its server is down, and while its condition holds on a worker that goes on. */
function lastsUntil({ findings, end }: Problem): number {
  return findings.reduce((latest, { harm, worker, run, end: last, open }) => {
    if (harm === 'down' && isServer(worker)) return Math.max(latest, backAt(worker, run, last));
    return open ? Math.max(latest, timeOf(worker.lastLine)) : latest;
  }, end);
}

export function isReported(problem: Problem): boolean {
  return !problem.log.window || overlapsWindow(problem.log, problem.begin, lastsUntil(problem));
}

/** The input begins in the overload, so what failed before that left no line in it. */
export function beginsMidway({ log, worker, begin }: Problem): boolean {
  return log.episodes.some((episode) => episode.midway && episode.worker === worker && begin <= timeOf(episode.last));
}

/** An incident's figures cover all of it, so they count towards a window's totals only if it lies within. */
export function liesInWindow({ window }: LogState, { start, end }: Incident): boolean {
  return !window || !(Date.parse(start ?? '') < window.from || Date.parse(end ?? '') > window.to);
}

/** The runs as they stood at a time. */
function runsUntil({ runs }: Worker, time: number): Run[] {
  const past = <At extends Moment>(moment: At | null): At | null => (moment && timeOf(moment) <= time ? moment : null);
  return runs
    .filter(({ launch }, index) => index === 0 || !launch || past(launch))
    .map((run) => ({ ...run, ready: past(run.ready), stop: past(run.stop), death: past(run.death) }));
}

function workerInWindow(worker: Worker, log: LogState, to: number): Worker {
  const isInside = (moment: Moment): boolean => overlapsWindow(log, timeOf(moment), timeOf(moment));
  const tallies = worker.parts.flatMap(({ tally }) => tally ?? []);
  const outside = tallies.map((tally) => tally.counts());
  const inside = (key: string, whole: number): number =>
    Math.max(
      outside.reduce((left, counts) => left - (counts[key] ?? 0), whole),
      0,
    );
  const peakOf = (key: 'peakQueue' | 'peakKvUsage' | 'peakBacklog'): Peak | null => {
    const whole = worker.stats[key];
    if (!whole || isInside(whole.logLine)) return whole;
    const [peak] = tallies.flatMap(({ peaks }) => peaks[key] ?? []).sort((a, b) => b.value - a.value);
    // The whole log's backlog was checked against its drain, and no estimate can exceed it.
    return peak ? { ...peak, value: Math.min(peak.value, whole.value) } : null;
  };
  const counts = Object.entries(worker.stats).map(([key, value]) => [
    key,
    typeof value === 'number' ? inside(key, value) : value,
  ]);
  const restarts = worker.runs
    .slice(1)
    .reduce((sum, { launch, repeats }) => sum + (launch && isInside(launch) ? 1 + repeats : 0), 0);
  const stats = {
    ...(Object.fromEntries(counts) as Worker['stats']),
    restarts: Math.min(restarts, worker.stats.restarts),
    peakQueue: peakOf('peakQueue'),
    peakKvUsage: peakOf('peakKvUsage'),
    peakBacklog: peakOf('peakBacklog'),
  };
  return Object.create(worker, {
    stats: { value: stats },
    loggedFailures: { value: inside('loggedFailures', worker.loggedFailures) },
    runs: { value: to === Infinity ? worker.runs : runsUntil(worker, to) },
  }) as Worker;
}

/** The log as far as the window shows it, for the totals, the workers and the verdict. `problems` are those reported. */
export function reportedPart(log: LogState, problems: readonly Problem[]): LogState {
  const { window } = log;
  if (!window) return log;
  const involved = new Set([
    ...seenIn(log),
    ...problems.flatMap(({ findings }) => findings.map(({ worker }) => worker)),
  ]);
  const shown = log.workers.filter((worker) => involved.has(worker));
  const views = new Map(shown.map((worker) => [worker, workerInWindow(worker, log, window.to)]));
  const within = <Item extends { worker: Worker; last: Moment }>(
    items: readonly Item[],
    first: (item: Item) => Moment,
  ): Item[] =>
    items
      .filter((item) => overlapsWindow(log, timeOf(first(item)), timeOf(item.last)))
      .map((item) => ({ ...item, worker: views.get(item.worker) ?? item.worker }));
  return {
    ...log,
    workers: [...views.values()],
    matches: within(log.matches, ({ first }) => first),
    templates: within(log.templates, ({ first }) => first),
    episodes: within(log.episodes, ({ rises, peak }) => (rises[0] ?? peak).reading.logLine),
    unlisted: log.unlisted?.matches.some(({ first, last }) => overlapsWindow(log, timeOf(first), timeOf(last)))
      ? log.unlisted
      : null,
    otherPrograms: log.otherPrograms.filter((logLine) => overlapsWindow(log, timeOf(logLine), timeOf(logLine))),
    failedTransfers: window.failedTransfers,
    end: Math.min(log.end, window.to),
  };
}
