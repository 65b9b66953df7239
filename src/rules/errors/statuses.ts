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
