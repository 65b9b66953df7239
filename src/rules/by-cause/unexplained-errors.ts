import { timeOf } from '../../model/entry.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';

const ID = 'unexplained-errors';

export const unexplainedErrorsDetector = defineDetector({
  find: (log) =>
    log.templates
      // Start-ups and shutdowns are noisy, and a death is reported with its own evidence.
      .filter(
        ({ severe, run, first }) =>
          severe &&
          !run.death &&
          !(run.ready && first.order < run.ready.order) &&
          !(run.stop && first.order > run.stop.order),
      )
      .map(({ worker, run, first, last, count, template }) =>
        makeFinding({ ruleId: ID, worker, run, summary: template, logLines: [first], end: timeOf(last), level: count }),
      ),
});
