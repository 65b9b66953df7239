import type { Slice } from '../model/account.js';
import { timeOf } from '../model/entry.js';
import type { Episode, LogState, Run } from '../model/observed.js';
import { sum } from '../util/sum.js';
import { COMPUTE_BOUND, episodeBegin, slicesOf } from '../track/load/backlog.js';
import { numberSetting } from '../track/history/config.js';

export type Bottleneck = 'prefill-compute' | 'running-limit' | 'kv-pool' | 'decode-slots' | 'decode-pool' | 'decoding';

/** The scheduler keeps some room for the running requests to grow, so a pool is full well before 1.00. */
export const FULL_POOL = 0.9;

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

/** What --max-running-requests allows one scheduler. With DP attention it is shared among them. */
export function runningLimit({ config }: Run): number {
  const sharedBy = config?.enable_dp_attention === true ? (numberSetting(config, 'dp_size') ?? 1) : 1;
  return Math.floor((numberSetting(config, 'max_running_requests') ?? Infinity) / sharedBy);
}

/** Which resource kept a backlog waiting. Null when the log is too thin to say. */
export function bottleneckOf(log: LogState, episode: Episode): Bottleneck | null {
  const slices = slicesOf(episode).filter(({ waiting }) => waiting >= 2);
  const seconds = ((slices.at(-1)?.time ?? 0) - (slices[0]?.time ?? 0)) / 1000;
  const { batch, waiting } = episode.peak.reading;
  const inHandshake = batch.handshakeQueue > waiting / 2;
  if (slices.length < 3) return batch.role === 'prefill' && !inHandshake ? 'prefill-compute' : null;
  if (sum(slices, ({ fullSeconds }) => fullSeconds) >= COMPUTE_BOUND * seconds) return 'prefill-compute';
  if (episode.worker.role === 'prefill') {
    if (!inHandshake) return 'prefill-compute';
    const decode = decodeDuring(log, episode);
    if (peakOf(decode, 'handshakes') < 2) return null;
    return peakOf(decode, 'kvUsage') >= FULL_POOL ? 'decode-pool' : 'decode-slots';
  }
  if (peakOf(slices, 'running') >= 0.95 * runningLimit(episode.run)) return 'running-limit';
  return peakOf(slices, 'kvUsage') >= FULL_POOL ? 'kv-pool' : 'decoding';
}
