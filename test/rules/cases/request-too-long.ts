import { saying } from '../../deployment/saying.js';
import { access, at, launch, ready, serving, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const refusal = "ValueError: The input (40000 tokens) is longer than the model's context length (32768 tokens).";

export default {
  fires: {
    ...saying(
      {
        'a pool smaller than the context': [
          [
            launch(-9, 'context_length=131072'),
            ready(-1),
            serving(0),
            at(20, 'Input length (9000 tokens) exceeds the maximum allowed length (8000 tokens).', 'TP0'),
          ],
          'within 8,000 tokens, or enlarge the KV pool',
        ],
        'a truncated prompt': [
          [
            serving(0),
            at(
              20,
              "The input (9000 tokens) is longer than the model's context length (8000 tokens). Truncating the input.",
            ),
          ],
          'no caller is told',
        ],
        'a window pool that is too small': [
          [serving(0), at(20, 'Request a requires too many SWA KV tokens for decode preallocation: 9 > 8', 'TP0')],
          '--swa-full-tokens-ratio',
        ],
      },
      'warning',
    ),
    'a refused request': { log: [serving(0), refusal, access(20, 400)], as: 'warning', says: '32,768 tokens' },
    'the abort that it causes on the other side': {
      log: [at(0, refusal), transferFailure(20, 1, 'Aborted by AbortReq.', { head: 'Prefill bootstrap' })],
      as: 'warning',
      says: "ValueError: The input (40000 tokens) is longer than the model's",
    },
  },
  examples: [
    ...[
      'Request length is longer than the KV cache pool size or the max context length. Truncated.',
      "Requested token count exceeds the model's maximum context length of 8192 tokens.",
      'max_completion_tokens is too large: 9000.',
      'Multimodal prompt is too long after expanding multimodal tokens.',
      'Request a exceeds the maximum number of tokens: 9000 > 8000',
    ].map((line) => at(0, line, 'TP0')),
  ],
  nearMisses: {
    "the tokenizer's warning": {
      log: [
        serving(0),
        'Token indices sequence length is longer than the specified maximum sequence length for this model (9 > 8).',
      ],
    },
  },
} satisfies RuleCases;
