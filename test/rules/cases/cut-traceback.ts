import { crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a traceback without its last line': {
      log: [serving(0), crash(20, '')],
      says: 'Scheduler hit an exception: Traceback (most recent call last):',
    },
  },
  nearMisses: { 'a whole one': { log: crash(0, 'KeyError: 1'), is: 'unhandled-exception' } },
} satisfies RuleCases;
