import { defineRule } from './shared/define.js';
import { raisedIn } from './shared/exceptions.js';

export const cudaFault = defineRule({
  id: 'cuda-fault',
  title: 'GPU kernel fault',
  kind: 'cause',
  family: 'fault',
  source: 'PyTorch: c10/cuda/CUDAException.cpp',
  matchers: [
    { phrases: ['Memory access fault by GPU', 'HSA_STATUS_ERROR', 'HW Exception by GPU'], harm: 'fatal' },
    {
      phrases: [
        ...[
          'illegal memory access',
          'illegal instruction was',
          'device-side assert triggered',
          'unspecified launch failure',
          'misaligned address',
          'launch timed out',
        ],
        ...[
          'CUDA_ERROR_ILLEGAL',
          'CUDA_ERROR_LAUNCH',
          'cudaErrorIllegal',
          'cudaErrorLaunch',
          'hipErrorIllegal',
          'hipErrorLaunch',
          'CUDA Exception: Warp',
        ],
        ...[
          'aicore exception',
          'aivector error',
          'aivec error',
          'aicore error',
          'AI Core Error',
          'vector core exception',
          'MTE instruction is out of range',
        ],
      ],
      harm: 'fault',
    },
    {
      phrases: ['CUDA warning: '],
      pattern: /illegal|launch failure|device-side assert/,
      inWarnings: true,
      strength: 'generic',
      harm: 'fault',
    },
    {
      phrases: ['Assertion `'],
      pattern: /block: ?\[\d+,\d+,\d+\]/,
      harm: 'fault',
      summary: ({ text }) => `a GPU kernel asserts: ${text.slice(text.indexOf('Assertion `') + 10)}`,
    },
    {
      phrases: [
        'CUDA error',
        'CUDA Error',
        'Cuda error',
        'HIP error',
        'MUSA error',
        'Triton Error [',
        'CUBLAS_STATUS_',
        'CUDNN_STATUS_',
        'HIPBLAS_STATUS_',
        'AcceleratorError',
        'CUDA driver error',
        'CUDA runtime error',
        'ACL stream synchronize failed',
        'NPU function error',
        'NPU error',
        'call aclnn',
        'ACL api failed',
        'The Inner error is reported as above',
        'CUDA unknown error',
      ],
      when: ({ event, text }) =>
        event.kind === 'exception' ||
        /^\s*(?:what\(\)|Failed: |CUDA [Ee]rror|HIP error)|terminated with exception/.test(text),
      strength: 'placed',
      harm: 'fault',
    },
    // These Xids report a fault in the program, not in the GPU.
    {
      on: ['kernel'],
      phrases: ['NVRM: Xid'],
      pattern: /\): (?:13|31|43),(?!.{0,40}name=(?!sgl|python|<unknown))/,
      harm: 'fault',
    },
  ],
  lookalikes: ['gpu-oom', 'host-oom', 'gpu-hardware'],
  advise({ root }) {
    const place = root.sighting && raisedIn(root.sighting);
    return [
      {
        text: `Restart the server: the GPU context is lost. Faults are reported late, so ${place ?? 'the stack'} may not be where it happened. To find the kernel, replay with CUDA_LAUNCH_BLOCKING=1 (AMD_SERIALIZE_KERNEL=3, ASCEND_LAUNCH_BLOCKING=1) and --disable-cuda-graph.`,
        verify: 'The replay fails in one named kernel.',
      },
      {
        text: 'Work around it with another --attention-backend, without speculative decoding, or with a newer SGLang. If it keeps to one GPU, suspect the hardware.',
        verify: 'The same requests run clean.',
      },
    ];
  },
});
