import type { Reading, Worker } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber } from '../../text/wording.js';
import { isDisaggregated } from '../../track/history.js';

export const ACCEPTABLE_WAIT_SECONDS = 30;

/** How many requests make an acceptable wait at the speed and prompt length of this reading. */
function queueSize({ busyRate, promptTokens }: Reading): { size: number; arithmetic: string } | null {
  if (!(busyRate > 0 && promptTokens > 0)) return null;
  return {
    size: Math.max(Math.floor((ACCEPTABLE_WAIT_SECONDS * busyRate) / promptTokens), 1),
    arithmetic: `${ACCEPTABLE_WAIT_SECONDS} s × ${formatNumber(busyRate)} tokens/s ÷ ${formatNumber(promptTokens)} tokens a prompt`,
  };
}

/** The limit that works for this deployment. SGLang enforces `--max-queued-requests` only outside PD mode. */
export function limitAdmission(worker: Worker, reading: Reading): Advice {
  const sized = queueSize(reading);
  const arithmetic = sized ? ` (${sized.arithmetic})` : '';
  if (isDisaggregated(worker)) {
    const each = worker.latest().length > 1 ? ' for each DP rank' : '';
    return {
      text: `Cap requests in flight${sized ? ` at about ${sized.size}${each}` : ''}, in a proxy before the router${arithmetic}. --max-queued-requests has no effect in PD mode.`,
      verify: `Replay the load: the proxy refuses the excess, and the backlog stays under ${ACCEPTABLE_WAIT_SECONDS} s.`,
    };
  }
  return {
    text: `Set --max-queued-requests ${sized ? sized.size : `to what the server can start in ${ACCEPTABLE_WAIT_SECONDS} s`}${arithmetic}. Callers then get a quick 503 in place of a long wait.`,
    verify: 'Replay the load: #queue-req stays at or under the limit.',
  };
}
