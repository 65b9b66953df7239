import { dies, saying } from '../../deployment/saying.js';
import { at, launch, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const store = (port: number) =>
  `torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address. port: ${port}, name: EADDRINUSE, message: address already in use`;

export default {
  fires: {
    ...saying({
      'a port that SGLang picked': [dies('', store(42173)), 'Start it again'],
      'a rendezvous port that was given': [dies('nccl_port=42173', store(42173)), 'choose another --nccl-port'],
      'the bootstrap port': [
        dies('', 'OSError: [Errno 98] Address already in use', 'disaggregation/common/conn.py:_run_server'),
        '--disaggregation-bootstrap-port',
      ],
    }),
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
  examples: [
    'RuntimeError: engine_info_bootstrap_port 6789 is already in use.',
    'ValueError: rpc_port at 30235 is not available in 30 seconds. rpc_port is used by a process already.',
  ],
  nearMisses: {
    "another program's port": { log: 'nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)' },
  },
} satisfies RuleCases;
