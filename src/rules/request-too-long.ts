import type { Rule } from '../model/rule.js';
import { formatNumber } from '../text/wording.js';
import { figures } from './shared/exceptions.js';
import { crashLinks } from './shared/links.js';

const ID = 'request-too-long';

export const requestTooLong: Rule = {
  id: ID,
  title: 'Request too long',
  kind: 'cause',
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
    ...crashLinks(ID).filter(({ only }) => only === 'down'),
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
  advise: () => [],
};
