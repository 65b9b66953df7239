// Rebuilds the load and the server from the accounts of a stretch.
import { set } from '../deployment/change.js';
import { deploymentOf } from '../deployment/deployment.js';
import { sum } from '../util/sum.js';
import { numberSetting, queueLimit } from '../track/history/config.js';
import { arrivalsIn, patienceShownBy } from './arrivals.js';
import { peakOf } from './bottleneck.js';
import { abortsAt, refusedStreams, seemsToLose, droppedAt } from './departures.js';
import type { Request, Server } from './queues.js';
import { sized } from './sizes.js';
import { decodingOf, prefillSpeed } from './speeds.js';
import { isPressed, isTooDeep, type LoggedScheduler, type Stretch } from './stretch.js';

/** SGLang's default on most GPUs. */
const USUAL_CHUNK = 8192;
/** A time-out that is given, and is this near to what the log shows, is the log's own. */
const SAME_PATIENCE = 1.35;
const AFTERMATH = 30_000;

export interface Load {
  stretch: Stretch;
  requests: Request[];
  server: Server;
  /** False when no queue showed the speed, so that it is only a lower bound. */
  speedMeasured: boolean;
  answersSeen: boolean;
  cachedShare: number;
  /** Of the callers in the log. Infinity when none is seen to leave. */
  patience: number;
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

/** With no line for those who left, arrivals may have hidden the first of them, and the true patience is `atMost` this. */
function patienceOf(
  stretch: Stretch,
  { tokensPerSecond, chunkTokens }: Pick<Server, 'tokensPerSecond' | 'chunkTokens'>,
): { seconds: number; atMost: boolean } {
  const depth = ({ slices }: LoggedScheduler): number => peakOf(slices, 'backlogSeconds');
  const [worst, ...others] = stretch.schedulers.toSorted((a, b) => depth(b) - depth(a));
  if (!worst) return { seconds: Infinity, atMost: false };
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
  const seconds = stretch.worker.role === 'prefill' || hidden ? byLines || byQueue : byQueue || byLines;
  return { seconds: seconds || Infinity, atMost: !byLines && seemsToLose(worst.slices) };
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

/** Null when the log does not show how fast prompts are computed, or its queue is too deep. `timeout` is the callers' patience, if it was given. */
export function loadOf(stretch: Stretch, timeout?: number): Load | null {
  const { worker, run, schedulers, from } = stretch;
  const slices = schedulers.flatMap((scheduler) => scheduler.slices);
  const { tokensPerSecond, measured } = prefillSpeed(slices);
  if (!(tokensPerSecond > 0) || isTooDeep(stretch)) return null;
  const chunk = numberSetting(run.config, 'chunked_prefill_size') ?? 0;
  const chunkTokens = chunk > 0 ? chunk : USUAL_CHUNK;
  const { seconds: shown, atMost } = patienceOf(stretch, { tokensPerSecond, chunkTokens });
  const fits = timeout && timeout / shown < SAME_PATIENCE && (atMost || shown / timeout < SAME_PATIENCE);
  const patience = fits ? timeout : shown;
  const disaggregated = worker.role === 'prefill';
  const maxQueued = (disaggregated ? undefined : queueLimit(run.config)) ?? Infinity;
  const computed = sum(slices, ({ computedTokens }) => computedTokens);
  const share = computed / (computed + sum(slices, ({ cachedTokens }) => cachedTokens));

  const logged = { left: 0, refused: 0, worstWaitSeconds: 0 };
  const requests = schedulers.flatMap((scheduler, index) => {
    const arrivals = arrivalsIn(scheduler.slices, tokensPerSecond, patience);
    const refused = maxQueued < Infinity ? refusalsIn(scheduler).map((at) => ({ at, startedIn: null, waited: 0 })) : [];
    for (const { waited } of arrivals) logged.worstWaitSeconds = Math.max(logged.worstWaitSeconds, waited / 1000);
    logged.refused += refused.length;
    logged.left += droppedFrom(scheduler).length;
    const all = [...arrivals, ...refused].sort((a, b) => a.at - b.at);
    return sized(scheduler, all, share).map(({ at, tokens, normal }) => ({
      at,
      tokens,
      normal,
      scheduler: index,
      promptTokens: tokens / share,
    }));
  });
  const start = requests.reduce((earliest, { at }) => Math.min(earliest, at), from);
  for (const request of requests) request.at = (request.at - start) / 1000;
  logged.left = Math.max(logged.left, abortsUnderPressure(stretch).length);
  logged.worstWaitSeconds = Math.min(logged.worstWaitSeconds, patience);

  const workers = new Set(schedulers.map((scheduler) => scheduler.worker)).size;
  const even = schedulers.length % workers === 0;
  const { slots, answer } = decodingOf(stretch, tokensPerSecond);
  return {
    stretch: { ...stretch, from: start },
    requests: requests.sort((a, b) => a.at - b.at),
    server: {
      disaggregated,
      canLimitQueue: set(deploymentOf(worker, run), '--max-queued-requests', 0) !== null,
      workers: even ? workers : schedulers.length,
      schedulersPerWorker: even ? schedulers.length / workers : 1,
      tokensPerSecond,
      chunkTokens,
      slots,
      maxQueued,
      answerSeconds: answer || 0,
    },
    speedMeasured: measured,
    answersSeen: answer >= 0,
    cachedShare: 1 - share,
    patience,
    logged,
  };
}
