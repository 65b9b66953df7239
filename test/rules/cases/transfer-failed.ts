import { transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const echo = transferFailure(0, 1, 'Failed due to an unknown reason from another rank');

export default {
  fires: {
    'an echo alone': { log: echo, says: 'sgltriage trace' },
    'a reason that is new to us': { log: transferFailure(0, 1, 'The moon is wrong'), says: 'The moon is wrong' },
  },
  examples: [],
  nearMisses: { 'the echo of an abort': { log: [echo, transferFailure(0, 1, 'Aborted by AbortReq.', { rank: 1 })] } },
} satisfies RuleCases;
