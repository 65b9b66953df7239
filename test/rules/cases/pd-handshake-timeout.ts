import { at, launch, prefill, ready, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const waited = (seconds: number) =>
  transferFailure(400, 1, `Request 1 timed out after ${seconds}.0s in KVPoll.WaitingForInput`);

export default {
  fires: {
    'a timer that may be raised': { log: waited(600), says: 'SGLANG_DISAGGREGATION_WAITING_TIMEOUT=1200 on decode' },
    'a NIXL pair that has never worked': {
      log: [launch(0, "disaggregation_mode='decode', disaggregation_transfer_backend='nixl'"), ready(1), waited(300)],
      says: 'set UCX_NET_DEVICES',
    },

    'a line that has lost its head': {
      log: '=1): Request 1 timed out after 300.0s in KVPoll.Bootstrapping',
      says: '=1): Request 1 timed out after 300.0s in KVPoll.Bootstrapping',
    },
    "prefill's timer": {
      log: transferFailure(0, 1, 'Request 1 timed out after 300.0s in KVPoll.Bootstrapping', {
        head: 'Prefill bootstrap',
      }),
      says: "Fetch decode's log",
    },
    "decode's timer": {
      log: transferFailure(0, 1, 'Request 1 timed out after 300.0s in KVPoll.WaitingForInput'),
      says: "Fetch prefill's log",
    },
  },
  examples: [
    ...[
      '=1): Request 1 timed out after 300.0s in KVPoll.WaitingForInput',
      'Some requests timed out when bootstrapping, which means',
      'Some requests fail to receive KV Cache transfer done signal after bootstrapping.',
      'Request 1 waiting_timeout',
    ].map((line) => at(0, line, 'TP0')),
  ],
  nearMisses: {
    'timeouts five minutes after a GPU fault': {
      log: [
        prefill(0),
        'Memory access fault by GPU node-1 on address 0x7f00. Reason: Unknown.',
        transferFailure(300, 1, 'Request 1 timed out after 300.0s in KVPoll.WaitingForInput'),
      ],
      is: 'cuda-fault',
    },
  },
} satisfies RuleCases;
