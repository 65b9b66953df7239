// SGLang logs arrivals only with --log-requests. Otherwise they follow from the account: what waits now, and
// did not before, has come since.
import type { Slice } from '../model/account.js';
import { busyStretches, hasWork } from '../model/idle.js';
import { ABORT_DELAY } from './model.js';

export interface Arrival {
  /** In milliseconds, as all times here. */
  at: number;
  /** Null for one that left before it was computed. */
  startedIn: Slice | null;
  waited: number;
}

/** A waiting request this young has not timed out, so one too many of them was an arrival that never happened. */
const TOO_YOUNG = 0.7;
/** One or two may be cancels that have nothing to do with the wait. */
export const FEWEST_LEAVERS = 3;

/** A few requests begin without an arrival of their own: parallel samples, and those that come back after a retraction. */
const LOGGED_SHARE = 0.8;
/** Stamps count whole seconds. */
const STAMP = 1000;

/** The requests that wait, first in and first out, and those that have left. */
class Queue {
  readonly waiting: number[] = [];
  readonly done: Arrival[] = [];

  come(count: number, from: number, to = from): void {
    for (let index = 0; index < count; index++) this.waiting.push(from + ((to - from) * (index + 0.5)) / count);
  }

  leave(count: number, time: number, startedIn: Slice | null): void {
    for (const at of this.waiting.splice(0, count)) this.done.push({ at, startedIn, waited: Math.max(time - at, 0) });
  }

  start(slice: Slice, time: number): void {
    this.come(slice.started - this.waiting.length, time);
    this.leave(slice.started, time, slice);
  }

  cameBy(time: number): number {
    const later = this.waiting.findIndex((at) => at > time);
    return later < 0 ? this.waiting.length : later;
  }
}

/** The requests that came to one scheduler, less those that it refused. */
export function arrivalsIn(slices: readonly Slice[], tokensPerSecond: number, patienceSeconds: number): Arrival[] {
  const patience = (patienceSeconds + ABORT_DELAY) * 1000;
  const passTime = ({ computedTokens }: Slice): number => (1000 * computedTokens) / tokensPerSecond;
  return busyStretches(slices)
    .flatMap((stretch) => {
      const queue = new Queue();
      // Request logging can be switched on and off while the server runs.
      const unlogged = stretch.reduce((sum, { started, arrived }) => sum + LOGGED_SHARE * started - arrived, 0);
      if (unlogged < 0) followLogged(queue, stretch, passTime);
      else infer(queue, stretch, passTime, patience);
      queue.leave(Infinity, stretch.at(-1)?.time ?? 0, null);
      return queue.done;
    })
    .sort((a, b) => a.at - b.at);
}

/** Arrivals and departures hide each other in the queue's length, so those who have waited for `patience` are taken to leave. */
function infer(queue: Queue, slices: readonly Slice[], passTime: (slice: Slice) => number, patience: number): void {
  const { waiting } = queue;
  const telling = slices.filter(
    ({ passes, waiting: level }, index) => level >= 0 && (passes > 0 || level !== slices[index - 1]?.waiting),
  );
  // The queue was last seen unchanged on the line before, which may be a decode line.
  let [seen, lastLine] = [0, -Infinity];
  telling.forEach((slice, index) => {
    const { time } = slice;
    const [before, next] = [telling[index - 1], telling[index + 1]];
    for (let each; (each = slices[seen]) && each !== slice; seen++)
      if (each === before || each.running > 0) lastLine = each.time;
    const passBegan = Math.max(time - passTime(slice), before?.time ?? -Infinity);
    queue.start(slice, passBegan);
    queue.leave(queue.cameBy(time - patience), time, null);
    // A busy scheduler forms its next batch before it prints this line, so those requests have come too.
    const formed = next && next.fullSeconds > 0 && next.time - 1000 * next.fullSeconds <= time + STAMP;
    const level = slice.waiting + (formed && slice.pendingTokens >= 0 ? next.started : 0);
    queue.come(level - waiting.length, before?.waiting ? lastLine : passBegan, time);
    if (time - (waiting[0] ?? time) < TOO_YOUNG * patience) waiting.length = Math.min(waiting.length, level);
  });
}

/** With the arrivals known, the queue's length shows how many left. */
function followLogged(queue: Queue, slices: readonly Slice[], passTime: (slice: Slice) => number): void {
  const lines = slices.filter(hasWork);
  let [index, unstartedReplies] = [0, 0];
  for (const slice of slices) {
    unstartedReplies += slice.replies - slice.started;
    const { time, arrived, refusals } = slice;
    queue.come(arrived, time);
    queue.waiting.length = Math.max(queue.waiting.length - refusals, 0);
    if (slice !== lines[index]) continue;
    const [before, next] = [lines[index - 1], lines[++index]];
    const passBegan = Math.max(time - passTime(slice), before?.time ?? -Infinity);
    // These were waiting when the account begins.
    if (!before) queue.come(slice.started + slice.waiting - queue.waiting.length, passBegan);
    queue.start(slice, passBegan);
    // A request is not in the printed queue until the pass after its arrival, nor once the next batch has taken it.
    const queued = queue.cameBy((before?.time ?? -Infinity) - STAMP);
    const gone = Math.max(queued - slice.waiting - (next?.started ?? 0), 0);
    // A refused stream gets a 200 and never starts. Whoever else has gone is taken to be the oldest.
    const refused = Math.max(Math.min(gone, unstartedReplies), 0);
    unstartedReplies -= refused;
    queue.waiting.splice(queued - refused, refused);
    queue.leave(gone - refused, time, null);
  }
}

/**
 * How long callers wait. Whoever leaves is the oldest that is still there, and until the first one left, the queue
 * shows when each came. A request is there until `lag` after its first pass. NaN when too few are seen to leave.
 */
export function patienceShownBy(
  slices: readonly Slice[],
  tokensPerSecond: number,
  departures: readonly number[],
  lag: number,
): number {
  const [first = -Infinity] = departures;
  const arrivals = arrivalsIn(
    slices.filter(({ time }) => time < first),
    tokensPerSecond,
    Infinity,
  );
  let [next, started] = [0, 0];
  const ages = departures.flatMap((time, earlier) => {
    for (let slice; (slice = slices[next]) && slice.time + lag <= time; next++) started += slice.started;
    const leaver = arrivals[started + earlier];
    return leaver ? time - leaver.at : [];
  });
  if (ages.length < FEWEST_LEAVERS) return NaN;
  const median = (ages.sort((a, b) => a - b)[ages.length >> 1] as number) / 1000 - ABORT_DELAY;
  // Time-outs are round numbers, and stamps count whole seconds.
  return Math.max(Math.round(median / 5) * 5, 5);
}
