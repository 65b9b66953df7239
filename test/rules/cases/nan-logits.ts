import { at, crash, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    float16: {
      log: [
        launch(0, "dtype='float16'"),
        ready(1),
        serving(2),
        at(22, 'Detected errors during sampling! NaN in the logits.', 'TP0'),
      ],
      says: 'Set --dtype bfloat16',
    },
    'a quantised KV cache': {
      log: [
        launch(0, "kv_cache_dtype='fp8_e5m2'"),
        ready(1),
        serving(2),
        at(22, 'NaN detected in sampler; values were sanitized before sampling.', 'TP0'),
      ],
      says: 'Set --kv-cache-dtype auto',
    },
  },
  examples: [],
  nearMisses: {
    'NaN that is raised': {
      log: crash(0, 'ValueError: Detected errors during sampling! NaN in the logits.'),
      is: 'unhandled-exception',
    },
  },
} satisfies RuleCases;
