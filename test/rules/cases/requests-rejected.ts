import { access, serving, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a load test with the wrong key': {
      log: times(60, (n) => access(n, 401)),
      says: 'rejected for their key (401 or 403): 60 of 60',
    },
  },
  nearMisses: {
    'one bad request in a hundred': { log: [serving(0, 200), access(201, 400)] },
    'a scanner that asks for other paths': { log: [serving(0), times(30, (n) => access(21 + n, 404, 'GET /admin'))] },
  },
} satisfies RuleCases;
