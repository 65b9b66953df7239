import { prefill, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'aborts on an idle cluster': {
      log: times(12, (n) => [prefill(5 * n, { tokens: 500, rate: 100 }), transferFailure(5 * n, n)]),
      as: 'warning',
      says: '12 requests',
    },
  },
} satisfies RuleCases;
