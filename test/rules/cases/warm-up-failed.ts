import { launch, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const failure = traceback(
  ['sglang/srt/entrypoints/http_server.py:_wait_and_warmup'],
  'requests.exceptions.ReadTimeout: timed out',
);

export default {
  fires: { 'a warm-up that never gets its answer': { log: [launch(0), failure], says: 'SGLANG_WARMUP_TIMEOUT=3600' } },
  examples: [
    ...[
      'requests.exceptions.ConnectionError: [Errno 111] Connection refused',
      'AssertionError: Internal Server Error',
    ].map((exception) => [launch(0), traceback(['sglang/srt/entrypoints/http_server.py:_wait_and_warmup'], exception)]),
  ],
  nearMisses: {
    'a server that serves all the same': { log: [launch(0), failure, serving(20, 60)] },
  },
} satisfies RuleCases;
