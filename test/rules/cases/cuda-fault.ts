import { at, crash, launch, ready, serving } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const started = (settings: string) => [launch(0, settings), ready(1), serving(2)];
const illegal = 'RuntimeError: CUDA error: an illegal memory access was encountered';
const assertion = (test: string) =>
  `/src/Indexing.cu:1: kernel: block: [4,0,0], thread: [1,0,0] Assertion \`${test}\` failed.`;

export default {
  fires: {
    'a fault in a kernel that names its source': {
      log: [
        started("speculative_algorithm='EAGLE'"),
        'CUDA error (/src/flash-attention/launch.h:1): an illegal memory access was encountered',
      ],
      says: 'Set --attention-backend triton',
    },
    'a fault that only the flags give a suspect for': {
      log: [started("speculative_algorithm='EAGLE'"), crash(22, illegal)],
      says: 'Remove --speculative-algorithm',
    },
    'a fault with next to no memory free': {
      log: [
        launch(0, 'mem_fraction_static=0.92'),
        at(1, 'max_total_num_tokens=9, max_prefill_tokens=9, available_gpu_mem=0.80 GB', 'TP0'),
        ready(1),
        serving(2),
        crash(22, illegal),
      ],
      says: 'Set --mem-fraction-static 0.87 (now 0.92): only 0.8 GB',
    },
    'a fault on ROCm with no suspect': {
      log: [started("attention_backend='aiter'"), 'Memory access fault by GPU node-4 on address 0x7f00.'],
      says: '--disable-cuda-graph and AMD_SERIALIZE_KERNEL=3.',
    },
    'NaN in the sampler': {
      log: [started("dtype='float16'"), assertion('probability tensor contains either `inf`, `nan` or element < 0')],
      says: 'Set --dtype bfloat16',
    },
    'a token outside the vocabulary': { log: assertion('srcIndex < srcSelectDimSize'), says: '--tokenizer-path' },
    'GPUs without peer access': {
      log: crash(0, 'RuntimeError: CUDA error: peer access is not supported between these two devices'),
      says: 'Add --enable-p2p-check',
    },
    'a call that cannot be captured': {
      log: crash(0, 'RuntimeError: CUDA error: operation not permitted when stream is capturing', {
        frames: ['sglang/srt/model_executor/piecewise_cuda_graph_runner.py:capture'],
      }),
      says: 'a call in the prefill graph cannot be captured',
    },
    'a GPU in exclusive mode': {
      log: crash(0, 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'),
      says: 'Exclusive_Process',
    },
    'a GPU that is unavailable after work': {
      log: [serving(0), crash(20, 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable')],
      says: 'CUDA_LAUNCH_BLOCKING=1',
    },
    'a GPU that stops answering, and the watchdog': {
      log: [
        serving(0),
        'Jun 18 20:00:21 gpu01 kernel: NVRM: Xid (PCI:0000:41:00): 8, pid=7, name=python3, channel 0x4',
        at(320, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0'),
      ],
      says: 'the GPU stops answering',
    },

    'an Xid that names no program': {
      log: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault',
      says: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault',
    },
    'an illegal access that NCCL only carries': {
      log: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group watchdog thread terminated with exception: CUDA error: an illegal memory access was encountered',
      says: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group',
    },
    'a fault on ROCm, and the timeouts ten minutes later': {
      log: [
        serving(0),
        'Memory access fault by GPU node-4 on address 0x7f00.',
        at(330, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0'),
        '[rank0]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()',
      ],
      says: 'Memory access fault by GPU node-4 on address 0x7f00.',
    },
    'a fault on Ascend': {
      log: 'RuntimeError: ACL stream synchronize failed, error code:507011',
      says: 'RuntimeError: ACL stream synchronize failed, error code:507011',
    },
    cuBLAS: {
      log: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling cublasGemmEx',
      says: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling',
    },
  },
  examples: [
    ':0:rocdevice.cpp:1: Callback: Queue 0x7f aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception.',
    'HW Exception by GPU node-2 (Agent handle: 0x55) reason :GPU Hang',
    '[rank0]:[W618 20:00:00.1 CUDAGuardImpl.h:1] Warning: CUDA warning: unspecified launch failure (function destroyEvent)',
    'CUDA Exception: Warp Illegal Address',
    assertion('index out of bounds'),
    ...[
      'CUDA error: an illegal instruction was encountered',
      'CUDA error: device-side assert triggered',
      'CUDA error: unspecified launch failure',
      'CUDA error: misaligned address',
      'CUDA error: the launch timed out and was terminated',
      'CUDA driver error: 700 (CUDA_ERROR_ILLEGAL_ADDRESS)',
      'CUDA driver error: 719 (CUDA_ERROR_LAUNCH_FAILED)',
      'cudaErrorIllegalAddress',
      'cudaErrorLaunchFailure',
      'hipErrorIllegalAddress',
      'hipErrorLaunchFailure',
      'rtStreamSynchronize failed, reason=[aicore exception]',
      'there is an aivector error exception',
      'there is an exception of aivec error',
      'there is an exception of aicore error',
      'AI Core Error',
      'rtStreamSynchronize failed, reason=[vector core exception]',
      'The DDR address of the MTE instruction is out of range',
      'CUDA error: operation failed due to a previous error during capture',
      'CUDA Error: invalid argument',
      "Failed: Cuda error custom_all_reduce.cuh:1 'invalid argument'",
      'HIP error: invalid argument',
      'MUSA error: invalid argument',
      'Triton Error [CUDA]: invalid argument',
      'cuDNN error: CUDNN_STATUS_EXECUTION_FAILED',
      'HIPBLAS_STATUS_INTERNAL_ERROR when calling hipblasLtMatmul',
      'CUDA driver error: invalid argument',
      'CUDA runtime error (csrc/jit/handle.hpp:1): 1',
      'CUDA unknown error',
      'NPU function error: call aclnnAdd failed, error code is 507000',
      'NPU error, error code is 507015',
      'ACL api failed',
      'The Inner error is reported as above',
    ].map((error) => crash(0, `RuntimeError: ${error}`)),
    crash(0, 'torch.AcceleratorError: CUDA error: invalid argument'),
  ],
  nearMisses: {
    'an Ascend operator that refuses its arguments': {
      log: crash(0, 'RuntimeError: NPU function error: call aclnnCat failed, error code is 161002'),
      is: 'unhandled-exception',
    },

    'a fallback at start-up': {
      log: at(
        0,
        'Setup Custom allreduce failed with CUDA error: invalid argument. To silence this warning, specify --disable-custom-all-reduce explicitly.',
        'TP0',
      ),
    },
    'kernels built for another GPU': {
      log: 'RuntimeError: CUDA error: no kernel image is available for execution on the device',
      is: 'missing-dependency',
    },
  },
} satisfies RuleCases;
