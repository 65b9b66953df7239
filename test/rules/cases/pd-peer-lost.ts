import { at, crash, decode, prefill, router, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const lost = (second: number) =>
  transferFailure(second, 1, 'Lost connection with prefill instance (bootstrap_addr: 10.0.0.2:8998)');

export default {
  fires: {
    'a closed bootstrap port': {
      log: at(
        0,
        "Error fetching prefill info from bootstrap: HTTPConnectionPool(host='10.0.0.2', port=8998): Max retries exceeded",
        'TP0',
      ),
      says: 'bootstrap port at 10.0.0.2:8998',
    },
    'a rank that decode cannot reach': {
      log: transferFailure(0, 1, 'send_metadata to prefill 10.0.0.2:17001 failed'),
      says: 'prefill rank at 10.0.0.2:17001',
    },
    "prefill's own bootstrap server": {
      log: at(0, 'Prefill instance failed to register to bootstrap server after 5 retries', 'TP0'),
      says: 'its own bootstrap server',
    },

    'a prefill server that leaves an idle decode': {
      log: [
        decode(0),
        at(60, 'Lost connection with prefill instance (bootstrap_addr: p:1), 0 requests affected', 'TP0'),
      ],
      as: 'warning',
      says: 'Lost connection with prefill instance (bootstrap_addr: p:1), 0',
    },
    'a lost heartbeat': { log: lost(0), says: 'prefill server at 10.0.0.2:8998' },
    'a router that cannot reach decode': {
      log: router(0, 'Decode request failed decode_url=http://10.0.0.3:30001 error=error sending request'),
      says: 'decode server at http://10.0.0.3:30001',
    },
  },
  examples: [
    ...[
      'Prefill server with bootstrap_addr: p:1 is healthy before, but now it is down.',
      'Could not fetch prefill parallel info from bootstrap_addr: p:1',
      'Could not fetch bootstrap info for: prefill_dp_rank: 0',
    ].flatMap((reason) => [transferFailure(0, 1, reason), at(0, reason, 'TP0')]),
    ...[
      'Let room 1 be failed due to prefill down',
      'Attempting to reconnect to 10.0.0.2:8998...',
      'Failed to get prefill server info: 503, not ready',
      'Failed to get prefill parallel info: 404',
    ].map((line) => at(0, line, 'TP0')),
    transferFailure(0, 1, '_register_kv_args to prefill 10.0.0.2:17001 failed'),
    router(0, 'Prefill server failed (CRITICAL) prefill_url=http://p:1 error=error sending request'),
  ],
  nearMisses: {
    'a prefill whose own log says why': {
      log: [prefill(0), crash(1, 'torch.OutOfMemoryError: CUDA out of memory.'), lost(11)],
      is: 'gpu-oom',
    },
  },
} satisfies RuleCases;
