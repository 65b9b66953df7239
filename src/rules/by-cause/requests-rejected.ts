import { timeOf } from '../../model/entry.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Finding } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { clip } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { matchesOn } from '../../track/history/lookup.js';
import { defineDetector } from '../findings/define.js';

/** Any open port gets the odd bad request. */
const WORTH_A_WARNING = 0.05;
const FEWEST_FOR_AN_INCIDENT = 10;

const givesReason = ({ matcher }: Match): boolean => matcher.stepId === 'rejection-reason';
const reasonIn = ({ text }: Match): string => clip(text.replace(/^.*?\[http_server\] Error: /, ''), 200);

/** The worker's matches within a second of this one's lines, itself included. */
function matchesBeside({ worker, first, last }: Match, log: LogState): Match[] {
  return matchesOn(log, worker).filter(
    (other) => timeOf(other.first) <= timeOf(last) + 1000 && timeOf(other.last) >= timeOf(first) - 1000,
  );
}

export function describeRejection(match: Match): string {
  return `a request is rejected: ${reasonIn(match)}`;
}

/** `with` has the words for when no line gives the reason. */
export function mendRejectedRequests({ match, incident, argument }: Situation): Advice {
  const reason = matchesBeside(match, incident.log).find(givesReason);
  return {
    text: reason
      ? `The log gives the reason: "${reasonIn(reason)}" (line ${reason.first.line}). Correct those requests, or the server's setting that refuses them.`
      : argument,
    verify: 'The same requests are answered with 200.',
  };
}

/** Most requests were refused, or every one since the last success. 408 and 429 count too. */
function shutsCallersOut({ ruleId, worker, run, first }: Match, log: LogState): boolean {
  const refusals = matchesOn(log, worker).filter((other) => other.ruleId === ruleId && !givesReason(other));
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
  const { worker, lines } = match;
  const { rejectedRequests, skippedRequests } = worker.stats;
  const requests = worker.stats.requests + skippedRequests;
  const beside = matchesBeside(match, log);
  // The status line counts the request. A stream has sent its 200 by then, so its reason stands alone.
  if (givesReason(match))
    return beside.some((other) => other.ruleId === match.ruleId && !givesReason(other))
      ? null
      : { ...finding, quiet: lines < WORTH_A_WARNING * requests };
  const harmful = shutsCallersOut(match, log);
  // A line that gives the reason speaks for the status.
  const reason = beside.find(
    (other) => other.ruleId !== finding.ruleId && (other.matcher.strength ?? 'explicit') === 'explicit',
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
