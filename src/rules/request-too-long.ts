import { formatNumber } from '../text/wording.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';

export const requestTooLong = defineRule({
  id: 'request-too-long',
  title: 'Request too long',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/tokenizer_manager.py',
  matchers: [
    {
      on: ['exception', 'other', 'transfer', 'router'],
      phrases: [
        ...[
          "is longer than the model's context length",
          'exceeds the maximum allowed length',
          "exceeds the model's maximum context length",
        ],
        ...[
          'Request length is longer than the KV cache pool size',
          'prompt is too long',
          'exceeds the maximum number of tokens',
          'max_completion_tokens is too large',
        ],
      ],
      harm: 'none',
      inWarnings: true,
      advice(sighting) {
        const [limit] = figures(sighting, /(?:context length|allowed length)(?: of| \() ?(\d+)/);
        return {
          text: `Keep prompt plus max_new_tokens within ${limit ? `${formatNumber(Number(limit))} tokens` : 'the limit'} in the client. Or raise --context-length if the model and the KV pool allow it, or pass --allow-auto-truncate. In PD mode both sides need the same limit.`,
          verify: 'The same request is answered with 200.',
        };
      },
    },
  ],
  explains: [
    // The side that refuses answers at once. The other side aborts only when the router lets go.
    {
      effects: ['client-abort', 'transfer-failed', 'http-errors'],
      scope: 'peers',
      withinSeconds: 120,
      excuses: true,
      perRequest: true,
    },
    { effects: ['pd-handshake-timeout'], scope: 'peers', withinSeconds: 330, perRequest: true },
  ],
  lookalikes: ['kv-transport-failure', 'unbounded-queue'],
});
