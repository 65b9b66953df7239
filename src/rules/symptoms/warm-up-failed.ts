import { defineRule } from '../shared/define.js';
import { any, passesThrough } from '../shared/exceptions.js';

export const warmUpFailed = defineRule({
  id: 'warm-up-failed',
  title: 'The warm-up request failed',
  kind: 'symptom',
  family: 'teardown',
  source: 'python/sglang/srt/entrypoints/http_server.py',
  matchers: [
    {
      on: ['exception'],
      when: any(
        passesThrough(/:(?:_wait_and_warmup|_execute_server_warmup)$/),
        ({ event }) => event.kind === 'exception' && /warmup error/.test(event.header?.text ?? ''),
      ),
      strength: 'echo',
      harm: 'fault',
      summary: ({ text }) => `the warm-up request fails: ${text}`,
    },
  ],
  review: (finding) => ({ ...finding, quiet: finding.harm === 'none' }),
  explains: [{ effects: ['unhandled-exception'], scope: 'run', withinSeconds: 60, only: 'down' }],
  advise: () => [
    {
      text: "The server's own first request failed, and these lines do not say why. Look for an earlier scheduler error on every node. Check that http_proxy does not catch calls to the server's own address (set no_proxy).",
      verify: 'The server reaches "ready to roll".',
    },
  ],
});
