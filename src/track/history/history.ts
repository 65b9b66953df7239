import { timeOf, type LogLine } from '../../model/entry.js';
import type { Config } from '../../model/event.js';
import type { LogState, Run, Worker } from '../../model/observed.js';
import { asPython } from './config.js';

/** Other ranks can print for a little while after one has died. Work later than this means that the server is back. */
export const LAST_WORDS = 30_000;

export function cameUp(run: Run): boolean {
  return run.launch === null || run.ready !== null || run.pastWarmUp;
}

export function isServer({ role }: Worker): boolean {
  return role !== 'router' && role !== 'host';
}

export function isDisaggregated({ role }: Worker): boolean {
  return role === 'prefill' || role === 'decode';
}

export function hasPrefillBatches(log: LogState): boolean {
  return log.workers.some(({ stats }) => stats.prefillBatches > 0);
}

export function servers(log: LogState): Worker[] {
  return log.workers.filter(isServer);
}

/** Whether trouble on one can reach the other. Two complete servers are independent; the nodes of one are not. */
export function arePeers(a: Worker, b: Worker): boolean {
  if (a === b) return true;
  if (a.role === 'host' || b.role === 'host') return !a.host || !b.host || a.host === b.host;
  const standsAlone = (worker: Worker): boolean =>
    isServer(worker) &&
    !isDisaggregated(worker) &&
    worker.stats.prefillBatches + worker.stats.decodeBatches > 0 &&
    !(Number(latestConfig(worker)?.nnodes) > 1);
  const complete = (worker: Worker): boolean => standsAlone(worker) || latestConfig(worker)?.nnodes === 1;
  return !(
    (standsAlone(a) && (complete(b) || isDisaggregated(b))) ||
    (standsAlone(b) && (complete(a) || isDisaggregated(a)))
  );
}

export function latestConfiguredRun({ runs }: Worker): Run | undefined {
  return runs.findLast((run) => run.config);
}

export function latestConfig(worker: Worker): Config | null {
  return latestConfiguredRun(worker)?.config ?? null;
}

/** The last run before this one that came up, and whose arguments are known. */
export function lastGoodRun({ runs, previousGoodRun }: Worker, run: Run): Run | undefined {
  const own = runs.findLast((earlier) => earlier.number < run.number && earlier.config && cameUp(earlier));
  return own ?? previousGoodRun ?? undefined;
}

/** The arguments line is never quoted whole, because it holds the API key. This quotes the settings in question. */
export function quoteSettings({ config, configLine }: Run, keys: readonly string[]): LogLine[] {
  if (!config || !configLine) return [];
  const settings = keys.filter((key) => key in config).map((key) => `${key}=${asPython(config[key])}`);
  return [{ ...configLine, text: `server_args=… ${settings.join(', ')}` }];
}

/** The first real work after a time, with a line that shows it. */
export function workAfter({ work }: Worker, time: number): { time: number; logLine: LogLine } | null {
  const span = work.find(({ to }) => timeOf(to) > time);
  if (!span) return null;
  const from = timeOf(span.from);
  return from > time ? { time: from, logLine: span.from } : { time, logLine: span.to };
}

/** The last batch line of real work that is known to be no later than a time. */
export function workBefore({ work }: Worker, time: number): LogLine | null {
  return work.findLast(({ to }) => timeOf(to) <= time)?.to ?? null;
}

export function workedDuring({ work }: Worker, from: number, to: number): boolean {
  return from <= to && work.some((span) => timeOf(span.from) <= to && timeOf(span.to) >= from);
}

/** When a worker that went down in `run` was back, or Infinity. */
export function backAt(worker: Worker, run: Run, time: number): number {
  const later = worker.runs.find((each) => each.number > run.number && cameUp(each));
  // Work after a death begins a new run. With none, work that is stamped later is another server's in the same file.
  if (run.death && run === worker.runs.at(-1) && !(run.lastProgress && run.lastProgress.order > run.death.order))
    return Infinity;
  return Math.min(
    // In a rolling update the next pod is ready before this one ends.
    later?.ready ? Math.max(timeOf(later.ready), worker.parts.length > 1 ? time : -Infinity) : Infinity,
    workAfter(worker, time + (later ? 0 : LAST_WORDS))?.time ?? Infinity,
  );
}
