import type { Rule } from '../../model/rule.js';
import { any, passesThrough } from '../shared/exceptions.js';
import { OUTAGE, TEARDOWN } from '../shared/links.js';

const ID = 'warm-up-failed';

export const warmUpFailed: Rule = {
  id: ID,
  title: 'The warm-up request failed',
  kind: 'symptom',
  matchers: [
    {
      on: ['exception'],
      when: any(
        passesThrough(/:(?:_wait_and_warmup|_execute_server_warmup)$/),
        ({ event }) => event.kind === 'exception' && /warmup error/.test(event.header?.text ?? ''),
      ),
      strength: 'generic',
      harm: 'fault',
      summary: ({ text }) => `the warm-up request fails: ${text}`,
    },
  ],
  review: (finding) => ({ ...finding, strength: 'echo', quiet: finding.harm === 'none' }),
  explains: [
    { effects: [...TEARDOWN, 'unhandled-exception'], scope: 'run', withinSeconds: 60, only: 'down' },
    ...OUTAGE,
  ],
  advise: () => [
    {
      text: "The server's own first request failed, and these lines do not say why. Look for an earlier scheduler error on every node. Check that http_proxy does not catch calls to the server's own address (set no_proxy).",
      verify: 'The server reaches "ready to roll".',
    },
  ],
};
