import { access, at, serving, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const refusal = "ValueError: The input (40000 tokens) is longer than the model's context length (32768 tokens).";

export default {
  fires: {
    'a refused request': { log: [serving(0), refusal, access(20, 400)], as: 'warning', says: '32,768 tokens' },
    'the abort that it causes on the other side': {
      log: [at(0, refusal), transferFailure(20, 1, 'Aborted by AbortReq.', { head: 'Prefill bootstrap' })],
      as: 'warning',
      says: "ValueError: The input (40000 tokens) is longer than the model's",
    },
  },
  nearMisses: {
    "the tokenizer's warning": {
      log: [
        serving(0),
        'Token indices sequence length is longer than the specified maximum sequence length for this model (9 > 8).',
      ],
    },
  },
} satisfies RuleCases;
