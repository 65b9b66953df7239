// The one place that says which change would have got a load through. The DO line, `watch`, `plan` and the report quote it.
import { NOTICEABLE_SECONDS } from '../track/load/backlog.js';
import type { Callers, Replayed, Request, Scenario, Server } from './model.js';
import { isInTime, replay, staysInTime } from './replay.js';
import { scaled, slowed, type Workload } from './variations.js';
import { significant } from '../util/significant.js';

/** A backlog beyond this is worth a warning, when the team has set no target of its own. */
export const ACCEPTABLE_WAIT_SECONDS = 30;
/** The next overload will not be quite like the last, so a change must also hold when the load or the speeds are this much worse. */
const MARGIN = 1.2;
/** Behind a queue, a patience that rests on the model has been too long by this much. Many time-outs date it better. */
const LEAST_PATIENCE = { ofFew: 0.7, ofMany: 0.85 };
const MANY_TIME_OUTS = 200;
/** A cap that is harder to run than another must serve this share more. */
const WORTH_THE_TROUBLE = 0.05;
/** Where answers take nearly as long as callers wait, only a cap that refuses far more than timed out keeps the margin. */
const LEAST_SERVED = 0.9;
/** Sizes this close are one to a search. */
const NEAR_ENOUGH = 1.03;
const MOST_WORKERS = 64;
/** Step times and memory are not known far beyond what the log shows. */
const MOST_GROWTH = 4;

export interface Goal extends Callers {
  patienceIsRough: boolean;
  /** The team's target for a first token. */
  wait?: number;
  /** The limit is for a proxy, also where the server has a flag for it. */
  inProxy?: boolean;
  /** How many times larger the deployment's settings can make the KV pool. */
  poolGrowth: number;
}

export interface Option {
  kind: 'as-logged' | 'setting' | 'limit' | 'long-prompt-limit' | 'capacity' | 'what-if';
  change: Scenario;
  outcome: Replayed;
}

export interface Options {
  /** As logged comes first. */
  rows: Option[];
  recommended: Option;
  /** Why that row won. Empty when nothing is recommended. */
  why: string;
  /** The rows that are worth doing, the recommended one first. */
  advised: Option[];
}

