import { access, serving, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a run of 500s': { log: [serving(0), times(5, (n) => access(20 + n, 500)), serving(30)], says: '5 requests' },
    'a stray 500': {
      log: [serving(0), access(20, 500), serving(22)],
      as: 'warning',
      says: 'requests end with a 5xx status (1 request)',
    },
  },
} satisfies RuleCases;
