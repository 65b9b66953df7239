// No line marks a retry. After a burst, retries show as further waves, each one time-out after the last.
import type { Callers } from './model.js';
import { replay } from './replay.js';
import type { Workload } from './variations.js';

const FEWEST_TIME_OUTS = 10;
/** Of those who timed out, at least this share must seem to come back. */
const MOST = 0.6;
/** Before the first time-out, the traffic must be back within this many times what it was before the burst. */
const LULL = 2;

/** How often callers seem to have tried again. 0 under lasting load too, where a retry looks like any request. */
export function retriesShownBy(load: Workload, { patience }: Callers): number {
  const { attempts } = replay(load, {}, { patience, retries: 0 });
  const timeOuts = attempts.flatMap(({ outcome, endedAt }) => (outcome === 'timedOut' ? endedAt : []));
  const [first = Infinity] = timeOuts;
  const within = (times: readonly number[], from: number, to: number): number =>
    times.filter((time) => time >= from && time < to).length;
  const arrivals = load.requests.map(({ at }) => at);
  const rate = within(arrivals, first - patience / 3, first) / (patience / 3);
  const usual = within(arrivals, 0, first - patience) / (first - patience);
  const surplus = (wave: number): number =>
    within(arrivals, first + wave * patience, first + (wave + 1) * patience) - rate * patience;
  const left = within(timeOuts, first, first + patience);
  if (left < FEWEST_TIME_OUTS || surplus(0) < MOST * left || rate > LULL * usual) return 0;

  let retries = 1;
  while (surplus(retries) >= MOST * MOST * left) retries++;
  return retries;
}
