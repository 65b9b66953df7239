import { saying } from '../../deployment/saying.js';
import { at, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const says = (line: string) => [serving(0), at(20, line, 'TP0')];

export default {
  fires: saying({
    'a host pool smaller than the GPU pool': [
      [
        launch(0, 'hicache_size=10'),
        at(1, 'HiCache kv host pool (500 tokens) is smaller than the device pool (1000 tokens);', 'TP0'),
        ready(2),
      ],
      'Set --hicache-size 40',
    ],
    'a prefix with no room on the GPU': [
      says('load_back: FAILED to load 900 tokens for node 7'),
      'enlarge the KV pool',
    ],
    'a storage tier that fails': [says('Write page to storage: 3 pages failed.'), 'storage tier'],
  }),
  examples: [
    says('write_back: KV subtree dropped without backup due to host memory pressure, root node 7'),
    says('Prefetch operation a failed to retrieve page b.'),
  ],
  nearMisses: { 'an ordinary allocation': { log: says('Allocating 7.00 GB host memory for hierarchical KV cache.') } },
} satisfies RuleCases;
