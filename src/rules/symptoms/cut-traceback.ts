import { defineRule } from '../shared/define.js';

export const cutTraceback = defineRule({
  id: 'cut-traceback',
  title: 'A traceback is cut short',
  kind: 'symptom',
  family: 'teardown',
  source: 'python/sglang/srt/managers/scheduler.py',
  matchers: [
    { phrases: [' hit an exception'], strength: 'echo', harm: 'fatal', stacks: 'cut' },
    {
      phrases: ['Traceback (most recent call last)'],
      strength: 'echo',
      harm: 'fault',
      anyProgram: true,
      inWarnings: true,
      stacks: 'cut',
    },
  ],
  // Where the exception line follows, it speaks for the traceback.
  review: (finding, { run, first }) => (run.lastException && run.lastException.order > first.order ? null : finding),
  advise: () => [
    {
      text: 'The traceback ends before its last line, which names the error. Fetch the lines that follow.',
      verify: 'sgltriage names a cause from the whole traceback.',
    },
  ],
});
