import { at, crash, launch, ready } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const closed = crash(0, 'RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.4]:2222');

const twoRanks = (settings: string) => [
  launch(-9, settings),
  ['TP0', 'TP1'].map((rank) => at(-8, 'Load weight begin. avail mem=9.00 GB', rank)),
  ready(-7),
];

export default {
  fires: {
    'a line of PyTorch that does not say which ranks spoke': {
      log: [twoRanks('nnodes=1'), '[W618 20:00:00.1 TCPStore.cpp:1] [c10d] Connection reset by peer'],
      says: "Fetch that node's log",
    },
    'a rank that said nothing': { log: [twoRanks('nnodes=1'), closed], says: 'TP1 vanished' },
    'a peer that may be on another node': { log: [twoRanks('nnodes=2'), closed], says: "Fetch that node's log" },
    'the survivors alone': { log: closed, says: '[10.0.0.4]:2222' },
  },
  examples: [
    ...['Connection reset by peer', 'Broken pipe', 'Failed to recv, got 0 bytes'].map((reason) =>
      crash(0, `torch.distributed.DistNetworkError: ${reason}`),
    ),
  ],
  nearMisses: {
    'the rank that failed, logged after them': {
      log: [closed, crash(2, 'KeyError: 1', { rank: 'TP3' })],
      is: 'unhandled-exception',
    },
  },
} satisfies RuleCases;
