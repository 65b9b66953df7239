import { access, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a request that ends in a 500': {
      log: [serving(0), access(20, 500), traceback(['starlette/routing.py:app'], 'TypeError: bad part'), serving(22)],
      says: 'Error',
    },
    'an error that the server survives': {
      log: [serving(0), traceback(['sglang/srt/metrics.py:push'], 'TypeError: bad part'), serving(22)],
      as: 'warning',
      says: 'TypeError: bad part',
    },
  },
} satisfies RuleCases;
