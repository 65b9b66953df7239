import { launch, prefill, ready, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const run = (cached: number) => [
  launch(-9, 'enable_hierarchical_cache=True'),
  ready(-1),
  times(9, (n) => prefill(9 * n, { tokens: 5000, cached })),
];

export default {
  fires: { 'prompts that share nothing': { log: run(0), says: '0% of prompt tokens were reused' } },
  examples: [],
  nearMisses: {
    'prompts that share a prefix': { log: run(4000) },
  },
} satisfies RuleCases;
