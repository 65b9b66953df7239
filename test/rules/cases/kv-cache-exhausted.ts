import { decode, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a full decode pool that makes callers leave': {
      log: [
        times(40, (n) => decode(n, { usage: 0.97, prealloc: 9 })),
        times(4, (n) => transferFailure(39, n, 'Aborted by AbortReq.', { head: 'Decode handshake' })),
      ],
      says: 'raise --mem-fraction-static',
    },
  },
} satisfies RuleCases;
