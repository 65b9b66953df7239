import type { Subject } from '../../model/recognition.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { matchesOf } from '../findings/findings.js';
import { defineDetector } from '../findings/define.js';
import { passesThrough } from '../errors/exceptions.js';
import { outsideService } from '../findings/service-hours.js';

export const raisedOutsideSrt = (subject: Subject): boolean => !passesThrough(/\/srt\//)(subject);

const WORKER_URL = /(?:_url=|from (?:worker |decode server ))((?:https?|grpc):\/\/[\w.:[\]-]{0,100}[\w\]])/;

/** `with` has the words for when the router names no server. */
export function fetchFailedWorkerLog({ incident, argument }: Situation<unknown>): Advice {
  const url = matchesOf(incident.findings)
    .map(({ text }) => WORKER_URL.exec(text)?.[1])
    .find(Boolean);
  return {
    text: url
      ? `The router's requests to ${url} failed. Fetch the log of that server, and of any other that these lines name, from just before. If it was up, check that its /health answers from the router's host.`
      : argument,
    verify: 'sgltriage names a cause from the fuller logs.',
  };
}

export const httpErrorsDetector = defineDetector({
  // A server that is starting or draining is meant to refuse.
  review: (finding, { duringStart, run, first, matcher, worker }, log) =>
    matcher.countsAs === 'refusal' &&
    (worker.role === 'router'
      ? outsideService(log, finding.begin)
      : duringStart || (run.stop && run.stop.order < first.order))
      ? { ...finding, harm: 'none', quiet: true }
      : finding,
});