/** The highest whole number from `low` to `high` that passes, or `low`. Large ones are found to within a few percent. */
export function highest(low: number, high: number, passes: (value: number) => boolean): number {
  while (high > NEAR_ENOUGH * low) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A round size between the normal prompts and those of the overload. Undefined when they cannot be told apart. */
function longPromptTokens(requests: readonly Request[]): number | undefined {
  const sizes = (normal: boolean): number[] =>
    requests.flatMap((request) => (request.normal === normal ? request.promptTokens : [])).sort((a, b) => a - b);
  const [usual, extra] = [sizes(true), sizes(false)];
  const [short = NaN, long = NaN] = [usual[Math.floor(0.8 * usual.length)], extra[extra.length >> 1]];
  return long >= 2 * short ? significant(Math.sqrt(short * long), 1) : undefined;
}

class Search {
  readonly asLogged: Option;
  private readonly worse: Workload[];
  private readonly server: Server;
  private readonly outcomes = new Map<string, Replayed>();

  constructor(
    private readonly load: Workload,
    private readonly goal: Goal,
  ) {
    const { requests, server } = load;
    this.server = server;
    this.worse = [slowed(load, MARGIN), { requests: scaled(requests, MARGIN), server }];
    this.asLogged = this.option('as-logged', {});
  }

  inTime(outcome: Replayed): boolean {
    return isInTime(outcome, this.goal.wait);
  }

  servesAll(outcome: Replayed): boolean {
    return this.inTime(outcome) && outcome.refused === 0;
  }

  /** More slots or a larger pool, where that is what the requests waited for. */
  setting(): Option | undefined {
    const { slots, slotSharers, kvTokens } = this.server;
    const pool = (percent: number): Scenario => ({ kvTokens: significant((kvTokens * percent) / 100, 2) });
    const candidates = [
      slots < Infinity && this.enough(slots, MOST_GROWTH * slots, (each) => ({ maxRunning: each * slotSharers })),
      kvTokens < Infinity && this.enough(100, Math.floor(100 * Math.min(this.goal.poolGrowth, MOST_GROWTH)), pool),
    ];
    return candidates.filter((each) => each !== false).sort((a, b) => this.harm(a.outcome) - this.harm(b.outcome))[0];
  }

  /** The caps under which nobody times out, the simplest first. */
  caps(): Option[] {
    const { load, goal, server } = this;
    const open = this.outcome(server.maxQueued < Infinity ? { maxQueued: Infinity } : {});
    const long = longPromptTokens(load.requests);
    // No cap is so low that it would refuse the normal traffic by itself.
    const calm = replay(
      { server, requests: load.requests.filter(({ normal }) => normal) },
      { maxQueued: Infinity },
      goal,
    );
    const floor = (peak: number): number => (this.inTime(calm) ? Math.max(peak, 2) : 2);
    const { worstWaitSeconds, timedOut } = this.asLogged.outcome;
    // In PD no answer starves, so callers are missed as they leave.
    const doubted = goal.patienceIsRough && !server.disaggregated && worstWaitSeconds >= NOTICEABLE_SECONDS;
    const least = timedOut < MANY_TIME_OUTS ? LEAST_PATIENCE.ofFew : LEAST_PATIENCE.ofMany;
    const impatient = { ...goal, patience: goal.patience * (doubted ? least : 1) };
    const cap = (kind: Option['kind'], low: number, high: number, change: (size: number) => Scenario): Option[] => {
      const holds = (size: number): boolean =>
        this.worse.every((each) => staysInTime(each, change(size), impatient, goal.wait));
      let size = highest(low, high, holds);
      // A cap turns away other requests in each load, so one that holds for the worse ones can still fail this one.
      while (size > low && !this.inTime(this.outcome(change(size))))
        size = Math.max(Math.floor(size / NEAR_ENOUGH), low);
      return size > low || holds(low) ? [this.option(kind, change(size))] : [];
    };
    // Where nobody waits long, the replay's queue is only its arrivals' clumps, and a real server's limit would refuse none.
    const hasQueue = open.worstWaitSeconds >= Math.min(NOTICEABLE_SECONDS, goal.wait ?? Infinity);
    const native = server.canLimitQueue && !goal.inProxy && hasQueue;
    const caps = [
      ...(native ? cap('limit', floor(calm.peakQueue), open.peakQueue, (maxQueued) => ({ maxQueued })) : []),
      ...cap('limit', floor(calm.peakInFlight), open.peakInFlight, (maxInFlight) => ({
        maxInFlight,
        maxQueued: Infinity,
      })),
      ...(long
        ? cap('long-prompt-limit', 1, open.peakInFlight, (maxInFlight) => ({
            maxInFlight,
            longPromptTokens: long,
            maxQueued: Infinity,
          }))
        : []),
    ];
    return caps.length > 0
      ? caps
      : cap('limit', 1, open.peakInFlight, (maxInFlight) => ({ maxInFlight, maxQueued: Infinity }));
  }

  /** The fewest workers that serve all. In PD they go to the side that needs them, or to both. */
  capacity(): Option | undefined {
    const { workers, decodeWorkers, disaggregated } = this.server;
    const most = Math.max(MOST_WORKERS, 4 * workers, 4 * decodeWorkers);
    const serves = (change: Scenario): boolean => this.servesAll(this.outcome(change));
    const fewest = (now: number, change: (count: number) => Scenario): number | undefined => {
      let enough = now + 1;
      while (enough < most && !serves(change(enough))) enough = Math.min(2 * enough, most);
      return serves(change(enough)) ? highest(now, enough - 1, (count) => !serves(change(count))) + 1 : undefined;
    };
    const roomy = disaggregated && !serves({ workers: Math.min(8 * workers, most) });
    const decode = roomy
      ? fewest(decodeWorkers, (count) => ({ workers: Math.min(8 * workers, most), decodeWorkers: count }))
      : undefined;
    if (decode && serves({ decodeWorkers: decode })) return this.option('capacity', { decodeWorkers: decode });
    const count = fewest(workers, (each) => ({ workers: each, decodeWorkers: decode }));
    return count ? this.option('capacity', { workers: count, decodeWorkers: decode }) : undefined;
  }

  /** The requests that failed, or else the seconds by which the target was missed, as a share of it. */
  harm({ timedOut, refused, worstWaitSeconds }: Replayed): number {
    return timedOut + refused + Math.max(worstWaitSeconds / (this.goal.wait ?? Infinity) - 1, 0);
  }

  /** The smallest size that does as well as the largest, with the margin. False when no size helps. */
  private enough(now: number, most: number, change: (size: number) => Scenario): Option | false {
    const harmAt = (size: number, load: Workload): number => this.harm(replay(load, change(size), this.goal));
    if (most <= now || harmAt(most, this.load) > this.harm(this.asLogged.outcome) / 2) return false;
    const least = this.worse.map((load) => harmAt(most, load));
    const falls = (size: number): boolean =>
      this.worse.some((load, index) => harmAt(size, load) > (least[index] as number));
    return this.option('setting', change(Math.min(highest(now, most - 1, falls) + 1, most)));
  }

  private option(kind: Option['kind'], change: Scenario): Option {
    return { kind, change, outcome: this.outcome(change) };
  }

  /** The searches come back to the same changes. */
  private outcome(change: Scenario): Replayed {
    const key = JSON.stringify(change);
    if (!this.outcomes.has(key)) this.outcomes.set(key, replay(this.load, change, this.goal));
    return this.outcomes.get(key) as Replayed;
  }
}

/** It prefers a setting that serves more, to a cap, to more hardware. */
export function recommend(load: Workload, goal: Goal): Options {
  const search = new Search(load, goal);
  const { asLogged } = search;
  if (search.servesAll(asLogged.outcome)) return { rows: [asLogged], recommended: asLogged, why: '', advised: [] };

  const [setting, caps, capacity] = [search.setting(), search.caps(), search.capacity()];
  const worth = ({ outcome }: Option): number => outcome.served - outcome.normalHurt;
  const cap = caps.reduce<Option | undefined>(
    (best, each) => (!best || worth(each) > worth(best) + WORTH_THE_TROUBLE * load.requests.length ? each : best),
    undefined,
  );
  const rows = [asLogged, setting, ...caps.filter((each) => each === cap || each === caps[0]), capacity].filter(
    (row) => row !== undefined,
  );
  const doesHarm = ({ outcome }: Option): boolean =>
    goal.wait === undefined && outcome.served < LEAST_SERVED * asLogged.outcome.served;
  const chosen = (recommended: Option, why: string): Options => {
    const others = rows.filter((row) => row !== asLogged && row !== recommended && !doesHarm(row));
    return { rows, recommended, why, advised: why ? [recommended, ...others.reverse()] : [] };
  };
  // A limit that is in place and holds needs no replacing.
  const neededCap = search.inTime(asLogged.outcome) || !cap || doesHarm(cap) ? undefined : cap;
  if (setting && setting.outcome.served >= (neededCap?.outcome.served ?? 0))
    return chosen(setting, 'A setting serves more than a cap would, on the same hardware.');
  if (neededCap) {
    if (neededCap.outcome.served > asLogged.outcome.served)
      return chosen(neededCap, 'No setting would serve more, and a cap needs no more hardware.');
    const gain =
      asLogged.outcome.timedOut > 0 ? 'Callers then learn sooner' : 'Those let in then get their first token in time';
    return chosen(neededCap, `${gain}, but no more are served: that takes more hardware.`);
  }
  return capacity ? chosen(capacity, 'No setting or cap would serve more.') : chosen(asLogged, '');
}
