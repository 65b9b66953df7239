import { timeOf } from '../../model/entry.js';
import { defineRule } from '../shared/define.js';
import { makeFinding } from '../shared/findings.js';

const ID = 'unexplained-errors';

export const unexplainedErrors = defineRule({
  id: ID,
  title: 'Errors that no rule knows',
  explanation: 'The log has errors that no rule knows, with no sign that they did harm.',
  kind: 'warning',
  source: 'Any line of a server or router',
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
        makeFinding({ ruleId: ID, worker, run, summary: template, marks: [first], end: timeOf(last), level: count }),
      ),
  advise: () => [
    {
      text: 'Read these lines (--verbose lists them). If they matter to you, teach them to sgltriage with --rules.',
      verify: 'The warning is gone or has a name.',
    },
  ],
});
