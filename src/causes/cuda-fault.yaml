# yaml-language-server: $schema=../../schemas/cause.json
id: cuda-fault
title: GPU kernel fault
explanation: A computation on the GPU failed, which the process that ran it cannot survive.
family: fault
source: https://github.com/pytorch/pytorch/blob/main/c10/cuda/CUDAException.cpp
harm: fault
verify: The same requests run clean.
lookalikes: [gpu-oom, host-oom, gpu-hardware]
detector: cudaFaultDetector
matches:
  - phrases: [Memory access fault by GPU, HSA_STATUS_ERROR, HW Exception by GPU]
    harm: crash
    advice:
      - use: findTheKernel
    examples:
      fires:
        - name: a fault on ROCm with no suspect
          flags: attention_backend='aiter'
          serving: true
          log: Memory access fault by GPU node-4 on address 0x7f00.
          says: --disable-cuda-graph and AMD_SERIALIZE_KERNEL=3.
        - name: a fault on ROCm, and the timeouts ten minutes later
          serving: true
          log: |-
            Memory access fault by GPU node-4 on address 0x7f00.
            [2026-06-18 20:05:30 TP0] Watchdog timeout (self.watchdog_timeout=300)
            [rank0]:[E618 20:10:20.1 ProcessGroupNCCL.cpp:1] Watchdog caught collective operation timeout: WorkNCCL()
          says: Memory access fault by GPU node-4 on address 0x7f00.
        - ':0:rocdevice.cpp:1: Callback: Queue 0x7f aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception.'
        - 'HW Exception by GPU node-2 (Agent handle: 0x55) reason :GPU Hang'
  - phrases:
      - illegal memory access
      - illegal instruction was
      - device-side assert triggered
      - unspecified launch failure
      - misaligned address
      - launch timed out
      - CUDA_ERROR_ILLEGAL
      - CUDA_ERROR_LAUNCH
      - cudaErrorIllegal
      - cudaErrorLaunch
      - hipErrorIllegal
      - hipErrorLaunch
      - 'CUDA Exception: Warp'
      - aicore exception
      - aivector error
      - aivec error
      - aicore error
      - AI Core Error
      - vector core exception
      - MTE instruction is out of range
    advice:
      - use: findTheKernel
    examples:
      fires:
        - name: a fault in a kernel that names its source
          flags: speculative_algorithm='EAGLE'
          serving: true
          log: 'CUDA error (/src/flash-attention/launch.h:1): an illegal memory access was encountered'
          says: Set --attention-backend triton
        - name: a fault that only the flags give a suspect for
          flags: speculative_algorithm='EAGLE'
          serving: true
          raises: 'RuntimeError: CUDA error: an illegal memory access was encountered'
          says: Remove --speculative-algorithm
        - name: an illegal access that NCCL only carries
          log: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group watchdog thread terminated with exception: CUDA error: an illegal memory access was encountered'
          says: '[rank1]:[E618 20:00:00.1 ProcessGroupNCCL.cpp:1] Process group'
        - 'CUDA Exception: Warp Illegal Address'
        - raises: 'RuntimeError: CUDA error: an illegal instruction was encountered'
        - raises: 'RuntimeError: CUDA error: device-side assert triggered'
        - raises: 'RuntimeError: CUDA error: unspecified launch failure'
        - raises: 'RuntimeError: CUDA error: misaligned address'
        - raises: 'RuntimeError: CUDA error: the launch timed out and was terminated'
        - raises: 'RuntimeError: CUDA driver error: 700 (CUDA_ERROR_ILLEGAL_ADDRESS)'
        - raises: 'RuntimeError: CUDA driver error: 719 (CUDA_ERROR_LAUNCH_FAILED)'
        - raises: 'RuntimeError: cudaErrorIllegalAddress'
        - raises: 'RuntimeError: cudaErrorLaunchFailure'
        - raises: 'RuntimeError: hipErrorIllegalAddress'
        - raises: 'RuntimeError: hipErrorLaunchFailure'
        - raises: 'RuntimeError: rtStreamSynchronize failed, reason=[aicore exception]'
        - raises: 'RuntimeError: there is an aivector error exception'
        - raises: 'RuntimeError: there is an exception of aivec error'
        - raises: 'RuntimeError: there is an exception of aicore error'
        - raises: 'RuntimeError: AI Core Error'
        - raises: 'RuntimeError: rtStreamSynchronize failed, reason=[vector core exception]'
        - raises: 'RuntimeError: The DDR address of the MTE instruction is out of range'
  - phrases: ['CUDA warning: ']
    pattern: illegal|launch failure|device-side assert
    strength: generic
    inWarnings: true
    advice:
      - use: findTheKernel
    examples:
      fires:
        - '[rank0]:[W618 20:00:00.1 CUDAGuardImpl.h:1] Warning: CUDA warning: unspecified launch failure (function destroyEvent)'
  - phrases: [Assertion `probability tensor contains]
    summary: "a GPU kernel asserts: the sampler's probabilities are NaN"
    advice:
      - use: nanAssertionCures
    examples:
      fires:
        - name: NaN in the sampler
          flags: dtype='float16'
          serving: true
          log: '/src/Indexing.cu:1: kernel: block: [4,0,0], thread: [1,0,0] Assertion `probability tensor contains either `inf`, `nan` or element < 0` failed.'
          says: Set --dtype bfloat16
  - phrases: [Assertion `srcIndex < srcSelectDimSize]
    pattern: &deviceAssertion 'block: ?\[\d+,\d+,\d+\]'
    summary: 'a GPU kernel asserts: srcIndex < srcSelectDimSize, a look-up outside its table'
    advice:
      - "Check that the tokenizer is the model's own (--tokenizer-path) and that callers send no input_ids beyond its vocabulary: this is usually a token id that the embedding table lacks."
      - use: findTheKernel
    examples:
      fires:
        - name: a token outside the vocabulary
          log: '/src/Indexing.cu:1: kernel: block: [4,0,0], thread: [1,0,0] Assertion `srcIndex < srcSelectDimSize` failed.'
          says: --tokenizer-path
  - phrases: [Assertion `]
    pattern: *deviceAssertion
    summary: { use: describeDeviceAssertion }
    advice:
      - use: findTheKernel
    examples:
      fires:
        - '/src/Indexing.cu:1: kernel: block: [4,0,0], thread: [1,0,0] Assertion `index out of bounds` failed.'
  - phrases: [peer access is not supported]
    # Many a harmless line mentions a CUDA error, so it must be an exception of any type, or a native abort.
    any: &raised
      - type: ^
      - pattern: '^\s*(?:what\(\)|Failed: |CUDA [Ee]rror|HIP error)|terminated with exception'
    advice:
      - use: avoidPeerAccess
    restart:
      answer: does-not-help
      reason: it fails the same way at each start; change the flags first
    examples:
      fires:
        - name: GPUs without peer access
          raises: 'RuntimeError: CUDA error: peer access is not supported between these two devices'
          says: Add --enable-p2p-check
  - phrases: [when stream is capturing, previous error during capture]
    any: *raised
    strength: byFrames
    advice:
      - use: bypassUncapturable
      - text: 'Upgrade SGLang, or add {set} and accept slower decoding: a call cannot be captured in a graph.'
        set: { --disable-cuda-graph: '' }
        else: 'Upgrade SGLang: a call cannot be captured in a graph.'
    examples:
      fires:
        - name: a call that cannot be captured
          raises: 'RuntimeError: CUDA error: operation not permitted when stream is capturing'
          frames: [sglang/srt/model_executor/piecewise_cuda_graph_runner.py:capture]
          says: a call in the prefill graph cannot be captured
        - raises: 'RuntimeError: CUDA error: operation failed due to a previous error during capture'
  - phrases: [busy or unavailable]
    any: *raised
    strength: byFrames
    advice:
      - use: freeBusyGpu
    examples:
      fires:
        - name: a GPU in exclusive mode
          raises: 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
          says: Exclusive_Process
        - name: a GPU that is unavailable after work
          serving: true
          raises: 'RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
          says: CUDA_LAUNCH_BLOCKING=1
  - phrases:
      - CUDA error
      - CUDA Error
      - Cuda error
      - HIP error
      - MUSA error
      - Triton Error [
      - CUBLAS_STATUS_
      - CUDNN_STATUS_
      - HIPBLAS_STATUS_
      - AcceleratorError
      - CUDA driver error
      - CUDA runtime error
      - CUDA unknown error
      - ACL stream synchronize failed
      - NPU function error
      - NPU error
      - call aclnn
      - ACL api failed
      - The Inner error is reported as above
    # With these codes CANN refuses an operator's arguments or cannot find its kernel, so none ran.
    pattern: ^(?!.*error code is [15]61\d{3})
    any: *raised
    strength: byFrames
    advice:
      - use: cureThatFaultNames
      - use: findTheKernel
    examples:
      fires:
        - name: a fault on Ascend
          log: 'RuntimeError: ACL stream synchronize failed, error code:507011'
          says: 'RuntimeError: ACL stream synchronize failed, error code:507011'
        - name: cuBLAS
          log: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling cublasGemmEx'
          says: 'RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling'
        - raises: 'RuntimeError: CUDA Error: invalid argument'
        - raises: "RuntimeError: Failed: Cuda error custom_all_reduce.cuh:1 'invalid argument'"
        - raises: 'RuntimeError: HIP error: invalid argument'
        - raises: 'RuntimeError: MUSA error: invalid argument'
        - raises: 'RuntimeError: Triton Error [CUDA]: invalid argument'
        - raises: 'RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED'
        - raises: 'RuntimeError: HIPBLAS_STATUS_INTERNAL_ERROR when calling hipblasLtMatmul'
        - raises: 'RuntimeError: CUDA driver error: invalid argument'
        - raises: 'RuntimeError: CUDA runtime error (csrc/jit/handle.hpp:1): 1'
        - raises: 'RuntimeError: CUDA unknown error'
        - raises: 'RuntimeError: NPU function error: call aclnnAdd failed, error code is 507000'
        - raises: 'RuntimeError: NPU error, error code is 507015'
        - raises: 'RuntimeError: ACL api failed'
        - raises: 'RuntimeError: The Inner error is reported as above'
        - raises: 'torch.AcceleratorError: CUDA error: invalid argument'
  # These Xids report a fault in the program, not in the GPU.
  - on: [kernel]
    phrases: ['NVRM: Xid']
    pattern: '\): (?:13|31|43),(?!.{0,40}name=(?!sgl|python|<unknown))'
    advice:
      - use: findTheKernel
    examples:
      fires:
        - name: an Xid that names no program
          log: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault'
          says: 'NVRM: Xid (PCI:0000:18:00): 31, pid=7, Ch 00000008, MMU Fault'
  # A kernel that never ends gives these, and so can a failing GPU.
  - on: [kernel]
    phrases: ['NVRM: Xid']
    pattern: '\): (?:8|109),(?!.{0,40}name=(?!sgl|python|<unknown))'
    probable: true
    summary:
      text: 'the GPU stops answering: {text}'
    advice:
      - use: findTheKernel
    examples:
      fires:
        - name: a GPU that stops answering, and the watchdog
          serving: true
          log: |-
            Jun 18 20:00:21 gpu01 kernel: NVRM: Xid (PCI:0000:41:00): 8, pid=7, name=python3, channel 0x4
            [2026-06-18 20:05:20 TP0] Watchdog timeout (self.watchdog_timeout=300)
          says: the GPU stops answering
examples:
  silent:
    - name: an Ascend operator that refuses its arguments
      raises: 'RuntimeError: NPU function error: call aclnnCat failed, error code is 161002'
      is: unhandled-exception
    - name: a fallback at start-up
      line: 'Setup Custom allreduce failed with CUDA error: invalid argument. To silence this warning, specify --disable-custom-all-reduce explicitly.'
    - name: kernels built for another GPU
      log: 'RuntimeError: CUDA error: no kernel image is available for execution on the device'
      is: missing-dependency
page:
  title: A kernel faulted on the accelerator
  about: An illegal memory access, a device-side assertion or a failed launch on CUDA, ROCm or Ascend. The process cannot use the device afterwards.
  recognised: "The runtime's error, in a traceback, in NCCL's watchdog or as a native line with no stamp, which takes the time of its neighbours. Xid 13, 31 and 43 for an SGLang process count too. Xid 8 and 109 say that the GPU stopped answering, and are marked probable. CANN's codes 161xxx and 561xxx do not count: no kernel ran."
  mistakenFor: |-
    - `nccl-failure` and `scheduler-hang`: the other ranks wait, and their watchdogs speak up to ten minutes later.
    - A bug at the place in the traceback. Faults are reported late.
  todo: |-
    The process must be restarted. To keep the fault from returning, the advice turns off one thing at a time, in this order:

    1. The library whose source file the error names.
    2. With under 2 GB free after start-up, a lower `--mem-fraction-static`. A lack of memory can show as this fault.
    3. The innermost optional feature on the stack, or else one that the flags show to be on, such as speculative decoding.
    4. A replay without graphs and with blocking launches, which stops in the kernel at fault: `CUDA_LAUNCH_BLOCKING=1`, `AMD_SERIALIZE_KERNEL=3` or `ASCEND_LAUNCH_BLOCKING=1`.

    Some errors have a cure of their own:

    - `peer access is not supported`: `--enable-p2p-check`.
    - `probability tensor contains`: the model's output is NaN. See `nan-logits`.
    - `srcIndex < srcSelectDimSize`: check the tokenizer, and the token ids that callers send.
    - `busy or unavailable` before any work: another process holds a GPU in exclusive mode.
    - `when stream is capturing`: turn off the feature or the graph on the stack.
