import type { Subject } from '../../model/recognition.js';
import { defineDetector } from '../findings/define.js';
import { passesThrough } from '../errors/exceptions.js';
import { outsideService } from '../findings/service-hours.js';

export const raisedOutsideSrt = (subject: Subject): boolean => !passesThrough(/\/srt\//)(subject);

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
