# yaml-language-server: $schema=../../schemas/cause.json
id: gpu-oom
title: GPU OOM
explanation: The server needed more GPU memory than was free.
family: fault
source: https://github.com/pytorch/pytorch/blob/main/c10/cuda/CUDACachingAllocator.cpp
harm: fault
lookalikes: [host-oom, kv-cache-exhausted, gpu-hardware]
detector: gpuOomDetector
matches:
  - phrases: [memory capacity is unbalanced]
    advice:
      - use: freeUnbalancedGpus
    restart:
      answer: does-not-help
      reason: each start fails while another process holds those GPUs
    examples:
      fires:
        - name: unbalanced NPUs
          flags: device='npu'
          raises: 'ValueError: The memory capacity is unbalanced.'
          frames: []
          says: ASCEND_RT_VISIBLE_DEVICES
  # The frames say what the memory was wanted for, and that decides the cure.
  - phrases: [out of memory]
    pattern: &onADevice (?i)(?:cuda|hip|npu|xpu|musa|gpu|cublas|cudnn|hsa_|cumem|torch|triton|nccl)|^OutOfMemoryError|EL0004
    # Advice that mentions running out of memory is not evidence of it.
    unless: &onlyMentioned '\b(?:[Ii]f you|may|might|avoid|prevent)\b[^.]{0,60}out of memory|ray\.exceptions|out of resource'
    frames: :(?:create_weights|load_weights|load_model)$|model_loader/
    summary: { use: describeGpuOom }
    advice:
      - use: oomInWeights
        with: the weights do not fit, and --mem-fraction-static cannot change that
    restart: &atEachStart
      answer: does-not-help
      reason: it runs out of memory at the same point of each start
    examples:
      fires:
        - name: weights that do not fit
          raises: 'torch.OutOfMemoryError: HIP out of memory.'
          frames: [sglang/srt/model_loader/loader.py:load_model]
          says: the weights do not fit
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    any: &capturing
      - frames: :_?capture\w*$|:init_\w*graphs?$
      - pattern: Capture .{0,30}graph
    when: inPrefillGraphs
    summary: { use: describeGpuOom }
    advice:
      - use: oomInPrefillGraphs
        with: prefill's graphs need memory outside the static share
    restart: *atEachStart
    examples:
      fires:
        - name: an OOM in prefill's graphs
          flags: cuda_graph_max_bs_prefill=4096
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/runner/prefill_cuda_graph_runner.py:capture]
          says: --cuda-graph-max-bs-prefill 2048 (now 4096)
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    any: *capturing
    summary: { use: describeGpuOom }
    advice:
      - use: oomInDecodeGraphs
        with: graph capture needs memory outside the static share
    restart: *atEachStart
    examples:
      fires:
        - name: an OOM in decode's graphs
          flags: cuda_graph_max_bs_decode=256
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/runner.py:capture]
          says: --cuda-graph-max-bs-decode 128
        - name: an OOM in graph capture
          log: 'Exception: Capture cuda graph failed: CUDA out of memory.'
          says: --cuda-graph-max-bs
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    frames: memory_pool\.py:(?:_{0,2}init|_create_buffers)|:init_memory_pool$
    summary: { use: describeGpuOom }
    advice:
      - use: oomInPools
        with: the pools that it sizes do not fit
    restart: *atEachStart
    examples:
      fires:
        - name: a pool that does not fit
          flags: mem_fraction_static=0.95
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/mem_cache/memory_pool.py:_create_buffers]
          says: 'to 0.9: the pools'
        - name: weights that leave no lower fraction
          flags: mem_fraction_static=0.9
          log: |-
            [2026-06-18 20:00:01] Load weight begin. avail mem=80.00 GB
            [2026-06-18 20:00:02] Load weight end. type=M, avail mem=11.00 GB, mem usage=69.00 GB.
            [2026-06-18 20:00:03 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/mem_cache/memory_pool.py", line 7, in __init__
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
          says: Double --tp-size
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    frames: logprob
    depth: 4
    summary: { use: describeGpuOom }
    advice:
      - use: oomInLogprobs
        with: the log-probabilities of a long prompt take that much
    examples:
      fires:
        - name: log-probabilities
          flags: ''
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/layers/logits_processor.py:process_input_logprobs]
          says: logprob_start_len
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    frames: :get_(?:image|video)_feature$|attention/vision\.py
    summary: { use: describeGpuOom }
    advice:
      - use: oomInVision
        with: the vision encoder works outside the static share
    examples:
      fires:
        - name: a vision encoder
          flags: ''
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/models/qwen3_vl.py:get_image_feature]
          says: smaller images
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    frames: :_?forward_extend$
    summary: { use: describeGpuOom }
    advice:
      - use: oomInPrefill
        with: a prefill batch's activations did not fit
    examples:
      fires:
        - name: an OOM in a DP prefill
          flags: tp_size=8, dp_size=8, enable_dp_attention=True, chunked_prefill_size=2048
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/model_runner.py:forward_extend]
          says: set --chunked-prefill-size 8192 (now 16384)
        - name: an OOM with chunked prefill off
          flags: chunked_prefill_size=-1
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/model_runner.py:forward_extend]
          says: set --chunked-prefill-size 4096
        - name: an OOM with chunks as small as is useful
          flags: mem_fraction_static=0.9, chunked_prefill_size=1024
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.'
          frames: [sglang/srt/model_runner.py:forward_extend]
          says: 'from 0.9 to 0.85: a prefill'
  - phrases: [out of memory]
    pattern: *onADevice
    unless: *onlyMentioned
    frames: :_?forward_decode$
    summary: { use: describeGpuOom }
    advice:
      - use: oomInDecode
        with: a decode batch's activations did not fit
    examples:
      fires:
        - name: an OOM in decode
          log: |-
            [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 200, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
            [2026-06-18 20:00:01 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/model_runner.py", line 7, in forward_decode
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
          says: set --max-running-requests 150
  - phrases: [Cuda failure, CUDA failure]
    pattern: out of memory
    inWarnings: true
    advice: &inAnyPhase
      - use: oomInAnyPhase
        with: that leaves more room outside the KV pool
    examples:
      fires:
        - name: an OOM inside NCCL
          log: |-
            torch.distributed.DistBackendError: NCCL error in: NCCLUtils.cpp:1, unhandled cuda error
            Last error:
            Cuda failure 2 'out of memory'
          says: Cuda failure 2 'out of memory'
        - transport/nvls.cc:1 NCCL WARN CUDA failure 2 'out of memory'
  - phrases:
      - out of memory
      - OutOfMemoryError
      - OUT_OF_MEMORY
      - ErrorOutOfMemory
      - ErrorMemoryAllocation
      - STATUS_ALLOC_FAILED
      - HSA_STATUS_ERROR_OUT_OF_RESOURCES
      - Failed to CUDA calloc
      - EL0004
    pattern: *onADevice
    unless: *onlyMentioned
    summary: { use: describeGpuOom }
    advice: *inAnyPhase
    examples:
      fires:
        - name: a large allocation
          flags: mem_fraction_static=0.9
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 8.00 GiB. GPU 0 has a total capacity of 80.00 GiB of which 1.00 GiB is free. Including non-PyTorch memory, this process has 78.00 GiB memory in use.'
          frames: []
          says: from 0.9 to 0.8
        - name: a GPU that another process fills
          flags: ''
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 80.00 GiB of which 1.00 GiB is free. Including non-PyTorch memory, this process has 30.00 GiB memory in use.'
          frames: []
          says: something else holds 53 GB
        - name: fragmentation
          flags: ''
          raises: 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 80.00 GiB of which 1.00 GiB is free. Including non-PyTorch memory, this process has 78.00 GiB memory in use. 9.00 GiB is reserved by PyTorch but unallocated.'
          frames: []
          says: PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
        - name: an OOM under a header that has the word "ignore" in it
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Error in request with ignore_eos: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
          says: 2.00 GiB wanted
        - name: an OOM below a path that has "eval" in it
          serving: true
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/retrieval/serve.py", line 7, in main
                step()
              File "/venv/site-packages/torch/nn/functional.py", line 7, in linear
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
          says: 2.00 GiB wanted
        - name: an OOM that another error was raised from
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
            The above exception was the direct cause of the following exception:
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run
                step()
            RuntimeError: the batch failed
          says: 2.00 GiB wanted
        - name: a CUDA OOM and the fallout on other ranks
          flags: mem_fraction_static=0.9
          serving: true
          log: |-
            [2026-06-18 20:00:22 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.1]:1
            [2026-06-18 20:00:22 TP1] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has
            [2026-06-18 20:00:23] Received sigquit from a child process. It usually means the child failed.
            Killed
          says: Lower --mem-fraction-static from 0.9 to 0.85
        - name: an OOM worded as a CUDA error
          log: 'RuntimeError: CUDA error: out of memory'
          says: 'RuntimeError: CUDA error: out of memory'
        - name: cuBLAS
          log: 'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`'
          says: 'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling'
        - name: Triton
          log: 'RuntimeError: Triton Error [CUDA]: out of memory'
          says: 'RuntimeError: Triton Error [CUDA]: out of memory'
        - name: a native abort on an NPU
          log: |-
            terminate called after throwing an instance of 'c10::Error'
              what():  NPU out of memory. Tried to allocate 1.00 GiB (NPU 3;
            Fatal Python error: Aborted
          says: 'NPU out of memory: 1.00 GiB wanted on NPU 3'
        - 'torch.OutOfMemoryError: Allocation on device'
        - 'RuntimeError: CUDA driver error: CUDA_ERROR_OUT_OF_MEMORY'
        - 'RuntimeError: HIP error: hipErrorOutOfMemory'
        - 'RuntimeError: cudaErrorMemoryAllocation'
        - 'RuntimeError: HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate the necessary resources.'
        - log: |-
            RuntimeError: NCCL error: unhandled cuda error
            Failed to CUDA calloc 10485760 bytes
        - 'RuntimeError: EL0004: Failed to allocate memory.'
examples:
  silent:
    - name: a sudo audit line
      serving: true
      log: "admin : TTY=pts/0 ; USER=root ; COMMAND=/usr/bin/grep 'CUDA out of memory' x"
    - name: a test's OOM
      serving: true
      log: |-
        Traceback (most recent call last):
          File "/venv/site-packages/unittest/case.py", line 7, in run
            step()
          File "/venv/site-packages/torch/nn/functional.py", line 7, in linear
            step()
        torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
    - name: an echoed shell command
      log: + echo retry on CUDA out of memory
    - name: the old wording of a retraction
      line: 'Decode out of memory happened. #retracted_reqs: 1'
    - name: the source line of a frame
      log: |-
        Traceback (most recent call last):
          File "/x/sglang/a.py", line 1, in f
            check(x, "CUDA out of memory")
        TypeError: bad x
      is: unhandled-exception
    - name: a prompt that quotes one
      serving: true
      line: "Receive: obj=GenerateReqInput(text='why torch.OutOfMemoryError: CUDA out of memory?')"
page:
  title: An accelerator ran out of memory
  about: An allocation on a CUDA, HIP or NPU device failed.
  recognised: "The allocator's own error from PyTorch, cuBLAS, Triton, NCCL or Ascend, including `CUDA error: out of memory`, or the start-up check for unbalanced GPU memory. Advice inside another error is not evidence."
  mistakenFor: |-
    - `kv-cache-exhausted`, whose messages also say "out of memory".
    - `host-oom`, because `Killed` or `status=9/KILL` follows. That is SGLang ending its own process tree.
  todo: |-
    The frames say what the memory was for. Unless the weights did not fit, lower `--mem-fraction-static` by 0.05, or by the size of the failed allocation if that is more. It is never lowered to where the weights would leave no KV pool. Then:

    - In prefill: halve `--chunked-prefill-size`. With DP attention the value to pass is the printed one times `--dp-size`.
    - In decode: lower `--max-running-requests` by a quarter.
    - In graph capture: halve `--cuda-graph-max-bs`. From v0.5.14 that is `--cuda-graph-max-bs-decode` or `--cuda-graph-max-bs-prefill`.
    - In log-probabilities: have callers set `logprob_start_len`. In a vision encoder: send fewer or smaller images.
    - While loading weights: the fraction cannot help. Double `--tp-size` or use a quantised checkpoint.
    - If something else holds over a quarter of the GPU, stop that first.
    - If PyTorch holds over 5% of the GPU unused, or more was free than was asked for, try `PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True`. This is not advised in PD mode or with `--enable-memory-saver`.

    A restart brings back a server that failed under load. One that failed while starting fails again.
