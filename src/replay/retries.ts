// No line marks a retry. After a burst, retries show as further waves, each one time-out after the last.
import type { Callers, Request } from './model.js';
import { replay } from './replay.js';
import type { Workload } from './variations.js';

const FEWEST_TIME_OUTS = 10;
/** Of those who timed out, at least this share must seem to come back. */
const MOST = 0.6;
/** Before the first time-out, the extra traffic must have fallen to this share of what follows it. */
const LULL = 0.25;

/** The first attempts and how often they were retried. Null under lasting load, where a retry looks like any request. */
export function withoutRetries(load: Workload, { patience }: Callers): { requests: Request[]; retries: number } | null {
  const { attempts } = replay(load, {}, { patience, retries: 0 });
  const timeOuts = attempts.flatMap(({ outcome, endedAt }) => (outcome === 'timedOut' ? endedAt : []));
  const [first = Infinity] = timeOuts;
  const within = (times: readonly number[], from: number, to: number): number =>
    times.filter((time) => time >= from && time < to).length;
  const extra = load.requests.flatMap(({ normal, at }) => (normal ? [] : at));
  const left = within(timeOuts, first, first + patience);
  const came = within(extra, first, first + patience);
  const before = within(extra, first - patience / 3, first);
  if (left < FEWEST_TIME_OUTS || came < MOST * left || 3 * before > LULL * came) return null;
  const waves = Math.round(((extra[Math.floor(0.95 * extra.length)] ?? first) - first) / patience + 0.3);
  return { requests: load.requests.filter(({ normal, at }) => normal || at < first), retries: Math.max(waves, 1) };
}
