import { at, crash, decode, launch, ready, router, serving, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const glog = (file: string, message: string, level = 'E') =>
  `${level}0618 20:00:00.000001 77 ${file}.cpp:1] ${message}`;
const sent = (reason: string) => transferFailure(1, 1, reason, { head: 'Prefill transfer' });
const nullGid = glog('rdma_context', 'GID is NULL, please check your GID index by specifying MC_GID_INDEX', 'W');

export default {
  fires: {
    'a failure long after a null GID': {
      log: [nullGid, at(900, 'Session 10.0.0.9:15001 failed.', 'TP0')],
      says: 'Set MC_GID_INDEX',
    },
    'a failure on a host without RDMA': {
      log: [glog('topology', 'No RDMA devices found', 'W'), sent('Failed to send kv chunk of 1 to 10.0.0.9:1')],
      says: '/dev/infiniband',
    },
    'ports used up': {
      log: glog('tcp_transport', 'connect: Cannot assign requested address'),
      says: 'MC_TCP_ENABLE_CONNECTION_POOL=1',
    },
    'GPU memory over TCP': {
      log: glog('tcp_transport', 'Session::writeBody failed. Error: Bad address'),
      says: 'Upgrade Mooncake',
    },
    'a protection error whose head is cut off': {
      log: '00, local_nic: mlx5_2, retry_cnt: 0): local protection error',
      says: 'nvidia-peermem',
    },
    'memory that NIXL cannot register on ROCm': {
      log: [
        launch(0, "attention_backend='aiter'"),
        crash(1, 'Exception: NIXL memory registration failed for VRAM kv tensors'),
      ],
      says: 'KV memory: lift the limit',
    },
    'a host without IPv6': {
      log: crash(0, 'RuntimeError: open: Address family not supported by protocol', {
        frames: ['sglang/srt/disaggregation/mooncake/transfer_engine.py:initialize'],
      }),
      says: 'Enable IPv6',
    },
    "Ascend's engine": {
      log: [launch(0, "device='npu'"), crash(1, 'RuntimeError: Ascend Transfer Engine initialization failed.')],
      says: 'ASCEND_MF_STORE_URL',
    },
    "HiCache's store": {
      log: glog('transfer_task', 'Failed to complete transfers after 60 seconds'),
      says: 'MOONCAKE_PROTOCOL=tcp',
    },
    "another request's metadata": {
      log: at(
        0,
        'Context corruption detected: Request aa01 (bootstrap_room=5) received metadata from bootstrap_room=3.',
        'TP0',
      ),
      says: '--disable-overlap-schedule',
    },
    'a reason that the router relays': {
      log: router(
        0,
        'Prefill server returned error status prefill_url=http://p:1 status=500 Internal Server Error body={"message":"KVTransferError(bootstrap_room=1): Failed to send kv chunk of 1 to 10.0.0.9:15001"}',
      ),
      says: 'the send to 10.0.0.9:15001 failed',
    },
    'a segfault in UCX': {
      log: [
        serving(0),
        '[n1:7:0:9] Caught signal 11 (Segmentation fault: address not mapped)',
        '==== backtrace (tid: 9) ====',
        ' 0  /lib/libucs.so.0(ucs_handle_error+0x2e4) [0x7f01]',
        ' 1  /lib/libucp.so.0(ucp_worker_progress+0x3a) [0x7f02]',
      ],
      says: 'a segfault inside ucp_worker_progress',
    },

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
  examples: [
    ...[
      'remote access error',
      'Failed to register memory 0x7f: Input/output error [5]',
      'Failed to modify QP to RTR, check mtu, gid',
      'Failed to create QP: Cannot allocate memory',
      'RdmaTransport: No available RNIC',
    ].map((message) => glog('rdma_endpoint', message)),
    ...[
      'worker_pool',
      'rdma_transport',
      'rdma_endpoint',
      'rdma_context',
      'tcp_transport',
      'nvlink_transport',
      'ascend_direct_transport',
      'multi_transport',
      'transfer_metadata',
      'transfer_metadata_plugin',
      'transfer_engine',
      'transfer_engine_impl',
      'transfer_engine_py',
      'ucx_backend',
      'ucx_utils',
      'nixl_agent',
    ].map((file) => glog(file, 'the call failed')),
    glog('transfer_engine_py', 'Sync batch data transfer timeout after 30000000000ns', 'I'),
    ...[
      'KV transfer exceeded SLA 500ms',
      'KV transfer failed: SQ full (write): ep=0',
      'KVSender failed to post transfer',
      'Decode instance could be dead, remote mooncake session 10.0.0.9:1 is not alive',
      'Failed to get kvcache from prefill instance, it might be dead',
      'NIXL KVSender Exception',
      'NIXL KVReceiver Exception',
    ].map(sent),
    ...[
      '[Staging] a chunk exceeds the staging ring; failing affected requests. Increase SGLANG_DISAGG_STAGING_POOL_SIZE_MB or reduce chunked_prefill_size.',
      'Metadata unexpectedly not ready after readiness gate: request aa01',
      'ib_md.c:1  UCX  ERROR ibv_reg_mr failed',
      'UCX ERROR no active messages transport',
      'NIXL transfer encountered ERR room=1',
      'Transfer thread failed because of 1.',
      'Failed to send kv chunk of 1 to 10.0.0.9:1',
      'Failed to transfer data from 1 to 2',
      'KVTransferError(bootstrap_room=1): cut',
    ].map((line) => at(0, line, 'TP0')),
    ...['Decode instance could be dead', 'NIXL_ERR_BACKEND'].map((reason) =>
      router(0, `Prefill server returned error status status=500 body=${reason}`),
    ),
    ...['mooncake_store/mooncake_store.py:warmup', 'nixl/_api.py:transfer'].map((frame) =>
      crash(0, 'AssertionError', { frames: [`sglang/srt/${frame}`] }),
    ),
  ],
  nearMisses: {
    'a null GID on a NIC that is not used': { log: [nullGid, ready(5), serving(6)] },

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
