import { crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a leak in the second pool': {
      log: [
        crash(0, 'ValueError: pool memory leak detected! [full] total=1000, available=600, evictable=400, protected=0'),
        '[swa] total=500, available=100, evictable=144, protected=0',
      ],
      says: 'the swa pool has lost 256 of 500 slots',
    },
    'a leak of request slots': {
      log: 'ValueError: req_to_token_pool memory leak detected! available_size=62, total_size=64',
      says: 'the req_to_token pool has lost 2 of 64 slots',
    },
  },
  nearMisses: {
    'leaked semaphores at exit': {
      log: [
        serving(0),
        'resource_tracker.py:1: UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects',
      ],
    },
  },
} satisfies RuleCases;
