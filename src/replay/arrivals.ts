// SGLang logs no arrival. They follow from the account: what waits now, and did not before, has come since.
import type { Slice } from '../model/account.js';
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
const FEWEST_LEAVERS = 3;

/**
 * Follows the queue, first in and first out. Arrivals and departures hide each other in its length, so those who have
 * waited for `patienceSeconds` are taken to leave.
 */
export function arrivalsIn(slices: readonly Slice[], tokensPerSecond: number, patienceSeconds: number): Arrival[] {
  const patience = (patienceSeconds + ABORT_DELAY) * 1000;
  const done: Arrival[] = [];
  const waiting: number[] = [];
  const come = (count: number, from: number, to: number): void => {
    for (let index = 0; index < count; index++) waiting.push(from + ((to - from) * (index + 0.5)) / count);
  };
  const leave = (count: number, time: number, startedIn: Slice | null): void => {
    for (const at of waiting.splice(0, count)) done.push({ at, startedIn, waited: Math.max(time - at, 0) });
  };
  const telling = slices.filter(
    ({ passes, waiting: level }, index) => level >= 0 && (passes > 0 || level !== slices[index - 1]?.waiting),
  );
  telling.forEach((slice, index) => {
    const { time, started, computedTokens } = slice;
    const [before, next] = [telling[index - 1], telling[index + 1]];
    const passBegan = Math.max(time - (1000 * computedTokens) / tokensPerSecond, before?.time ?? -Infinity);
    come(started - waiting.length, passBegan, passBegan);
    leave(started, passBegan, slice);
    const stays = waiting.findIndex((at) => at + patience > time);
    leave(stays < 0 ? waiting.length : stays, time, null);
    // A busy scheduler forms its next batch before it prints this line, so those requests have come too.
    const level = slice.waiting + (next && next.fullSeconds > 0 && slice.pendingTokens >= 0 ? next.started : 0);
    come(level - waiting.length, before?.waiting ? before.time : passBegan, time);
    if (time - (waiting[0] ?? time) < TOO_YOUNG * patience) waiting.length = Math.min(waiting.length, level);
  });
  leave(waiting.length, telling.at(-1)?.time ?? 0, null);
  return done.sort((a, b) => a.at - b.at);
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
