import { at, crash, launch, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const warn = (reason: string) => `n1:7:7 [0] NCCL WARN ${reason}`;
const failed = (reason: string) => crash(1, `RuntimeError: NCCL error: ${reason}`);
const timeout =
  '[rank2]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()';
const joining = at(0, 'Init torch distributed begin.', 'TP0');

export default {
  fires: {
    'a timeout at start-up': { log: [launch(0), timeout], says: 'Set --dist-timeout 3600' },
    'Gloo on one node': {
      log: [launch(0, 'nnodes=1'), crash(1, 'RuntimeError: Gloo connectFullMesh failed')],
      says: 'GLOO_SOCKET_IFNAME=lo and NCCL_SOCKET_IFNAME=lo',
    },
    'Gloo on Ascend': {
      log: [
        launch(0, "device='npu', nnodes=2"),
        crash(1, 'RuntimeError: [gloo/transport/tcp/pair.cc:1] connect [127.0.1.1]:9: Connection refused'),
      ],
      says: 'HCCL_SOCKET_IFNAME to the interface',
    },
    'a system error on one node': { log: failed('unhandled system error'), says: '--shm-size 32g' },
    'a system error on two': {
      log: [launch(0, 'nnodes=2'), failed('unhandled system error')],
      says: 'On every node, set GLOO_SOCKET_IFNAME',
    },
    'a reason under "Last error"': {
      log: [
        crash(0, 'torch.distributed.DistBackendError: NCCL error in: a.cpp:1, unhandled system error'),
        'Last error:',
        'Call to ibv_reg_mr failed with error Cannot allocate memory',
      ],
      says: 'memlock=-1',
    },
    'NVLink SHARP that a flag forces on': {
      log: [
        launch(0, 'enable_symm_mem=True'),
        warn('Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152'),
        failed('unhandled cuda error'),
      ],
      says: 'Remove --enable-symm-mem, and set NCCL_NVLS_ENABLE=0',
    },
    'RDMA that loses packets': {
      log: warn('NET/IB: Got completion from peer 10.0.0.4<1> with status=12'),
      says: 'NCCL_IB_GID_INDEX',
    },
    'a CUDA error in NCCL while serving': {
      log: [serving(-20), failed('unhandled cuda error')],
      says: 'Lower --mem-fraction-static',
    },
    'a CUDA error in NCCL before any weight is loaded': {
      log: [launch(0), failed('unhandled cuda error')],
      says: 'NCCL_P2P_DISABLE=1',
    },
    'ranks out of step': {
      log: [
        launch(0, 'enable_hierarchical_cache=True'),
        '  what():  [enforce fail at gloo/transport/tcp/pair.cc:1] op.preamble.length <= op.nbytes. 8 vs 4',
      ],
      says: 'Remove --enable-hierarchical-cache',
    },
    "DeepEP's timeout, and the launch failure that it ends in": {
      log: [
        serving(0),
        'DeepEP timeout check failed: rank = 1, thread = 0, value = 1024)',
        crash(20, 'RuntimeError: CUDA error: unspecified launch failure'),
      ],
      says: 'sglang.compile_deep_gemm',
    },
    "HCCL's buffer": {
      log: [
        launch(0, "device='npu'"),
        crash(1, 'RuntimeError: call aclnnMoeDistributeDispatchV2 failed, error code is 561002'),
        'EZ9999: HCCL_BUFFSIZE is too SMALL, maxBs = 64, NEEDED_HCCL_BUFFSIZE(maxBs * h * 2) = 900MB, HCCL_BUFFSIZE=200MB.',
      ],
      says: 'Set HCCL_BUFFSIZE=901',
    },
    'a segfault while the communicator is made': {
      log: [
        joining,
        'Fatal Python error: Segmentation fault',
        '',
        'Current thread 0x7f (most recent call first):',
        '  File "/sglang/srt/pynccl_wrapper.py", line 4 in ncclCommInitRank',
      ],
      says: 'a segfault inside ncclCommInitRank',
    },
    'a cut traceback after a long wait to join': {
      log: [joining, crash(600, '')],
      says: 'after waiting 10m 00s for the others',
    },
    'a traceback cut inside the rendezvous': {
      log: crash(0, '', { frames: ['torch/distributed/distributed_c10d.py:init_process_group'] }),
      says: 'cut short inside init_process_group',
    },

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
  examples: [
    ...[
      'transport/nvls.cc:1 NCCL WARN Cuda failure 1',
      'NET/IB : Got completion with error 12, opcode 0',
      'Call to ibv_modify_qp failed with error Invalid argument',
      'Call to ibv_create_cq failed',
      'socketStartConnect: Connect to 10.0.0.4<1> failed',
      'socketPollConnect: Connect to 10.0.0.4<1> returned 113',
      'Bootstrap : no socket interface found',
    ].map(warn),
    'Out of static heap memory! Requested: 9 bytes. Hint: Increase via MORI_SHMEM_HEAP_SIZE',
    'EI0006: Getting socket times out.',
    'EJ0001: Failed to initialize the HCCP process.',
    'EJ0003: Failed to bind the IP port.',
    ...[
      'NCCL error: remote process exited or there was a network error',
      'nvshmem_init failed',
      'nvshmem setup connections failed',
      'NVSHMEM error 7',
      'Assertion failed: ibgda_get_state()->num_rc_per_pe >= num_local_experts',
      'Timed out waiting 1800000ms for recv operation to complete',
      'Timed out waiting 1800000ms for send operation to complete',
      "ProcessGroupNCCL's watchdog got stuck for 480 seconds",
      '[gloo/transport/tcp/pair.cc:1] Read error [10.0.0.4]:9: Connection timed out',
      'The client socket has timed out after 600s',
      'Socket Timeout',
      'Failed to receive worker ports from node 0 within timeout',
      'ncclSystemError: System call failed',
      'ncclUnhandledCudaError: Call to CUDA function failed',
      'NCCL error: internal error',
      'NCCL Error 3: internal error',
      'RCCL error: internal error',
      'HCCL error in: a.cpp:1',
      'HCCL function error: HcclAllReduce, error code is 4',
      'NCCL communicator was aborted on rank 1',
      'ncclInternalError: Internal check failed',
      'ncclRemoteError: A call failed',
      'ncclInvalidUsage: This usually reflects invalid usage',
    ].map((error) => crash(0, `RuntimeError: ${error}`)),
    crash(0, 'torch.distributed.DistNetworkError: connect failed'),
    crash(0, 'torch.distributed.DistBackendError: failed'),
    crash(0, 'RuntimeError: Cannot resolve node0', { frames: ['torch/distributed/rendezvous.py:create'] }),
  ],
  nearMisses: {
    'a cut traceback just after joining began': { log: [joining, crash(2, '')], is: 'unknown' },
    'a cut traceback long after the ranks have joined': {
      log: [joining, at(5, 'Load weight begin. avail mem=9.00 GB', 'TP0'), crash(600, '')],
      is: 'unknown',
    },
    'an abort, whose reason is not where it struck': {
      log: [
        joining,
        'Fatal Python error: Aborted',
        'Current thread 0x7f (most recent call first):',
        '  File "/sglang/srt/pynccl_wrapper.py", line 4 in ncclCommInitRank',
      ],
      is: 'unknown',
    },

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
