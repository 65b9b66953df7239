import { prefill, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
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
