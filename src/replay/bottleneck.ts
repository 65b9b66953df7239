// Which resource ran out, and on which worker.
import { parallelOf } from '../deployment/deployment.js';
import type { Slice } from '../model/account.js';
import { timeOf } from '../model/entry.js';
import type { Episode, LogState, Run, Worker } from '../model/observed.js';
import { memoise } from '../util/memoise.js';
import { sum } from '../util/sum.js';
import {
  COMPUTE_BOUND,
  episodeBegin,
  NOTICEABLE_SECONDS,
  slicesBetween,
  slicesOf,
  slicesUntilDrained,
} from '../track/load/backlog.js';
import { SATURATED, SATURATED_SLOWDOWN } from '../track/load/saturation.js';
import { STARVED } from '../track/load/starvation.js';
import { numberSetting } from '../track/history/config.js';
import { arePeers, isDisaggregated } from '../track/history/history.js';

export type Resource = 'prefill' | 'decode' | 'slots' | 'kv-pool';

export interface Bottleneck {
  /** `none`: nothing was short. `unknown`: the lines are too few, or requests waited and they do not show for what. */
  resource: Resource | 'none' | 'unknown';
  worker: Worker;
  /** The account of the scheduler on which it ran out, over the span. */
  slices: readonly Slice[];
}

export interface Span {
  from: number;
  to: number;
  /** One scheduler. Without it, the worker's one with most waiting speaks for all. */
  rank?: string;
}

/** The scheduler keeps some room for the running requests to grow, so a pool is full well before 1.00. */
export const FULL_POOL = 0.9;
/** Admission also counts what the running answers may yet take, so a pool can turn requests away from here on. */
const TIGHT_POOL = 0.6;
/** Requests that prefill starved hold their room for long. It is then the cause with this share of the time. */
const SHARE_AFTER_STARVING = 0.4;
const FEWEST_SLICES = 3;
/** Prompts come in clumps, so prefill's share of a shorter time says little. */
const TELLING_SPAN = 60_000;

/** Whether it is room among the running requests that ran out, which a setting can enlarge. */
export const isRoom = (resource: Bottleneck['resource']): boolean => resource === 'slots' || resource === 'kv-pool';

export function peakOf(slices: readonly Slice[], field: keyof Slice): number {
  return slices.reduce((peak, slice) => (slice[field] > peak ? slice[field] : peak), 0);
}

/** The accounts of the decode workers while a prefill worker's episode lasted. */
export function decodeDuring(log: LogState, episode: Episode): Slice[] {
  const [from, to] = [episodeBegin(episode), timeOf(episode.last) + 999];
  return log.workers.flatMap(({ role, accounts }) =>
    role === 'decode' ? accounts.flatMap((each) => each.slices(from, to)) : [],
  );
}

/** The request slots of one scheduler. With DP attention the flag is shared among them, and the start-up line is not. */
export function runningLimit({ config, resolved }: Run): number {
  const sharedBy = parallelOf(config).dpAttention ? parallelOf(config).dp : 1;
  const asked = Math.floor((numberSetting(config, 'max_running_requests') ?? Infinity) / sharedBy);
  return Math.min(asked, resolved.maxRunningRequests ?? Infinity);
}

export function runAt({ runs }: Worker, time: number): Run {
  return (runs.findLast(({ launch, ready }) => [launch, ready].some((line) => line && timeOf(line) <= time)) ??
    runs[0]) as Run;
}

const isQueued = ({ waiting }: Slice): boolean => waiting >= 2;

/** The time for which a queue stood between one slice and the next. */
function queuedSeconds(slices: readonly Slice[]): number {
  return slices.reduce((total, slice, index) => {
    const last = slices[index - 1];
    return last && isQueued(last) && isQueued(slice) ? total + (slice.time - last.time) / 1000 : total;
  }, 0);
}

/** The speed of the passes that had least between them. The very best can be an artefact of overlap scheduling. */
export function topSpeed(slices: readonly Slice[]): number {
  const rates = slices.flatMap(({ printedRate }) => printedRate || []).sort((a, b) => b - a);
  return rates[Math.floor(rates.length / 10)] ?? NaN;
}

/**
 * A queue can go, or answers move again, while prefill still takes most of the time. They then crawl, and callers go on
 * leaving, so this gives the time at which an episode's overload is really over.
 */
