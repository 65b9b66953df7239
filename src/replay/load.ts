// Rebuilds the load and the server from the accounts of a stretch.
import { countWhile } from '../util/bisect.js';
import { sum } from '../util/sum.js';
import { kvShareOf, withAnswers } from './answers.js';
import { FEWEST_LEAVERS, arrivalsIn, patienceShownBy } from './arrivals.js';
import { peakOf } from './bottleneck.js';
import { abortsAt, droppedAt, refusedStreams, seemsToLose } from './departures.js';
import type { Callers, Request, Server } from './model.js';
import { highest } from './recommend.js';
import { replay } from './replay.js';
import { retriesShownBy } from './retries.js';
import { prefillSpeed, serverOf } from './server.js';
import { sized, uncachedShare } from './sizes.js';
import { firstPressedAt, isPressed, isTooDeep, type LoggedScheduler, type Stretch } from './stretch.js';

/** A time-out that is given, and is this near to what the log shows, is the log's own. */
const SAME_PATIENCE = 1.35;
export const AFTERMATH = 30_000;
const NEARLY_ALL = 0.85;
/** Time-outs are round numbers. */
const ROUND_SECONDS = 5;

/** Its callers are the log's. Their patience is Infinity when none is seen to leave. */
export interface Load extends Callers {
  stretch: Stretch;
  requests: Request[];
  server: Server;
  /** False when no queue showed the speed, so that it is only a lower bound. */
  speedMeasured: boolean;
  answersSeen: boolean;
  /** No queue showed the callers' patience, so it rests on the model and may be well off. */
  patienceIsRough: boolean;
  /** The log's own retries are among its requests, so `retries` is 0. */
  retriesSeen: number;
  cachedShare: number;
  /** What the log itself shows, to hold a replay against. The two counts are lower bounds. */
  logged: { left: number; refused: number; worstWaitSeconds: number };
}

/** The last callers leave after the queue has emptied, while their prompts are computed or sent. */
function abortsUnderPressure({ log, worker, schedulers, from, to }: Stretch): number[] {
  return abortsAt(log, worker, from, to).filter((time) =>
    schedulers.some((each) => isPressed(each, time) || isPressed(each, time - AFTERMATH)),
  );
}

function droppedFrom(scheduler: LoggedScheduler): number[] {
  return droppedAt(scheduler.slices.filter(({ time }) => isPressed(scheduler, time)));
}

/** By the time of each abort under pressure, how many there surely were beyond the cancels of the calm before. */
function timeOutsNamed(stretch: Stretch): { time: number; count: number }[] {
  const { log, worker, from } = stretch;
  const begin = Math.max(firstPressedAt(stretch), from);
  const cancels = abortsAt(log, worker, from, begin).length;
  return abortsUnderPressure(stretch).map((time, index) => {
    const usual = cancels < FEWEST_LEAVERS ? 0 : (cancels * Math.max(time - begin, 0)) / (begin - from);
    // Cancels come by chance, so their count varies by about twice its square root.
    return { time, count: index + 1 - usual - 2 * Math.sqrt(usual) };
  });
}

/** When the callers of a replay with this patience leave. */
function timeOutsReplayed(stretch: Stretch, server: Server, patience: number): number[] {
  const load = rebuild(stretch, server, patience);
  const { attempts } = replay(load, {}, load);
  return attempts.flatMap(({ outcome, endedAt }) => (outcome === 'timedOut' ? load.stretch.from + 1000 * endedAt : []));
}

/**
 * Callers who leave in the middle of an answer show in no queue. The log may name them late, as when their answers
 * starve, or not at all, but never early. So their patience is the longest under which the replay has, at any time,
 * lost nearly as many as the log has named by then.
 */
function patienceByCount(stretch: Stretch, server: Server, longest: number): number {
  const named = timeOutsNamed(stretch);
  const losesThem = (fives: number): boolean => {
    const lost = timeOutsReplayed(stretch, server, ROUND_SECONDS * fives);
    // Half a step later, so that the patience is rounded to the nearest.
    const lostBy = (time: number): number => countWhile(lost, (each) => each <= time + 500 * ROUND_SECONDS);
    return named.every(({ time, count }) => Math.min(lost.length, lostBy(time) + FEWEST_LEAVERS) >= NEARLY_ALL * count);
  };
  return ROUND_SECONDS * highest(1, Math.ceil(longest / ROUND_SECONDS), losesThem);
}

