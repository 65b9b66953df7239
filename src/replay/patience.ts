// How long the log's callers wait before they leave.
import { countWhile } from '../util/bisect.js';
import { FEWEST_LEAVERS, patienceShownBy } from './arrivals.js';
import { peakOf } from './bottleneck.js';
import { abortsAt, droppedAt, isOrphanedOutput, seemsToLose } from './departures.js';
import type { Server } from './model.js';
import { highest } from './recommend.js';
import { firstPressedAt, isPressed, type LoggedScheduler, type Stretch } from './stretch.js';

export const AFTERMATH = 30_000;
const NEARLY_ALL = 0.85;
/** A build that names callers who leave at any stage still misses up to this many, or as many as it names. */
const MOST_UNNAMED = 20;
/** Time-outs are round numbers. */
const ROUND_SECONDS = 5;

/** When the callers of a replay with this patience leave. */
type TimeOuts = (patience: number) => number[];

/** So many callers had surely timed out by then. */
interface Named {
  time: number;
  count: number;
}

/** The last callers leave after the queue has emptied, while their prompts are computed or sent. */
export function abortsUnderPressure({ log, worker, schedulers, from, to }: Stretch): number[] {
  return abortsAt(log, worker, from, to).filter((time) =>
    schedulers.some((each) => isPressed(each, time) || isPressed(each, time - AFTERMATH)),
  );
}

export function droppedFrom(scheduler: LoggedScheduler): number[] {
  return droppedAt(scheduler.slices.filter(({ time }) => isPressed(scheduler, time)));
}

/** By the time of each abort under pressure, how many there surely were beyond the cancels of the calm before. */
function timeOutsNamed(stretch: Stretch, aborts: readonly number[]): Named[] {
  const { log, worker, from } = stretch;
  const begin = Math.max(firstPressedAt(stretch), from);
  const cancels = abortsAt(log, worker, from, begin).length;
  return aborts.map((time, index) => {
    const usual = cancels < FEWEST_LEAVERS ? 0 : (cancels * Math.max(time - begin, 0)) / (begin - from);
    // Cancels come by chance, so their count varies by about twice its square root.
    return { time, count: index + 1 - usual - 2 * Math.sqrt(usual) };
  });
}

/**
 * Callers who leave in the middle of an answer show in no queue. The log may name them late, as when their answers
 * starve, or not at all, but never early. So their patience is the longest under which the replay has, at any time,
 * lost nearly as many as the log has named by then.
 */
function patienceByCount(named: readonly Named[], timeOutsWith: TimeOuts, shortest: number, longest: number): number {
  const losesThem = (fives: number): boolean => {
    const lost = timeOutsWith(ROUND_SECONDS * fives);
    // Half a step later, so that the patience is rounded to the nearest.
    const lostBy = (time: number): number => countWhile(lost, (each) => each <= time + 500 * ROUND_SECONDS);
    return named.every(({ time, count }) => Math.min(lost.length, lostBy(time) + FEWEST_LEAVERS) >= NEARLY_ALL * count);
  };
  return ROUND_SECONDS * highest(Math.ceil(shortest / ROUND_SECONDS), Math.ceil(longest / ROUND_SECONDS), losesThem);
}

/** With no line for those who left, arrivals may have hidden the first of them, and the true patience is `atMost` this. */
export function patienceOf(
  stretch: Stretch,
  server: Server,
  timeOutsWith: TimeOuts,
): { seconds: number; atMost: boolean; rough: boolean } {
  const { tokensPerSecond, chunkTokens } = server;
  const depth = ({ slices }: LoggedScheduler): number => peakOf(slices, 'backlogSeconds');
  const [worst, ...others] = stretch.schedulers.toSorted((a, b) => depth(b) - depth(a));
  if (!worst) return { seconds: Infinity, atMost: false, rough: false };
  // Lines name no scheduler, so each of those with a backlog like it is given its share.
  const sharers = 1 + others.filter((other) => depth(other) > 0.8 * depth(worst)).length;
  const allAborts = abortsUnderPressure(stretch);
  const named = timeOutsNamed(stretch, allAborts);
  const aborts = allAborts.filter((_, index) => index % sharers === 0);
  const pass = (1000 * chunkTokens) / tokensPerSecond;
  const byLines = patienceShownBy(worst.slices, tokensPerSecond, aborts, pass);
  const dropped = droppedFrom(worst);
  const byQueue = patienceShownBy(worst.slices, tokensPerSecond, dropped, -pass);
  // Decode names all who left before their first token. A unified server's lines mix them with those who left later,
  // so its queue is the better witness, unless new arrivals hid the first departures there.
  const hidden = (dropped[0] ?? Infinity) - (aborts[0] ?? Infinity) > AFTERMATH / 2 + pass;
  const inPrefillQueue =
    server.disaggregated && peakOf(worst.slices, 'handshakes') < peakOf(worst.slices, 'waiting') / 2;
  const mostHidden = inPrefillQueue && dropped.length < aborts.length / 2;
  const exact = (hidden || mostHidden ? NaN : byQueue) || (inPrefillQueue ? byLines : NaN);
  const atMost = !byLines && seemsToLose(worst.slices);
  // In a long queue the lines make it seem shorter than it is, and the queue longer.
  if (mostHidden && byQueue > byLines)
    return { seconds: patienceByCount(named, timeOutsWith, byLines, byQueue), atMost, rough: true };
  if (named.length < FEWEST_LEAVERS) return { seconds: exact || byQueue || Infinity, atMost, rough: false };
  // A long queue's arrivals hide its first departures, and the patience that it shows then loses too few.
  const lost = exact ? timeOutsWith(exact) : [];
  if (exact && lost.length + FEWEST_LEAVERS >= NEARLY_ALL * (named.at(-1)?.count ?? 0)) {
    // In PD mode, callers who leave after their first token make it seem too short, and the replay then loses far too many.
    const unnamed = countWhile(lost, (time) => time <= stretch.to) - named.length;
    const namesAll = server.disaggregated && stretch.log.matches.some(isOrphanedOutput);
    return { seconds: exact, atMost, rough: namesAll && unnamed > Math.max(named.length, MOST_UNNAMED) };
  }
  const longest = exact || (stretch.to - stretch.from) / 1000;
  return { seconds: patienceByCount(named, timeOutsWith, ROUND_SECONDS, longest), atMost, rough: true };
}
