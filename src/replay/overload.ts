// The one replay of an overload that the diagnosis, the postmortem and `plan` all quote.
import type { PlanRow } from '../model/analysis.js';
import type { Episode, LogState } from '../model/observed.js';
import { formatNumber, plural } from '../text/wording.js';
import { FEWEST_REQUESTS, fitOf, type Fit } from './fit.js';
import { loadOf, type Load } from './load.js';
import { optionsFor, type Goal, type Option, type Options } from './options.js';
import type { Server } from './queues.js';
import { stretchOf } from './stretch.js';

export interface Overload {
  load: Load;
  fit: Fit;
  goal: Goal;
  options: Options;
}

const replayed = new WeakMap<LogState, Map<Episode, Overload | null>>();

/** Whether the stretch has enough in it to replay. A line or two show a queue, but not how it came about. */
export function isThin({ requests, stretch }: Load): boolean {
  return (
    requests.length < FEWEST_REQUESTS || stretch.schedulers.flatMap(({ slices }) => slices).length < FEWEST_REQUESTS
  );
}

function replayOverload(log: LogState, episode: Episode): Overload | null {
  if (episode.midway) return null;
  const load = loadOf(stretchOf(log, episode));
  const fit = load && !isThin(load) ? fitOf(load) : null;
  if (!load || !fit || fit.disagreement) return null;
  const goal = { patience: load.patience, wait: log.waitSeconds };
  return { load, fit, goal, options: optionsFor(load, goal) };
}

/** Null when the log is too thin, lacks the overload's beginning, or the replay does not agree with it. */
export function overloadOf(log: LogState, episode: Episode): Overload | null {
  const known = replayed.get(log) ?? new Map<Episode, Overload | null>();
  if (!known.has(episode)) replayed.set(log, known.set(episode, replayOverload(log, episode)));
  return known.get(episode) ?? null;
}

export function describeWorkers(workers: number, { disaggregated }: Server): string {
  return plural(workers, disaggregated ? 'prefill worker' : 'server');
}

function labelOf({ maxInFlight, longPromptTokens, maxQueued, workers }: Option['change'], server: Server): string {
  const long = longPromptTokens ? ` of ${formatNumber(longPromptTokens)}+ tokens` : '';
  const parts = [
    maxInFlight !== undefined && `${maxInFlight} in flight${long}`,
    maxQueued !== undefined && maxQueued < Infinity && `--max-queued-requests ${maxQueued}`,
    workers !== undefined && describeWorkers(workers, server),
  ];
  return parts.filter(Boolean).join(', ') || 'as logged';
}

export function rowOf({ kind, change, outcome }: Option, server: Server, recommended: boolean): PlanRow {
  const { requests, served, timedOut, refused, normalHurt, worstWaitSeconds } = outcome;
  return {
    kind,
    label: labelOf(change, server),
    recommended,
    maxInFlight: change.maxInFlight ?? null,
    longPromptTokens: change.longPromptTokens ?? null,
    maxQueued: change.maxQueued === Infinity ? null : (change.maxQueued ?? null),
    prefillWorkers: change.workers ?? null,
    outcome: { requests, served, timedOut, refused, normalHurt, worstWaitSeconds: Math.round(worstWaitSeconds) },
  };
}

export function rowsOf({ rows, recommended }: Options, server: Server): PlanRow[] {
  return rows.map((option) => rowOf(option, server, option === recommended));
}

/** A limit refuses callers who, as a benchmark's are, may have been content to wait. */
export function refusesThoseServed(rows: readonly PlanRow[]): boolean {
  const [asLogged, chosen] = [rows[0]?.outcome, rows.find(({ recommended }) => recommended)?.outcome];
  return Boolean(asLogged && chosen?.refused && asLogged.served === asLogged.requests);
}

/** A sentence for a recommended limit that only turns time-outs into refusals, or else nothing. */
export function ifServesNoMore(rows: readonly PlanRow[]): string {
  const [asLogged, chosen] = [rows[0]?.outcome, rows.find(({ recommended }) => recommended)?.outcome];
  if (!asLogged?.timedOut || !chosen?.refused || chosen.served > asLogged.served) return '';
  const capacity = rows.find(({ kind }) => kind === 'capacity');
  return ` Callers then learn sooner, but no more are served${capacity ? `: ${capacity.label} would serve all` : ''}.`;
}
