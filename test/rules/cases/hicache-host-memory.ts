import { at, launch, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const sized = launch(0, 'tp_size=8, nnodes=2, enable_hierarchical_cache=True, hicache_size=150');

export default {
  fires: {
    'a size that exceeds the host': {
      log: sized,
      options: { hostMemoryGb: 480 },
      says: "600 GB of host RAM (--hicache-size 150 × 4 ranks), more than the host's 480 GB\nSet --hicache-size 96 (now 150)",
    },
    'pools that exceed a NUMA node': {
      log: [launch(0), times(4, (n) => at(5, 'Allocating 70.00 GB host memory for hierarchical KV cache.', `TP${n}`))],
      options: { hostMemoryGb: 480, numaMemoryGb: 240 },
      says: "280 GB of host RAM (the sum of its host pools), more than a NUMA node's 240 GB",
    },
  },
  nearMisses: {
    'a size that fits': { log: sized, options: { hostMemoryGb: 1000 } },
    'a size with HiCache off': {
      log: launch(0, 'tp_size=4, enable_hierarchical_cache=False, hicache_size=150'),
      options: { hostMemoryGb: 480 },
    },
  },
} satisfies RuleCases;