export function relievedAt(episode: Episode): number {
  const { worker, run, end, last } = episode;
  let time = timeOf(end ?? last);
  if (isDisaggregated(worker)) return time;
  const [speed, runEnd] = [topSpeed(slicesOf(episode)), timeOf(run.lastProgress ?? last)];
  while (time < runEnd) {
    const until = Math.min(time + TELLING_SPAN, runEnd);
    const seconds = sum(slicesBetween(episode, time + 1, until), ({ computedTokens }) => computedTokens) / speed;
    if (!(1000 * seconds >= COMPUTE_BOUND * (until - time))) break;
    time = until;
  }
  return time;
}

/** Of the schedulers of these workers, the one with most waiting. */
function busiest(workers: readonly Worker[], { from, to, rank }: Span): Omit<Bottleneck, 'resource'> | undefined {
  return workers
    .flatMap((worker) =>
      worker.accounts.flatMap((account) => {
        const slices = rank === undefined || account.rank === rank ? account.slices(from, to) : [];
        return slices.length > 0 ? { worker, slices, waited: sum(slices, ({ waiting }) => waiting || 0) } : [];
      }),
    )
    .sort((a, b) => b.waited - a.waited)[0];
}

/** When an episode of this condition that reaches into the span began. Infinity if there is none. */
function onset(log: LogState, worker: Worker, { from, to }: Span, id: string, least = 0): number {
  return log.episodes.reduce((first, each) => {
    if (each.detectorId !== id || each.worker !== worker || timeOf(each.last) < from) return first;
    const { reading } = [...each.rises, each.peak].find(({ level }) => level >= least) ?? {};
    return reading && timeOf(reading.logLine) <= to ? Math.min(first, timeOf(reading.logLine)) : first;
  }, Infinity);
}

/** What kept requests out of the running set. */
function missingRoom(worker: Worker, queued: readonly Slice[]): 'slots' | 'kv-pool' | 'unknown' {
  const limit = runningLimit(runAt(worker, queued[0]?.time ?? NaN));
  const [running, usage] = [peakOf(queued, 'running'), peakOf(queued, 'kvUsage')];
  // A line can fall between one request's end and the next one's start.
  const atPeak = queued.filter((slice) => slice.running >= Math.min(0.95 * running, running - 1));
  const isLevel = atPeak.length > queued.length / 2;
  if (running >= 0.95 * limit && (isLevel || usage < FULL_POOL)) return 'slots';
  if (usage >= FULL_POOL) return 'kv-pool';
  const decoded = queued.filter(({ generatedTokens }) => generatedTokens > 0).length >= FEWEST_SLICES;
  if (decoded && usage >= TIGHT_POOL) return 'kv-pool';
  return decoded && isLevel && limit === Infinity ? 'slots' : 'unknown';
}

/** What ran out on a scheduler that runs answers. */
function shortOf(log: LogState, worker: Worker, slices: readonly Slice[], span: Span): Bottleneck['resource'] {
  const queued = slices.filter(isQueued);
  const seconds = queuedSeconds(slices);
  const starved = onset(log, worker, span, STARVED.id);
  const saturated = onset(log, worker, span, SATURATED.id, SATURATED_SLOWDOWN);
  if (queued.length < FEWEST_SLICES) {
    if (Math.min(starved, saturated) < Infinity) return starved < saturated ? 'prefill' : 'decode';
    return queued.length > 0 && slices.length < 2 * FEWEST_SLICES ? 'unknown' : 'none';
  }
  const room = missingRoom(worker, queued);
  const inPasses = sum(queued, ({ fullSeconds }) => fullSeconds);
  // With no room left, decode steps come between the passes, and only one in forty of them prints a line.
  const computing = room === 'unknown' ? NaN : sum(queued, ({ computedTokens }) => computedTokens) / topSpeed(slices);
  const prefillShare = (computing >= 0 ? computing : inPasses) / seconds;
  if (inPasses > 0 && prefillShare >= COMPUTE_BOUND) return 'prefill';
  const most = 0.95 * peakOf(queued, room === 'slots' ? 'running' : 'kvUsage');
  const filled = queued.find((slice) => slice[room === 'slots' ? 'running' : 'kvUsage'] >= most)?.time ?? Infinity;
  if (starved < filled && prefillShare >= SHARE_AFTER_STARVING) return 'prefill';
  if (saturated < Infinity && (room === 'unknown' || saturated < filled)) return 'decode';
  return room === 'unknown' && starved < Infinity ? 'prefill' : room;
}

