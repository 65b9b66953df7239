import { dies, saying } from '../../deployment/saying.js';
import { at, crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const leak = (available: number) => `pool memory leak detected! [full] total=100, available=${available}`;

export default {
  fires: {
    ...saying({
      'a leak that the server can outlive': [
        dies('', `ValueError: ${leak(90)}`),
        'Set SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_IDLE=0',
      ],
      'slots that are counted twice': [
        dies('enable_mixed_chunk=True', `ValueError: ${leak(110)}`),
        'twice\nUpgrade SGLang, or report these figures: this is a bug in its bookkeeping. Until then, try without --enable-mixed-chunk',
      ],
      'a leak found under load': [
        dies('tp_size=1', 'AssertionError: Full Pool Mem Leak Detected!'),
        '--disable-radix-cache',
      ],
    }),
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
  examples: [at(0, 'KV cache pool leak detected!', 'TP0')],
  nearMisses: {
    'leaked semaphores at exit': {
      log: [
        serving(0),
        'resource_tracker.py:1: UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects',
      ],
    },
  },
} satisfies RuleCases;
