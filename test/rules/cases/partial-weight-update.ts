import { at, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'an update that runs out of memory': {
      log: [
        serving(0),
        at(
          20,
          'Failed to update parameter online: CUDA out of memory. The full weights of the ModelRunner are partially updated. Please discard the whole weights.',
          'TP0',
        ),
        serving(22),
      ],
      says: 'mixed weights: Failed to update parameter online: CUDA out of memory',
    },
  },
  nearMisses: { 'an update that works': { log: [serving(0), at(20, 'Update weights end.', 'TP0'), serving(22)] } },
} satisfies RuleCases;
