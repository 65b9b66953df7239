// Which change would have got a load through.
import { sum } from '../util/sum.js';
import type { Load } from './load.js';
import { replay, type Replayed, type Request, type Scenario } from './queues.js';

/** The wait to aim for when neither the log nor the team says how long callers will wait. */
export const ACCEPTABLE_WAIT_SECONDS = 30;
/** A limit is sized for this share of the callers' patience. The next burst will not be quite like the last. */
const SAFETY = 0.85;
/** A limit on long prompts takes a proxy that tells them apart, so it must spare this share of the normal requests. */
const WORTH_TELLING_APART = 0.05;
const MOST_WORKERS = 64;
const MOST_HEADROOM = 32;

export interface Goal {
  patience: number;
  /** The team's target for a first token. */
  wait?: number;
}

export interface Option {
  kind: 'as-logged' | 'limit' | 'long-prompt-limit' | 'capacity' | 'what-if';
  change: Omit<Scenario, 'patience'>;
  outcome: Replayed;
}

export interface Options {
  rows: Option[];
  recommended: Option;
}

export function waitTarget({ patience, wait }: Goal): number {
  return wait ?? (patience < Infinity ? Infinity : ACCEPTABLE_WAIT_SECONDS);
}

function meets({ timedOut, worstWaitSeconds }: Replayed, goal: Goal): boolean {
  return timedOut === 0 && worstWaitSeconds <= waitTarget(goal);
}

/** The highest whole number from `low` to `high` that passes, or `low`. */
function highest(low: number, high: number, passes: (value: number) => boolean): number {
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The same kind of traffic, `factor` times as often. Further copies go between a request and the next. */
export function scaled(requests: readonly Request[], factor: number): Request[] {
  return requests.flatMap((request, index) => {
    const copies = Math.floor((index + 1) * factor) - Math.floor(index * factor);
    const gap = (requests[index + 1]?.at ?? request.at) - request.at;
    return Array.from({ length: copies }, (_, copy) => ({ ...request, at: request.at + (gap * copy) / copies }));
  });
}

/** A round size between the normal prompts and those of the overload. Undefined when they cannot be told apart. */
function longPromptTokens(requests: readonly Request[]): number | undefined {
  const sizes = (normal: boolean): number[] =>
    requests.flatMap((request) => (request.normal === normal ? request.promptTokens : [])).sort((a, b) => a - b);
  const [usual, extra] = [sizes(true), sizes(false)];
  const [short = NaN, long = NaN] = [usual[Math.floor(0.95 * usual.length)], extra[extra.length >> 1]];
  return long >= 2 * short ? Number(Math.sqrt(short * long).toPrecision(1)) : undefined;
}

/** With `inProxy` the limit is on requests in flight, also where the server has a flag for its queue. */
export function optionsFor(
  { requests, server }: Pick<Load, 'requests' | 'server'>,
  goal: Goal,
  inProxy = false,
): Options {
  const { patience } = goal;
  const option = (kind: Option['kind'], change: Option['change']): Option => ({
    kind,
    change,
    outcome: replay(requests, server, { ...change, patience }),
  });
  const isSafe = (change: Option['change']): boolean =>
    meets(replay(requests, server, { ...change, patience: SAFETY * patience }), goal);
  const asLogged = option('as-logged', {});
  if (meets(asLogged.outcome, goal) && asLogged.outcome.refused === 0)
    return { rows: [asLogged], recommended: asLogged };

  // No limit is set so low that it would refuse the normal traffic by itself.
  const usual = requests.filter(({ normal }) => normal);
  const calm = replay(usual, server, { patience, maxQueued: Infinity });
  const open = replay(requests, server, { patience, maxQueued: Infinity });
  const floor = (peak: number): number => (meets(calm, goal) ? Math.max(peak, 2) : 2);
  const limit = option(
    'limit',
    inProxy || !server.canLimitQueue
      ? { maxInFlight: highest(floor(calm.peakInFlight), open.peakInFlight, (maxInFlight) => isSafe({ maxInFlight })) }
      : { maxQueued: highest(floor(calm.peakQueue), open.peakQueue, (maxQueued) => isSafe({ maxQueued })) },
  );
  const rows = [asLogged, limit];

  const long = longPromptTokens(requests);
  if (long) {
    const change = (maxInFlight: number): Option['change'] => ({
      maxInFlight,
      longPromptTokens: long,
      maxQueued: Infinity,
    });
    const apart = option('long-prompt-limit', change(highest(1, open.peakInFlight, (cap) => isSafe(change(cap)))));
    const spared = limit.outcome.normalHurt - apart.outcome.normalHurt;
    const better = !meets(limit.outcome, goal) || spared > WORTH_TELLING_APART * usual.length;
    if (better && meets(apart.outcome, goal)) rows.push(apart);
  }
  const best = rows.at(-1) as Option;

  const falls = (workers: number): boolean => {
    const outcome = replay(requests, server, { patience, workers });
    return !meets(outcome, goal) || outcome.refused > 0;
  };
  const most = Math.max(MOST_WORKERS, 4 * server.workers);
  let enough = server.workers + 1;
  while (enough < most && falls(enough)) enough = Math.min(2 * enough, most);
  const capacity = falls(enough)
    ? null
    : option('capacity', { workers: highest(server.workers, enough - 1, falls) + 1 });
  if (capacity) rows.push(capacity);
  // A limit that is in place and holds needs no replacing. Only capacity serves more.
  const limitWillDo = meets(best.outcome, goal) && !meets(asLogged.outcome, goal);
  return { rows, recommended: limitWillDo ? best : (capacity ?? (meets(asLogged.outcome, goal) ? asLogged : best)) };
}

/** How many times the load would still meet the goal, in steps of a quarter. */
export function headroomOf({ requests, server }: Pick<Load, 'requests' | 'server'>, goal: Goal): number {
  const holds = (quarters: number): boolean => {
    const outcome = replay(scaled(requests, quarters / 4), server, goal);
    return meets(outcome, goal) && outcome.refused === 0;
  };
  // A short log ends before the queue of a lasting overload has grown, so the mean load is held to the capacity too.
  const seconds = (requests.at(-1)?.at ?? 0) - (requests[0]?.at ?? 0);
  const capacity = seconds * server.tokensPerSecond * server.workers * server.schedulersPerWorker;
  const most = Math.min(capacity / sum(requests, ({ tokens }) => tokens), MOST_HEADROOM);
  return highest(4, Math.floor(4 * most), holds) / 4;
}
