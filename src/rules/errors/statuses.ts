import type { Finding } from '../../model/finding.js';
// The HTTP statuses by which causes take a response line.
import type { Subject } from '../../model/recognition.js';

const statusOf = ({ event }: Subject): number => (event.kind === 'response' ? event.status : NaN);

export const repliesUnauthorised = (subject: Subject): boolean => [401, 403].includes(statusOf(subject));
export const repliesNotFound = (subject: Subject): boolean => [404, 405].includes(statusOf(subject));
export const repliesTooLarge = (subject: Subject): boolean => statusOf(subject) === 413;
export const repliesThrottled = (subject: Subject): boolean => [408, 429].includes(statusOf(subject));
export const repliesClientError = (subject: Subject): boolean => statusOf(subject) < 500;
export const repliesUnavailable = (subject: Subject): boolean => statusOf(subject) === 503;
export const repliesServerError = (subject: Subject): boolean => statusOf(subject) >= 500;

/** A stream has its 200 before the request is checked, so only this line shows the refusal. Any 4xx may be that request's. */
export function refusedInStream({ match, worker: { stats } }: Finding): number {
  const uncounted = stats.requests > 0 && stats.rejectedRequests + stats.failedResponses === 0;
  return uncounted && match?.text.includes('[http_server] Error:') ? match.lines : 0;
}