/** With no line for those who left, arrivals may have hidden the first of them, and the true patience is `atMost` this. */
function patienceOf(stretch: Stretch, server: Server): { seconds: number; atMost: boolean; rough: boolean } {
  const { tokensPerSecond, chunkTokens } = server;
  const depth = ({ slices }: LoggedScheduler): number => peakOf(slices, 'backlogSeconds');
  const [worst, ...others] = stretch.schedulers.toSorted((a, b) => depth(b) - depth(a));
  if (!worst) return { seconds: Infinity, atMost: false, rough: false };
  // Lines name no scheduler, so each of those with a backlog like it is given its share.
  const sharers = 1 + others.filter((other) => depth(other) > 0.8 * depth(worst)).length;
  const aborts = abortsUnderPressure(stretch).filter((_, index) => index % sharers === 0);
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
  const named = timeOutsNamed(stretch);
  // A long queue's arrivals hide its first departures, and the patience that it shows then loses too few.
  const isBorneOut = (): boolean =>
    timeOutsReplayed(stretch, server, exact).length + FEWEST_LEAVERS >= NEARLY_ALL * (named.at(-1)?.count ?? 0);
  if (named.length < FEWEST_LEAVERS || (exact && isBorneOut()))
    return { seconds: exact || byQueue || Infinity, atMost, rough: false };
  return {
    seconds: patienceByCount(stretch, server, exact || (stretch.to - stretch.from) / 1000),
    atMost,
    rough: true,
  };
}

/** When the queue limit turned requests away. Which of the good replies were refused streams is not known, only how many. */
function refusalsIn(scheduler: LoggedScheduler): number[] {
  const { slices } = scheduler;
  let streams = refusedStreams(slices.filter(({ time }) => isPressed(scheduler, time)));
  return slices.flatMap(({ time, refusals, replies, started }) => {
    const surplus = isPressed(scheduler, time) ? Math.min(Math.max(replies - started, 0), streams) : 0;
    streams -= surplus;
    return Array<number>(refusals + surplus).fill(time);
  });
}

function rebuild(stretch: Stretch, server: Server, patience: number): Load {
  const { schedulers } = stretch;
  const { tokensPerSecond, maxQueued } = server;
  const slices = schedulers.flatMap((scheduler) => scheduler.slices);

  const logged = { left: 0, refused: 0, worstWaitSeconds: 0 };
  const prompts = schedulers.flatMap((scheduler, index) => {
    const arrivals = arrivalsIn(scheduler.slices, tokensPerSecond, patience);
    const refused = maxQueued < Infinity ? refusalsIn(scheduler).map((at) => ({ at, startedIn: null, waited: 0 })) : [];
    for (const { waited } of arrivals) logged.worstWaitSeconds = Math.max(logged.worstWaitSeconds, waited / 1000);
    logged.refused += refused.length;
    logged.left += droppedFrom(scheduler).length;
    const all = [...arrivals, ...refused].sort((a, b) => a.at - b.at);
    return sized(scheduler, all).map((prompt) => ({ ...prompt, scheduler: index }));
  });
  const start = prompts.reduce((earliest, { at }) => Math.min(earliest, at), stretch.from);
  for (const prompt of prompts) prompt.at = (prompt.at - start) / 1000;
  logged.left = Math.max(logged.left, abortsUnderPressure(stretch).length);
  logged.worstWaitSeconds = Math.min(logged.worstWaitSeconds, patience);

  const replayed = { ...stretch, from: start };
  const callers = { patience, retries: 0 };
  const requests = withAnswers(
    replayed,
    prompts.sort((a, b) => a.at - b.at),
  );
  return {
    ...callers,
    stretch: replayed,
    requests,
    server: { ...server, kvShare: kvShareOf(stretch, requests) },
    speedMeasured: prefillSpeed(slices).measured,
    answersSeen: server.steps.length > 0,
    patienceIsRough: false,
    retriesSeen: 0,
    cachedShare: 1 - uncachedShare(slices),
    logged,
  };
}

/**
 * Null when the log shows no prompt, or its queue is too deep. `timeout` is the callers' patience, if it was given,
 * and Infinity where nothing failed.
 */
export function loadOf(stretch: Stretch, timeout?: number): Load | null {
  const { tokensPerSecond } = prefillSpeed(stretch.schedulers.flatMap(({ slices }) => slices));
  if (!(tokensPerSecond > 0) || isTooDeep(stretch)) return null;
  const server = serverOf(stretch, tokensPerSecond);
  if (timeout === Infinity) return rebuild(stretch, server, timeout);
  const { seconds: shown, atMost, rough } = patienceOf(stretch, server);
  const near = rough ? 2 * SAME_PATIENCE : SAME_PATIENCE;
  const fits = timeout && timeout / shown < near && (atMost || shown / timeout < near);
  const load = { ...rebuild(stretch, server, fits ? timeout : shown), patienceIsRough: rough && !fits };
  // The times of refused requests are only guessed, and their clumps would look like waves of retries.
  return load.patience < Infinity && load.logged.refused === 0
    ? { ...load, retriesSeen: retriesShownBy(load, load) }
    : load;
}
