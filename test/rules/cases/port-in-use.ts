import { at, launch, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'the HTTP port, though a ready line follows': {
      log: [
        launch(0),
        at(
          9,
          "ERROR:    [Errno 98] error while attempting to bind on address ('0.0.0.0', 30000): address already in use",
        ),
        ready(10),
      ],
      says: 'port 30000',
    },
    'a ZMQ port': {
      log: "zmq.error.ZMQError: Address already in use (addr='tcp://127.0.0.1:30235')",
      says: 'port 30235',
    },
  },
  nearMisses: {
    "another program's port": { log: 'nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)' },
  },
} satisfies RuleCases;
