import { timeOf } from '../../model/entry.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import { matchesOn } from '../../track/history/lookup.js';
import { defineDetector } from '../findings/define.js';

/** Any open port gets the odd bad request. */
const WORTH_A_WARNING = 0.05;
const FEWEST_FOR_AN_INCIDENT = 10;

/** Most requests were refused, or every one since the last success. 408 and 429 count too. */
function shutsCallersOut({ ruleId, worker, run, first }: Match, log: LogState): boolean {
  const refusals = matchesOn(log, worker).filter((other) => other.ruleId === ruleId);
  const count = (some: readonly Match[]): number => some.reduce((sum, { lines }) => sum + lines, 0);
  const { requests, skippedRequests } = worker.stats;
  const lastSuccess = run.lastReply?.order ?? -1;
  const toTheEnd = first.order > lastSuccess ? refusals.filter((other) => other.first.order > lastSuccess) : [];
  return (
    count(toTheEnd) >= FEWEST_FOR_AN_INCIDENT ||
    count(refusals) >= Math.max(FEWEST_FOR_AN_INCIDENT, (requests + skippedRequests) / 2)
  );
}

function review(finding: Finding, match: Match, log: LogState): Finding | null {
  const { worker, first, last, lines } = match;
  const { rejectedRequests, skippedRequests } = worker.stats;
  const requests = worker.stats.requests + skippedRequests;
  const harmful = shutsCallersOut(match, log);
  // A line that gives the reason speaks for the status.
  const reason = matchesOn(log, worker).find(
    (other) =>
      other.ruleId !== finding.ruleId &&
      (other.matcher.strength ?? 'explicit') === 'explicit' &&
      timeOf(other.first) <= timeOf(last) + 1000 &&
      timeOf(other.last) >= timeOf(first) - 1000,
  );
  if (reason && !(harmful && reason.matcher.harm === 'none')) return null;
  return {
    ...finding,
    summary: rejectedRequests > 0 ? `${finding.summary}: ${rejectedRequests} of ${requests} in all` : finding.summary,
    quiet: rejectedRequests < WORTH_A_WARNING * requests,
    ...(harmful && { harm: 'failed', unlogged: lines }),
  };
}

export const requestsRejectedDetector = defineDetector({
  review,
});
