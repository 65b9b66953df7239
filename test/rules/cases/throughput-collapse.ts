import { prefill, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const fast = times(10, (n) => prefill(2 * n, { queue: 2, pending: 9000 }));
const slow = times(8, (n) => prefill(28 + 10 * n, { queue: 2 + n, pending: 9000 * (n + 1), rate: 819.2 }));

export default {
  fires: {
    'prefill that slows until callers leave': {
      log: [fast, slow, times(4, (n) => transferFailure(98, n))],
      says: 'from 4,096 to 819 tokens/s',
    },
  },
  nearMisses: {
    'idle time averaged in': { log: [fast, prefill(20), times(5, (n) => prefill(100 + 80 * n, { rate: 102.4 }))] },
  },
} satisfies RuleCases;
