import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding } from '../model/finding.js';
import type { Matcher } from '../model/rule.js';
import { sightingsOn } from '../track/lookup.js';
import { defineRule } from './shared/define.js';

/** Any open port gets the odd bad request. */
const WORTH_A_WARNING = 0.05;
const FEWEST_FOR_AN_INCIDENT = 10;

function rejected(statuses: readonly number[] | null, summary: string, text: string): Matcher {
  return {
    on: ['response'],
    when: ({ event }) => event.kind === 'response' && (statuses?.includes(event.status) ?? event.status < 500),
    fallback: true,
    strength: 'echo',
    harm: 'none',
    anyProgram: true,
    summary,
    advice: { text, verify: 'The same requests are answered with 200.' },
  };
}

/** Most requests were refused, or every one since the last success. 408 and 429 count too. */
function shutsCallersOut({ ruleId, worker, run, first }: Sighting, log: Observed): boolean {
  const refusals = sightingsOn(log, worker).filter((other) => other.ruleId === ruleId);
  const count = (some: readonly Sighting[]): number => some.reduce((sum, { lines }) => sum + lines, 0);
  const { requests, skippedRequests } = worker.stats;
  const lastSuccess = run.lastReply?.order ?? -1;
  const toTheEnd = first.order > lastSuccess ? refusals.filter((other) => other.first.order > lastSuccess) : [];
  return (
    count(toTheEnd) >= FEWEST_FOR_AN_INCIDENT ||
    count(refusals) >= Math.max(FEWEST_FOR_AN_INCIDENT, (requests + skippedRequests) / 2)
  );
}

function review(finding: Finding, sighting: Sighting, log: Observed): Finding | null {
  const { worker, first, last, lines } = sighting;
  const { rejectedRequests, skippedRequests } = worker.stats;
  const requests = worker.stats.requests + skippedRequests;
  const harmful = shutsCallersOut(sighting, log);
  // A line that gives the reason speaks for the status.
  const reason = sightingsOn(log, worker).find(
    (other) =>
      other.ruleId !== finding.ruleId &&
      (other.matcher.strength ?? 'named') === 'named' &&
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

export const requestsRejected = defineRule({
  id: 'requests-rejected',
  title: 'Requests rejected',
  explanation: 'The server refused requests as invalid or not allowed.',
  kind: 'cause',
  source: 'python/sglang/srt/entrypoints/http_server.py',
  matchers: [
    rejected(
      [401, 403],
      'requests are rejected for their key (401 or 403)',
      "Have callers send the server's --api-key, in the header Authorization: Bearer. Behind a router, the router needs that key too.",
    ),
    rejected(
      [404, 405],
      'requests go to a path or model that the server does not have (404 or 405)',
      "Correct the callers' URL and model name. GET /v1/models lists what is served.",
    ),
    rejected(
      null,
      'requests are rejected with a 4xx status',
      'Read the body of one rejected reply: SGLang puts the reason there and not in the log. It is most often a prompt plus max_tokens beyond the context length.',
    ),
  ],
  review,
  explains: [{ effects: ['self'], scope: 'peers', withinSeconds: 120 }],
});
