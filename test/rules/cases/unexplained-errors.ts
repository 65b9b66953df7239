import { at, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'an unknown error amid work': {
      log: [serving(0), at(20, 'ERROR: the flux of 12 is wrong', 'TP1'), serving(22)],
      says: 'the flux of 12 is wrong',
    },
  },
  nearMisses: {
    'noise during a good start': { log: [launch(0), at(1, 'ERROR: no flux found'), ready(2), serving(3)] },
  },
} satisfies RuleCases;
