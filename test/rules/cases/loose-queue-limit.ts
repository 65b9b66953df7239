import { launch, prefill, ready, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const run = (pending: number) => [
  launch(-9, 'max_queued_requests=32'),
  ready(-1),
  times(9, (n) => prefill(2 * n, { queue: 20, pending, pd: false })),
];

export default {
  fires: {
    'long waits below the limit': {
      log: run(409_600),
      says: 'never reached: the queue peaked at 20, yet 100 s',
      also: ['unbounded-queue'],
    },
  },
  examples: [],
  nearMisses: { 'short waits below the limit': { log: run(9000) } },
} satisfies RuleCases;
