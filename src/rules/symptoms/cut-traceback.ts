import type { Rule } from '../../model/rule.js';
import { OUTAGE, TEARDOWN } from '../shared/links.js';

const ID = 'cut-traceback';

export const cutTraceback: Rule = {
  id: ID,
  title: 'A traceback is cut short',
  kind: 'symptom',
  matchers: [
    { phrases: [' hit an exception'], strength: 'echo', harm: 'fatal' },
    {
      phrases: ['Traceback (most recent call last)'],
      strength: 'echo',
      harm: 'fault',
      anyProgram: true,
      inWarnings: true,
    },
  ],
  // Where the exception line follows, it speaks for the traceback.
  review: (finding, { run, first }) => (run.lastException && run.lastException.order > first.order ? null : finding),
  explains: [{ effects: TEARDOWN, scope: 'run', withinSeconds: 60, only: 'down' }, ...OUTAGE],
  advise: () => [
    {
      text: 'The traceback ends before its last line, which names the error. Fetch the lines that follow.',
      verify: 'sgltriage names a cause from the whole traceback.',
    },
  ],
};
