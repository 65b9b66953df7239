import { set } from '../../deployment/change.js';
import type { Matcher } from '../../model/rule.js';
import { fitted, toStart } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { any, passesThrough } from '../shared/exceptions.js';

const WARM_UP: Matcher = {
  on: ['exception'],
  when: any(
    passesThrough(/:(?:_wait_and_warmup|_execute_server_warmup)$/),
    ({ event }) => event.kind === 'exception' && /warmup error/.test(event.header?.text ?? ''),
  ),
  strength: 'echo',
  harm: 'fault',
  summary: ({ text }) => `the warm-up request fails: ${text}`,
};

const slowOrStuck = fitted((deployment) => {
  const change = set(deployment, 'SGLANG_WARMUP_TIMEOUT', 3600);
  const wait = change ? `set ${change.text}` : 'start it again, as compiled kernels are kept';
  return toStart(
    `Run py-spy dump on a scheduler during the next start: the first request got no answer in time. If it is compiling kernels, ${wait}.`,
    change,
  );
});

export const warmUpFailed = defineRule({
  id: 'warm-up-failed',
  title: 'The warm-up request failed',
  explanation: 'The test request that the server sends itself at start-up failed.',
  kind: 'symptom',
  family: 'teardown',
  source: 'python/sglang/srt/entrypoints/http_server.py',
  matchers: [
    { ...WARM_UP, pattern: /timed out|Timeout/, advice: slowOrStuck },
    {
      ...WARM_UP,
      pattern: /Connection refused|Name or service not known/,
      advice: toStart(
        'Set --host to an address of this machine, such as 0.0.0.0, and look above for a port that was in use: the server cannot connect to itself.',
      ),
    },
    WARM_UP,
  ],
  review: (finding) => ({ ...finding, quiet: finding.harm === 'none' }),
  explains: [{ effects: ['unhandled-exception'], scope: 'run', withinSeconds: 60, only: 'down' }],
  advise: () => [
    toStart(
      "Look for an earlier scheduler error on every node: these lines do not say why the server's own first request failed. If http_proxy is set, put the server's address in no_proxy.",
    ),
  ],
});
