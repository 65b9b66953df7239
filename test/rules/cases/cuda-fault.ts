import { at, crash, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const illegal = 'RuntimeError: CUDA error: an illegal memory access was encountered';

export default {
  fires: {
    'a fault with next to no memory free': {
      log: [
        launch(0, 'mem_fraction_static=0.92'),
        at(1, 'max_total_num_tokens=9, max_prefill_tokens=9, available_gpu_mem=0.80 GB', 'TP0'),
        ready(1),
        serving(2),
        crash(22, illegal),
      ],
      says: 'Set --mem-fraction-static 0.87 (now 0.92): only 0.8 GB',
    },
  },
} satisfies RuleCases;
