// Rebuilds the load and the server from the accounts of a stretch.
import { kvShareOf, withAnswers } from './answers.js';
import { arrivalsIn } from './arrivals.js';
import { refusedStreams } from './departures.js';
import type { Callers, Request, Server } from './model.js';
import { abortsUnderPressure, droppedFrom, patienceOf } from './patience.js';
import { replay } from './replay.js';
import { retriesShownBy } from './retries.js';
import { prefillSpeed, serverOf } from './server.js';
import { sized, uncachedShare } from './sizes.js';
import { isPressed, isTooDeep, type LoggedScheduler, type Stretch } from './stretch.js';

/** A time-out that is given, and is this near to what the log shows, is the log's own. */
const SAME_PATIENCE = 1.35;

/** Its callers are the log's. Their patience is Infinity when none is seen to leave. */
export interface Load extends Callers {
  stretch: Stretch;
  requests: Request[];
  server: Server;
  /** False when no queue showed the speed, so that it is only a lower bound. */
  speedMeasured: boolean;
  answersSeen: boolean;
  /** The callers' patience rests on the model, or is at odds with the log's count, so it may be well off. */
  patienceIsRough: boolean;
  /** The log's own retries are among its requests, so `retries` is 0. */
  retriesSeen: number;
  cachedShare: number;
  /** What the log itself shows, to hold a replay against. The two counts are lower bounds. */
  logged: { left: number; refused: number; worstWaitSeconds: number };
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
  const aborts = abortsUnderPressure(stretch);
  logged.left = Math.max(logged.left, aborts.length);
  logged.worstWaitSeconds = Math.min(logged.worstWaitSeconds, patience);

  const replayed = { ...stretch, from: start };
  const callers = { patience, retries: 0 };
  const requests = withAnswers(
    replayed,
    prompts.sort((a, b) => a.at - b.at),
    server.finishesAbandoned ? Infinity : (aborts[0] ?? Infinity),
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

function timeOutsReplayed(stretch: Stretch, server: Server, patience: number): number[] {
  const load = rebuild(stretch, server, patience);
  const { attempts } = replay(load, {}, load);
  return attempts.flatMap(({ outcome, endedAt }) => (outcome === 'timedOut' ? load.stretch.from + 1000 * endedAt : []));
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
  const {
    seconds: shown,
    atMost,
    rough,
  } = patienceOf(stretch, server, (each) => timeOutsReplayed(stretch, server, each));
  const near = rough ? 2 * SAME_PATIENCE : SAME_PATIENCE;
  const fits = timeout && timeout / shown < near && (atMost || shown / timeout < near);
  const load = { ...rebuild(stretch, server, fits ? timeout : shown), patienceIsRough: rough && !fits };
  // The times of refused requests are only guessed, and their clumps would look like waves of retries.
  return load.patience < Infinity && load.logged.refused === 0
    ? { ...load, retriesSeen: retriesShownBy(load, load) }
    : load;
}
