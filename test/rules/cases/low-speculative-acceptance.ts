import { decode, launch, ready, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const steps = (from: number, count: number, length: string, gap = 4) =>
  times(count, (n) =>
    decode(from + gap * n, { pd: false }).replace('cuda graph', `accept len: ${length}, accept rate: 0.30, cuda graph`),
  );

export default {
  fires: {
    'an acceptance that falls': {
      log: [steps(0, 5, '2.80'), steps(20, 30, '1.02')],
      says: 'for 1m 56s: accept len falls from 2.80 to 1.02',
    },
    'a draft model that never worked': { log: steps(0, 30, '1.00'), says: 'is as low as 1.00' },
  },
  nearMisses: {
    'a usual acceptance': { log: steps(0, 30, '1.60') },
    'a short dip': { log: [steps(0, 5, '2.80'), steps(20, 30, '1.02', 1), steps(50, 5, '2.80')] },
    'n-gram drafts': { log: [launch(-9, "speculative_algorithm='NGRAM'"), ready(-1), steps(0, 30, '1.05')] },
  },
} satisfies RuleCases;
