import { at, crash, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    NVSHMEM: {
      log: 'nvshmem/src/host/init/init.cu:9: non-zero status: 7 transport setup failed',
      says: 'nvshmem/src/host/init/init.cu:9: non-zero status: 7 transport setup',
    },
    'a collective timeout with nothing before it': {
      log: '[rank2]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL(OpType=ALLREDUCE, Timeout(ms)=600000)',
      says: 'ALLREDUCE timed out after 600 s',
    },
    'a node that never joins': {
      log: crash(
        0,
        'torch.distributed.DistStoreError: Timed out after 601 seconds waiting for clients. 8/16 clients joined.',
      ),
      says: 'torch.distributed.DistStoreError: Timed out after 601 seconds waiting',
    },
    'a wrong interface for Gloo': {
      log: crash(0, 'RuntimeError: Gloo connectFullMesh failed with no error'),
      says: 'GLOO_SOCKET_IFNAME',
    },
    DeepEP: {
      log: crash(0, 'RuntimeError: DeepEP error: CPU recv timeout'),
      says: 'RuntimeError: DeepEP error: CPU recv timeout',
    },
  },
  nearMisses: {
    "a rank that saw another one's error": {
      log: [
        serving(0),
        crash(20, 'IndexError: list index out of range', { rank: 'TP1' }),
        crash(
          20,
          'torch.distributed.DistBackendError: NCCL error in: a.cpp:3, remote process exited or there was a network error',
        ),
      ],
      is: 'unhandled-exception',
    },
    'a fall back to sockets': { log: 'n1:7:7 [0] misc/ibvwrap.cc:1 NCCL WARN Call to ibv_open_device failed' },
    'a timeout after another rank has crashed': {
      log: [
        crash(0, 'IndexError: list index out of range'),
        '[rank2]:[E618 20:10:00.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()',
      ],
      is: 'unhandled-exception',
    },
    'the version line': { log: at(0, 'sglang is using nccl==2.27.3', 'TP0') },
  },
} satisfies RuleCases;