/** In PD mode, decode's lack of room shows on prefill as handshakes, and prefill's backlog fills decode's room. */
function acrossPd(log: LogState, prefill: Omit<Bottleneck, 'resource'>, decoders: Worker[], span: Span): Bottleneck {
  const queued = prefill.slices.filter(isQueued);
  const computing = sum(queued, ({ fullSeconds }) => fullSeconds) >= COMPUTE_BOUND * queuedSeconds(prefill.slices);
  const inHandshake = sum(queued, ({ handshakes }) => handshakes) > sum(queued, ({ waiting }) => waiting) / 2;
  if (queued.length > 0 && (!inHandshake || (computing && queued.length >= FEWEST_SLICES)))
    return { ...prefill, resource: 'prefill' };
  const decode = busiest(decoders, { from: span.from, to: span.to });
  const resource = decode ? shortOf(log, decode.worker, decode.slices, span) : 'none';
  if (decode && resource !== 'none' && resource !== 'unknown') return { ...decode, resource };
  // Requests that wait for KV hold a slot too, though they are not running.
  if (decode && inHandshake && peakOf(decode.slices, 'handshakes') >= 2) {
    const limit = runningLimit(runAt(decode.worker, span.from));
    const hasSlots = limit < Infinity && peakOf(decode.slices, 'running') < limit / 2;
    const isFull = peakOf(decode.slices, 'kvUsage') >= (hasSlots ? TIGHT_POOL : FULL_POOL);
    return { ...decode, resource: isFull ? 'kv-pool' : 'slots' };
  }
  return { ...prefill, resource: inHandshake ? 'unknown' : resource };
}

function firstShort(log: LogState, worker: Worker, span: Span): Bottleneck {
  const own = busiest([worker], span);
  if (!own) return { resource: 'unknown', worker, slices: [] };
  const peers = (role: Worker['role']): Worker[] =>
    log.workers.filter((other) => other.role === role && arePeers(other, worker));
  if (worker.role === 'prefill') return acrossPd(log, own, peers('decode'), span);
  const resource = shortOf(log, worker, own.slices, span);
  const prefill = worker.role === 'decode' && busiest(peers('prefill'), { from: span.from, to: span.to });
  const pair = prefill && acrossPd(log, prefill, [worker], span);
  return pair && pair.resource === 'prefill' && peakOf(pair.slices, 'backlogSeconds') >= NOTICEABLE_SECONDS
    ? pair
    : { ...own, resource };
}

/** What ran out first for a worker's requests in a span of time. In PD mode that can be on the other side. */
export function bottleneckIn(log: LogState, worker: Worker, span: Span): Bottleneck {
  const found = firstShort(log, worker, span);
  const { resource, slices } = found;
  const half = ((slices.at(-1)?.time ?? 0) - (slices[0]?.time ?? 0)) / 2000;
  // Any busy server has a queue for a moment, and before prefill it has many of them.
  const telling = isRoom(resource) ? Math.min(half, NOTICEABLE_SECONDS) : half;
  const isBrief =
    resource !== 'decode' &&
    slices.length >= 2 * FEWEST_SLICES &&
    peakOf(slices, 'backlogSeconds') < NOTICEABLE_SECONDS &&
    queuedSeconds(slices) < telling &&
    onset(log, worker, span, STARVED.id) === Infinity;
  return isBrief ? { ...found, resource: 'none' } : found;
}

function findBottleneck(log: LogState, episode: Episode): Bottleneck {
  const { worker, rank, end, last, peak } = episode;
  const until = (time: number): Bottleneck =>
    firstShort(log, worker, { from: episodeBegin(episode), to: time + 999, rank });
  let found = until(timeOf(end ?? last));
  // A log that begins near an overload's end has only a few lines of it, but its queue drains for the same reason.
  if (episode.midway && (found.resource === 'unknown' || found.resource === 'none'))
    found = until(slicesUntilDrained(episode).at(-1)?.time ?? NaN);
  const { batch, waiting } = peak.reading;
  // Lines without a clock have no account, but a prefill worker's own queue can wait for nothing else.
  const isPrefills = found.slices.length === 0 && batch.role === 'prefill' && !(batch.handshakeQueue > waiting / 2);
  return isPrefills ? { ...found, resource: 'prefill' } : found;
}

const bottlenecks = memoise((log: LogState) => memoise((episode: Episode) => findBottleneck(log, episode)));

export function bottleneckOf(log: LogState, episode: Episode): Bottleneck {
  return bottlenecks(log)(episode);
}
