import { launch, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const failure = traceback(
  ['sglang/srt/entrypoints/http_server.py:_wait_and_warmup'],
  'requests.exceptions.ReadTimeout: timed out',
);

export default {
  nearMisses: {
    'a server that serves all the same': { log: [launch(0), failure, serving(20, 60)] },
  },
} satisfies RuleCases;
