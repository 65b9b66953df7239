import { crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    "DeepEP's timeout, and the launch failure that it ends in": {
      log: [
        serving(0),
        'DeepEP timeout check failed: rank = 1, thread = 0, value = 1024)',
        crash(20, 'RuntimeError: CUDA error: unspecified launch failure'),
      ],
      says: 'sglang.compile_deep_gemm',
    },
  },
} satisfies RuleCases;
