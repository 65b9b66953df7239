import { decode, prefill, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const fast = times(10, (n) => prefill(2 * n, { queue: 2, pending: 9000 }));
const slow = times(8, (n) => prefill(28 + 10 * n, { queue: 2 + n, pending: 9000 * (n + 1), rate: 819.2 }));

export default {
  fires: {
    'prefill that slows until callers leave': {
      log: [fast, slow, times(4, (n) => transferFailure(98, n))],
      says: 'from 4,096 to 819 tokens/s',
    },
    'decode that slows at the same batch size': {
      log: [
        times(8, (n) => decode(n, { running: 32, rate: 1280 })),
        times(4, (n) => decode(15 + 8 * n, { running: 32, rate: 160 })),
      ],
      as: 'warning',
      says: 'decode slows from 1,280 to 160 tokens/s while busy',
    },
  },
  examples: [],
  nearMisses: {
    'idle time averaged in': { log: [fast, prefill(20), times(5, (n) => prefill(100 + 80 * n, { rate: 102.4 }))] },
    'a batch that drains': { log: times(12, (n) => decode(n, { running: 120 - 10 * n, rate: 40 * (120 - 10 * n) })) },
  },
} satisfies RuleCases;
