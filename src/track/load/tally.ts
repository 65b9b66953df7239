/** Sums over batch lines, so that those of any stretches and schedulers can be added. */
const EMPTY = {
  requests: 0,
  computedTokens: 0,
  cachedTokens: 0,
  decodeLines: 0,
  outputTokens: 0,
  /** The output tokens whose time is known, and the seconds that their requests spent running. */
  timedTokens: 0,
  runningSeconds: 0,
  /** With speculative decoding: the output tokens, and the steps of single requests that gave them. */
  acceptedTokens: 0,
  verifiedSteps: 0,
  prefillSeconds: 0,
  decodeSeconds: 0,
  /** Busy with both, at a batch size whose step time the log does not show. */
  mixedSeconds: 0,
  /** Summed over the waiting requests. */
  waitedSeconds: 0,
  /** The time for which a queue stood. */
  queuedSeconds: 0,
};

export type Tally = typeof EMPTY;

export const emptyTally = (): Tally => ({ ...EMPTY });

/** Spelt out, because a loop over the names is much slower. */
export function addTo(total: Tally, more: Tally, weight = 1): Tally {
  total.requests += weight * more.requests;
  total.computedTokens += weight * more.computedTokens;
  total.cachedTokens += weight * more.cachedTokens;
  total.decodeLines += weight * more.decodeLines;
  total.outputTokens += weight * more.outputTokens;
  total.timedTokens += weight * more.timedTokens;
  total.runningSeconds += weight * more.runningSeconds;
  total.acceptedTokens += weight * more.acceptedTokens;
  total.verifiedSteps += weight * more.verifiedSteps;
  total.prefillSeconds += weight * more.prefillSeconds;
  total.decodeSeconds += weight * more.decodeSeconds;
  total.mixedSeconds += weight * more.mixedSeconds;
  total.waitedSeconds += weight * more.waitedSeconds;
  total.queuedSeconds += weight * more.queuedSeconds;
  return total;
}

export function totalOf(periods: readonly { tally: Tally }[]): Tally {
  return periods.reduce((total, { tally }) => addTo(total, tally), emptyTally());
}
