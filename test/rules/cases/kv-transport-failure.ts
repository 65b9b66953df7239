import { at, crash, decode, ready, serving, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'UCX giving up': {
      log: 'ib_mlx5_log.c:1  UCX  DIAG  Transport retry count exceeded on mlx5_0:1/IB',
      says: 'ib_mlx5_log.c:1  UCX  DIAG  Transport retry count exceeded on',
    },
    'a blacklisted peer': { log: at(0, 'Session 10.0.0.9:15001 failed.', 'TP0'), says: 'restart decode' },
    'a failed send and its echoes': {
      log: [
        transferFailure(0, 1, 'Failed due to an unknown reason from another rank', {
          head: 'Prefill transfer',
          rank: 1,
        }),
        transferFailure(0, 1, 'Failed to send kv chunk of 1 to 10.0.0.9:15001', { head: 'Prefill transfer' }),
        transferFailure(1, 1),
      ],
      says: 'to 10.0.0.9:15001',
    },
    'an RDMA error': {
      log: 'E0618 20:00:00.000001 77 worker_pool.cpp:1] Worker: Process failed for slice (opcode: 1, local_nic: mlx5_2, peer_nic: 10.0.0.9:15001@mlx5_4, retry_cnt: 0): transport retry counter exceeded',
      says: 'NIC mlx5_2 to 10.0.0.9:15001@mlx5_4',
    },
    'a NIXL error': {
      log: crash(0, 'nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND'),
      says: 'nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND',
    },
    'a NIXL error with no KVTransferError around it': {
      log: at(
        0,
        "Prefill transfer failed for request rank=0 req.rid='a' req.bootstrap_room=5 with exception NIXL_ERR_REMOTE_DISCONNECT",
        'TP0',
      ),
      says: 'NIXL_ERR_REMOTE_DISCONNECT (1 request)',
    },
  },
  nearMisses: {
    'a host without RDMA': {
      log: [
        'W0618 20:00:00.000001 77 topology.cpp:55] No RDMA devices found, check your device installation',
        ready(5),
        serving(6),
      ],
    },
    'a send to a decode server that has crashed': {
      log: [
        decode(0),
        crash(1, 'KeyError: 3', { frames: ['sglang/srt/disaggregation/decode.py:event_loop_normal_disagg_decode'] }),
        transferFailure(9, 1, 'Failed to send kv chunk of 1 to 10.0.0.9:1', { head: 'Prefill transfer' }),
      ],
      is: 'unhandled-exception',
    },
  },
} satisfies RuleCases;
