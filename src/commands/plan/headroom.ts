import type { Callers } from '../../replay/model.js';
import { ACCEPTABLE_WAIT_SECONDS, highest } from '../../replay/recommend.js';
import { replay } from '../../replay/replay.js';
import { stepSeconds } from '../../replay/step-times.js';
import { scaled, type Workload } from '../../replay/variations.js';
import { sum } from '../../util/sum.js';

const MOST_HEADROOM = 32;
/** A step's time is not known for batches more than this many times the largest seen, nor is slower service than this "in time". */
export const KNOWN_GROWTH = 2;

/** How many times the load would still be served in time, in steps of a quarter. Null when this load already is not. */
export function headroomOf({ requests, server }: Workload, goal: Callers & { wait?: number }): number | null {
  const wait = goal.wait ?? (goal.patience < Infinity ? Infinity : ACCEPTABLE_WAIT_SECONDS);
  const at = (quarters: number): ReturnType<typeof replay> =>
    replay({ requests: scaled(requests, quarters / 4), server }, {}, goal);
  const now = at(4);
  if (now.worstWaitSeconds > wait) return null;
  const holds = (quarters: number): boolean => {
    const { timedOut, refused, worstWaitSeconds, peakRunning } = at(quarters);
    const slower = stepSeconds(server.steps, peakRunning) / stepSeconds(server.steps, now.peakRunning);
    const known = server.steps.length === 0 || peakRunning <= KNOWN_GROWTH * now.peakRunning;
    return timedOut + refused === 0 && worstWaitSeconds <= wait && known && slower <= KNOWN_GROWTH;
  };
  // A short log ends before the queue of a lasting overload has grown, so the mean load is held to the capacity too.
  const seconds = (requests.at(-1)?.at ?? 0) - (requests[0]?.at ?? 0);
  const capacity = seconds * server.tokensPerSecond * server.workers * server.schedulersPerWorker;
  const most = Math.min(capacity / sum(requests, ({ tokens }) => tokens), MOST_HEADROOM);
  return highest(4, Math.floor(4 * most), holds) / 4;
}
