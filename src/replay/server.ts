// The deployment's speeds and sizes, as far as a stretch of the log shows them.
import { parallelOf } from '../deployment/deployment.js';
import { set } from '../deployment/change.js';
import { deploymentOf } from '../deployment/deployment.js';
import type { Slice } from '../model/account.js';
import type { Run } from '../model/observed.js';
import { numberSetting, queueLimit } from '../track/history/config.js';
import { matchesOn } from '../track/history/lookup.js';
import { sum } from '../util/sum.js';
import { peakOf, runningLimit } from './bottleneck.js';
import { decodesForNobody, isOrphanedOutput } from './departures.js';
import type { Server } from './model.js';
import { stepTimesOf } from './step-times.js';
import type { Stretch } from './stretch.js';
import { TELLING_USAGE } from '../track/load/interval-meter.js';

/** SGLang's default on most GPUs. */
const USUAL_CHUNK = 8192;
/** Stamps count whole seconds, so a speed needs a few of them. */
const FEWEST_SECONDS = 2;
const SURE_SECONDS = 20;
/** A queue behind a running set that stays at one size for so many lines waits for a slot. */
const PLATEAU = 5;

/** Tokens a second of one scheduler. With no queue in the log, it is only the best that a pass printed: a lower bound. */
export function prefillSpeed(slices: readonly Slice[]): { tokensPerSecond: number; measured: boolean } {
  const seconds = sum(slices, ({ fullSeconds }) => fullSeconds);
  const mean = sum(slices, ({ fullTokens }) => fullTokens) / seconds;
  // Decode steps can hide between two passes, which a few such passes do not average out.
  const sure = seconds >= SURE_SECONDS || (seconds >= FEWEST_SECONDS && 2 * mean > peakOf(slices, 'printedRate'));
  if (sure) return { tokensPerSecond: mean, measured: true };
  // Older builds print no throughput. What was computed within one second took no longer than that.
  const best = peakOf(slices, 'printedRate') || peakOf(slices, 'computedTokens');
  return { tokensPerSecond: best || NaN, measured: false };
}

function slotsOf(run: Run, slices: readonly Slice[]): number {
  const peak = peakOf(slices, 'running');
  const known = Math.min(run.resolved.maxRunningRequests ?? Infinity, runningLimit(run));
  if (known < Infinity) return Math.max(known, peak);
  const atPeak = slices.filter(({ running, waiting, passes }) => running === peak && waiting >= 2 && passes === 0);
  return peak > 0 && atPeak.length >= PLATEAU ? peak : Infinity;
}

function poolOf(run: Run, slices: readonly Slice[]): number {
  const telling = slices.filter(({ kvUsage, usedTokens }) => kvUsage >= TELLING_USAGE && usedTokens > 0);
  const shown = sum(telling, ({ usedTokens }) => usedTokens) / sum(telling, ({ kvUsage }) => kvUsage);
  return run.resolved.poolTokens ?? (Math.round(shown) || Infinity);
}

export function serverOf({ log, worker, run, schedulers, decoders }: Stretch, tokensPerSecond: number): Server {
  const disaggregated = worker.role === 'prefill';
  const perWorker = (all: readonly { worker: unknown }[]): [workers: number, each: number] => {
    const workers = new Set(all.map((each) => each.worker)).size;
    return all.length % workers === 0 ? [workers, all.length / workers] : [Math.max(all.length, 1), 1];
  };
  const [[workers, schedulersPerWorker], [decodeWorkers, decodersPerWorker]] = [
    perWorker(schedulers),
    perWorker(decoders),
  ];
  const [decoder] = decoders;
  const decoding = decoders.flatMap(({ slices }) => slices);
  const config = decoder?.run.config;
  const chunk = numberSetting(run.config, 'chunked_prefill_size') ?? 0;
  return {
    disaggregated,
    canLimitQueue: set(deploymentOf(worker, run), '--max-queued-requests', 0) !== null,
    mixedChunk: !disaggregated && run.config?.enable_mixed_chunk === true,
    finishesAbandoned: decodesForNobody(matchesOn(log, decoder?.worker ?? worker).filter(isOrphanedOutput)),
    workers,
    schedulersPerWorker,
    decodeWorkers,
    decodersPerWorker,
    slotSharers: parallelOf(config ?? null).dpAttention ? parallelOf(config ?? null).dp : 1,
    kvShare: 1,
    tokensPerSecond,
    chunkTokens: chunk > 0 ? chunk : USUAL_CHUNK,
    maxQueued: (disaggregated ? undefined : queueLimit(run.config)) ?? Infinity,
    slots: decoder ? slotsOf(decoder.run, decoding) : Infinity,
    kvTokens: decoder ? poolOf(decoder.run, decoding) : Infinity,
    steps: stepTimesOf(decoding, tokensPerSecond),
  };
}
