# yaml-language-server: $schema=../../schemas/cause.json
id: invalid-config
title: Invalid configuration
explanation: The server was started with settings that do not work with this model, hardware or release.
family: fault
source: python/sglang/srt/server_args.py
harm: fault
on: [exception]
verify: The server reaches "ready to roll".
lookalikes: [gpu-oom, host-oom]
restartFails: true
links:
  # The other PD side lets go of a request that this side refused.
  - { effects: [client-abort, transfer-failed, http-errors], scope: peers, within: 20, perRequest: true }
matches:
  # What the argument parser refuses.
  - on: [exception, other]
    phrases: [': error: unrecognized arguments']
    pattern: &ourParser '(?:launch_server|launch_router|sglang|__main__)[\w. ]{0,20}: error: '
    harm: crash
    advice:
      - use: replaceUnknownFlags
    examples:
      fires:
        - name: a flag that is nearly right
          log: 'sglang serve: error: unrecognized arguments: --max-queue-size 32'
          says: Replace --max-queue-size with --max-queued-requests
        - name: vLLM's flag
          log: 'sglang serve: error: unrecognized arguments: --max-model-len 4096'
          says: with --context-length
        - name: a flag that was dropped
          log: 'sglang serve: error: unrecognized arguments: --enable-deepep-moe'
          says: with --moe-a2a-backend deepep
        - name: a flag of a later release
          log: 'sglang serve: error: unrecognized arguments: --enable-prefill-cp'
          says: it came in v0.5.14
        - name: the router's flag
          log: 'sglang serve: error: unrecognized arguments: --queue-size 8'
          says: to the router's command line
        - name: a value for an on/off flag
          log: 'sglang serve: error: unrecognized arguments: true'
          says: takes no value
        - name: a mistyped flag
          log: 'sglang serve: error: unrecognized arguments: --tp_size 2'
          says: --tp-size
  - on: [exception, other]
    phrases: [': invalid choice: ']
    pattern: *ourParser
    harm: crash
    advice:
      - use: correctChoice
    examples:
      fires:
        - name: a misspelt choice
          log: "sglang serve: error: argument --kv-cache-dtype: invalid choice: 'fp8-e4m3' (choose from 'auto', 'fp8_e5m2', 'fp8_e4m3')"
          says: Set --kv-cache-dtype fp8_e4m3
        - name: a newer model's parser
          log: "sglang serve: error: argument --tool-call-parser: invalid choice: 'glm47' (choose from glm45, llama3)"
          says: Upgrade SGLang
  - on: [exception, other]
    phrases: [': error: the following arguments are required']
    pattern: *ourParser
    harm: crash
    advice:
      - text: 'Add {flag|--model-path}. If it is in the script, the line before it lacks its backslash, or has a space after it.'
        capture: { flag: 'required: ([\w-]{1,80})' }
    examples:
      fires:
        - name: a missing flag
          log: 'sglang serve: error: the following arguments are required: --model-path/--model'
          says: Add --model-path.
  - on: [exception, other]
    phrases: [': error: ambiguous option']
    pattern: *ourParser
    harm: crash
    advice:
      - text: 'Write {typed} in full, as one of: {choices}.'
        capture:
          typed: 'option: ([\w-]{1,80})\S{0,60} could match .'
          choices: 'option: [\w-]{1,80}\S{0,60} could match (.{1,140})'
        else: Write the flag in full.
    examples:
      fires:
        - name: an ambiguous flag
          log: 'sglang serve: error: ambiguous option: --mem could match --mem-fraction-static, --mem-x'
          says: Write --mem in full
  - on: [exception, other]
    phrases: [': error: argument ']
    pattern: *ourParser
    harm: crash
    advice:
      - use: correctValueType
    examples:
      fires:
        - name: a value that is no number
          log: "sglang serve: error: argument --tp-size/--tensor-parallel-size: invalid int value: ''"
          says: Give --tp-size a whole number
  # A wrapper script can have any name, so something else has to show that it starts SGLang.
  - on: [exception, other]
    phrases: [': error: unrecognized arguments']
    harm: crash
    anyProgram: true
    advice:
      - use: replaceUnknownFlags
    examples:
      fires:
        - name: a wrapper's flag
          flags: ''
          log: 'run.py: error: unrecognized arguments: --tp-sise 2'
          says: with --tp-size
  - phrases: [ServerArgs.__init__() got an unexpected keyword]
    advice:
      - use: replaceUnknownKeyword
    examples:
      fires:
        - name: an unknown keyword
          log: "TypeError: ServerArgs.__init__() got an unexpected keyword argument 'max_model_len'"
          says: Replace max_model_len with context_length
  # Settings that leave too little GPU memory, or ask for too much of the host's.
  - on: [exception, other]
    phrases:
      - increase --mem-fraction-static
      - no GPU memory for the KV cache
      - larger than the profiled value -
    inWarnings: true
    advice:
      - use: raiseFractionForPool
    examples:
      fires:
        - name: the least fraction
          log: 'ValueError: Loaded weights leave no GPU memory for the KV cache under --mem-fraction-static=0.8. Raise --mem-fraction-static above 0.871'
          says: from 0.8 to 0.92
        - name: weights that no fraction fits
          log: 'ValueError: Loaded weights leave no GPU memory for the KV cache under --mem-fraction-static=0.9. Raise --mem-fraction-static above 0.97'
          says: at any --mem-fraction-static
        - name: no room for the pool
          log: 'RuntimeError: Not enough memory. Please try to increase --mem-fraction-static.'
          says: Raise --mem-fraction-static
        - line: max_total_tokens=100 is larger than the profiled value -5. Use the profiled value instead.
  - on: [exception, other]
    phrases: [cannot hold even one request]
    advice:
      - use: enlargeWindowPool
    examples:
      fires:
        - name: a window pool that is too small
          flags: swa_full_tokens_ratio=0.1
          raises: 'ValueError: SWA pool (100 tokens) cannot hold even one request'
          frames: []
          says: --swa-full-tokens-ratio 0.2
  - on: [exception, other]
    phrases: [Not enough host memory]
    pattern: Requesting|host memory available
    advice:
      - use: shrinkHicacheToFit
    examples:
      fires:
        - name: a host pool that is too large
          flags: tp_size=4, hicache_size=150
          raises: 'ValueError: Not enough host memory available. Requesting 150.00 GB but only have 100.00 GB free.'
          frames: []
          says: Set --hicache-size 20 (now 150)
        - name: free memory before the reserve
          log: 'ValueError: Not enough host memory for DSA indexer hierarchical cache. Requesting 55.00 GB but only have 60.00 GB free.'
          says: add up to 40 GB
  - on: [exception, other]
    phrases: [host memory should be larger than the device memory, host pool is smaller than its device pool]
    advice:
      - use: enlargeHostPool
    examples:
      fires:
        - name: a host pool that is too small
          flags: hicache_size=10
          raises: 'AssertionError: The host memory should be larger than the device memory with the current protocol'
          frames: []
          says: --hicache-ratio 2 and no --hicache-size
        - flags: ''
          raises: 'ValueError: Retraction host pool is smaller than its device pool: pool=kv'
          frames: []
  - on: [exception, other]
    phrases: [does not support --hicache-size]
    advice:
      - use: sizeHicacheByRatio
    examples:
      fires:
        - name: a size on DeepSeek V4
          log: 'ValueError: DeepSeek V4 HiCache currently does not support --hicache-size; use --hicache-ratio instead.'
          says: with --hicache-ratio 2
  # One value that the model, the files or the network do not allow.
  - phrases: [greater than the derived context_length]
    advice:
      - use: limitContextLength
    examples:
      fires:
        - name: a context beyond the model
          log: 'ValueError: User-specified context_length (65536) is greater than the derived context_length (40960).'
          says: Set --context-length 40960
  - phrases: [does not match the quantization method]
    advice:
      - text: 'Remove --quantization{now --quantization}: the checkpoint is already quantised, and SGLang reads the method from its config.json.'
        remove: [--quantization]
    examples:
      fires:
        - name: a second quantisation
          flags: quantization='fp8'
          raises: 'ValueError: Quantization method specified in the model config (awq) does not match the quantization method specified'
          frames: []
          says: Remove --quantization (now fp8)
  - phrases: [Unknown quantization method, Invalid quantization method]
    advice:
      - text: 'Upgrade SGLang, or use a checkpoint in a format that the error lists: this release does not know {method|the present one} on this device.'
        capture: { method: 'method: ([\w-]{1,40})' }
    examples:
      fires:
        - flags: ''
          raises: 'ValueError: Unknown quantization method: hqq. Must be one of'
          frames: []
        - flags: ''
          raises: 'ValueError: Invalid quantization method: hqq.'
          frames: []
  - phrases: [is not a built-in template name]
    advice:
      - text: "Remove --completion-template to use the model's own, or give it the path of a template file that the server can read."
        if: { pattern: Completion template }
        remove: [--completion-template]
        else:
          text: Remove --chat-template to use the model's own, or give it the path of a template file that the server can read.
          remove: [--chat-template]
    examples:
      fires:
        - name: a template that does not exist
          log: 'RuntimeError: Chat template qwen9 is not a built-in template name or a valid chat template file path.'
          says: Remove --chat-template
  - phrases: [port must be 0-65535, has invalid port number]
    advice: 'Choose a --port below 55000, such as 30000: SGLang gets its other ports by adding to it.'
    examples:
      fires:
        - flags: ''
          raises: 'OverflowError: bind(): port must be 0-65535.'
          frames: []
        - flags: ''
          raises: 'ValueError: rpc_port has invalid port number 70000.'
          frames: []
  - phrases: [chunked_prefill_size must be divisible by page_size]
    advice: Set --chunked-prefill-size to a multiple of --page-size. With DP attention it must be a multiple of --page-size × --dp-size.
    examples:
      fires:
        - flags: ''
          raises: 'AssertionError: chunked_prefill_size must be divisible by page_size'
          frames: []
  # SGLang never sends these statuses itself.
  - phrases: ['<Response [502]>', '<Response [504]>', '<Response [407]>', '<Response [403]>', ProxyError]
    frames: warmup$
    probable: true
    summary: { text: "a proxy answers the server's call to itself: {text}" }
    advice:
      - text: 'Set {set|no_proxy} for the server, adding its --host address, or unset http_proxy: its call to itself goes to the proxy.'
        set: { no_proxy: 'localhost,127.0.0.1,0.0.0.0' }
    examples:
      fires:
        - name: a proxy in the way of the warm-up
          flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _execute_server_warmup
                step()
            AssertionError: res=<Response [502]>, res.text=''
          says: no_proxy=localhost
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _execute_server_warmup
                step()
            AssertionError: res=<Response [504]>
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _execute_server_warmup
                step()
            AssertionError: res=<Response [407]>
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _execute_server_warmup
                step()
            AssertionError: res=<Response [403]>
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _execute_server_warmup
                step()
            requests.exceptions.ProxyError: Unable to connect to proxy
  # Prefill, decode and their callers that are not set up to work together.
  - on: [exception, other]
    phrases: [KV cache dtype mismatch]
    advice:
      - use: matchPrefillSetting
        with: --kv-cache-dtype
    restart: &atFirstContact
      answer: does-not-help
      reason: decode dies again at its first contact with prefill
    examples:
      fires:
        - name: two KV dtypes
          flags: ''
          raises: 'RuntimeError: KV cache dtype mismatch: prefill server has kv_cache_dtype=fp8_e4m3, but decode server has kv_cache_dtype=auto. Both'
          frames: []
          says: Set --kv-cache-dtype fp8_e4m3 on decode (now auto)
  - on: [exception, other]
    phrases: [Page size mismatch]
    advice:
      - use: matchPrefillSetting
        with: --page-size
    restart: *atFirstContact
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: Page size mismatch: prefill server has page_size=64, but decode server has page_size=1.'
          frames: []
  - on: [exception, other]
    phrases: [Disaggregated request received without bo]
    harm: requests
    countsAs: error
    summary: requests come straight to a PD server, not through the router, and are refused with 400
    advice: &throughTheRouter
      - text: Send requests to the router's port, and start the router with --pd-disaggregation. A prefill or decode server refuses a request that did not come through it.
        verify: A request through the router is answered with 200.
    restart: &atEachRequest
      answer: does-not-help
      reason: requests will fail in the same way after it
    examples:
      fires:
        - name: requests that bypass the router
          log: |-
            [2026-06-18 20:00:00 TP0] Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd0'
            [2026-06-18 20:00:00] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:01 TP0] Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd1'
            [2026-06-18 20:00:01] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:02 TP0] Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd2'
            [2026-06-18 20:00:02] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:03 TP0] Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd3'
            [2026-06-18 20:00:03] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:04 TP0] Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd4'
            [2026-06-18 20:00:04] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
          says: Send requests to the router's port
  - on: [exception, other]
    phrases: [bootstrap_room should not be None]
    advice: *throughTheRouter
    examples:
      fires:
        - flags: ''
          raises: 'AssertionError: req.bootstrap_room should not be None.'
          frames: []
  - on: [transfer]
    phrases: [follow_bootstrap_room conflict]
    harm: requests
    countsAs: transfer
    summary: prefill refuses requests that were routed to another DP rank than their bootstrap room implies
    advice:
      - use: queryPrefillDpRank
    restart: *atEachRequest
    examples:
      fires:
        - name: a DP rank that the room does not imply
          line: "Prefill bootstrap failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): follow_bootstrap_room conflict: dispatched to dp_rank 1"
          says: FORCE_QUERY_PREFILL_DP_RANK=1 on both
  - on: [exception, other, transfer]
    phrases: [does NOT support PD different TP sizes, heterogeneous TP not supported]
    advice:
      - text: "Give both prefill and decode the same --tp-size and --dp-size: this model's state cannot be split anew on the way."
        verify: A request through the router is answered with 200.
    restart: *atEachRequest
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: PD Disaggregation does NOT support PD different TP sizes for non-MLA SWA hybrid models yet.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: heterogeneous TP not supported for this index'
          frames: []
  - phrases: [is not compatible with radix cache when using --mamba]
    advice:
      - use: withoutRadixCacheOnDecode
    examples:
      fires:
        - name: a decode server that is told to keep a radix cache
          flags: disaggregation_mode='decode'
          raises: &toldExtraBuffer 'ValueError: Drafting is not compatible with radix cache when using --mamba-scheduler-strategy no_buffer. Use --mamba-scheduler-strategy extra_buffer.'
          frames: []
          says: Add --disable-radix-cache on this decode server
        - name: a prefill server that is told the same
          flags: disaggregation_mode='prefill'
          raises: *toldExtraBuffer
          frames: []
          says: Set --mamba-scheduler-strategy extra_buffer
  # Parallel sizes that do not fit the machine or the model.
  - phrases: [invalid device ordinal, Duplicate GPU detected, Invalid device id]
    advice:
      - use: tooFewDevices
    examples:
      fires:
        - name: too few AMD GPUs
          flags: tp_size=8
          raises: 'RuntimeError: HIP error: invalid device ordinal'
          frames: []
          says: 'Give the server 8 GPUs, or lower --tp-size (now 8): it sees fewer. Check HIP_VISIBLE_DEVICES'
        - name: more ranks than GPUs
          log: 'RuntimeError: CUDA error: invalid device ordinal'
          says: 'RuntimeError: CUDA error: invalid device ordinal'
        - flags: ''
          raises: 'RuntimeError: Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1000'
          frames: []
        - flags: ''
          raises: 'AssertionError: Invalid device id'
          frames: []
  - phrases:
      - of gate's and up's weight
      - input_size of down's weight
      - For quantized MoE models, please make sure
    advice:
      - use: wholeBlocks
        with: experts
    examples:
      fires:
        - name: experts that split into part of a block
          flags: tp_size=8
          raises: "ValueError: The output_size of gate's and up's weight = 192 is not divisible by weight quantization block_n = 128."
          frames: []
          says: Set --ep-size 2
        - flags: ''
          raises: "ValueError: The input_size of down's weight = 96 is not divisible by weight quantization block_k = 128."
          frames: []
        - flags: ''
          raises: 'ValueError: For quantized MoE models, please make sure (moe_intermediate_size=1536 / moe_tp_size=8) % weight_block_size_n=128 == 0'
          frames: []
  - phrases:
      - is not divisible by weight quantization
      - is not divisible by min_thread
      - not aligned with the quantized weight
    advice:
      - use: wholeBlocks
    examples:
      fires:
        - name: a layer that splits into part of a block
          flags: tp_size=8
          raises: 'ValueError: Weight output_size_per_partition = 48 is not divisible by min_thread_n = 64.'
          frames: []
          says: Set --tp-size 2
        - flags: ''
          raises: 'ValueError: Weight input_size_per_partition = 96 is not divisible by weight quantization block_k = 128.'
          frames: []
        - flags: ''
          raises: 'ValueError: The input size is not aligned with the quantized weight shape.'
          frames: []
  - phrases: [tp_size must be divisible by number of nodes]
    advice: Set --tp-size to the number of GPUs on all nodes together, which is a multiple of --nnodes.
    examples:
      fires:
        - flags: ''
          raises: 'AssertionError: tp_size must be divisible by number of nodes'
          frames: []
  - phrases: [multi-node data parallel is not supported]
    advice:
      - text: 'Start one server on each node, behind a router. Or, for a model that supports it, add --enable-dp-attention.'
        set: { --enable-dp-attention: '' }
    examples:
      fires:
        - flags: ''
          raises: 'AssertionError: multi-node data parallel is not supported unless dp attention!'
          frames: []
  - phrases: [is not divisible by, must be divisible by]
    when: aboutModelSizes
    advice:
      - use: divideHeads
    examples:
      fires:
        - name: heads that do not divide among the ranks
          raises: 'AssertionError: 28 is not divisible by 8'
          frames: [sglang/srt/model_loader/loader.py:load_model]
          says: Set --tp-size 4
        - flags: ''
          raises: 'ValueError: KDA num_heads (12) must be divisible by global tp_size (8)'
          frames: []
  - when: assertsDpDividesTp
    summary: 'an assertion fails: --tp-size is no multiple of --dp-size'
    advice: 'Set --tp-size to the number of GPUs in all, a multiple of --dp-size: DP attention divides those GPUs.'
    examples:
      fires:
        - name: a TP size that is no multiple of DP
          log: |2-
              File "/x/sglang/srt/server_args.py", line 1, in f
                assert self.tp_size % self.dp_size == 0
            AssertionError
          says: a multiple of --dp-size
  - when: assertsRanksDivideModel
    summary: "an assertion fails: the model's sizes do not divide among this many ranks"
    advice:
      - use: divideHeads
    examples:
      fires:
        - name: a bare assertion about the TP size
          log: |2-
              File "/x/sglang/srt/models/m.py", line 1, in __init__
                assert self.heads % tp_size == 0
            AssertionError
          says: --tp-size
  # Limits of a kernel or a device that one setting gets round.
  - on: [exception, other]
    phrases: [in AlignedAllocator, Failed to allocate memory for batch_]
    advice:
      - use: enlargeWorkspace
    examples:
      fires:
        - name: FlashInfer's workspace
          flags: ''
          raises: 'RuntimeError: Buffer overflow when allocating memory for batch_prefill_tmp_v with size 600000000 and alignment 16, but only 402653184 bytes available in AlignedAllocator.'
          frames: []
          says: SGLANG_FLASHINFER_WORKSPACE_SIZE=2147483648
        - name: a workspace that SGLang fixes
          flags: ''
          raises: 'RuntimeError: Buffer overflow when allocating memory for batch_prefill_tmp_v with size 600000000 and alignment 16, but only 536870912 bytes available in AlignedAllocator.'
          frames: []
          says: Set --attention-backend triton
        - flags: ''
          raises: 'RuntimeError: Failed to allocate memory for batch_prefill_tmp_v with size 9 and alignment 16'
          frames: []
  - on: [exception, other]
    phrases: [<= num_max_dispatch_tokens_per_rank]
    summary: 'DeepEP asserts: a batch has more tokens than num_max_dispatch_tokens_per_rank'
    advice:
      - use: raiseDispatchCap
    examples:
      fires:
        - name: DeepEP's cap
          flags: cuda_graph_max_bs=64, speculative_num_draft_tokens=3
          raises: "RuntimeError: Failed: Assertion error deep_ep.cpp:1 'x.size(0) <= num_max_dispatch_tokens_per_rank'"
          frames: []
          says: DISPATCH_TOKENS_PER_RANK=256
        - name: DeepEP's low-latency mode in prefill
          flags: deepep_mode='low_latency'
          raises: "RuntimeError: Failed: Assertion error deep_ep.cpp:1 'x.size(0) <= num_max_dispatch_tokens_per_rank'"
          frames: []
          says: Set --deepep-mode auto
  - on: [exception, other]
    phrases: [type fp8e4nv not supported, fp8e4nv data type is not supported]
    summary: 'Triton cannot compile a kernel: type fp8e4nv is not supported on this GPU'
    advice:
      - use: withoutFp8
    examples:
      fires:
        - name: an FP8 cache on Ampere
          flags: kv_cache_dtype='fp8_e4m3'
          log: |-
            [2026-06-18 20:00:05 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
            triton.compiler.errors.CompilationError: at 1:0:
            def kernel(
            ^
            ValueError("type fp8e4nv not supported in this architecture.")
          says: Set --kv-cache-dtype fp8_e5m2
        - name: FP8 weights on Ampere
          flags: kv_cache_dtype='auto'
          raises: 'AssertionError: fp8e4nv data type is not supported on CUDA arch < 89'
          frames: []
          says: 'in place of an FP8 one:'
  - phrases: [Bfloat16 is only supported on GPUs, Feature '.bf16' requires]
    advice:
      - text: 'Set --dtype float16: this GPU is older than Ampere and has no bfloat16.'
        set: { --dtype: float16 }
    examples:
      fires:
        - name: a dtype that the GPU lacks
          log: 'ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0.'
          says: --dtype float16
        - flags: ''
          raises: "RuntimeError: ptxas error : Feature '.bf16' requires .target sm_80 or higher"
          frames: []
  - phrases:
      - is not supported for the current GPU
      - quantization is currently not supported in
      - Unexpected type fp8
    advice:
      - text: 'Use a W8A8 or BF16 checkpoint, without --quantization: this device has no kernels for the present format.'
        if: { vendor: [ascend] }
        remove: [--quantization]
        else:
          text: 'Use an unquantised checkpoint, or one quantised another way, without --quantization: this device has no kernels for the present format.'
          remove: [--quantization]
    examples:
      fires:
        - name: FP8 weights on Ascend
          flags: device='npu'
          raises: 'RuntimeError: Unexpected type fp8'
          frames: []
          says: W8A8
        - flags: ''
          raises: 'ValueError: The quantization method fp8 is not supported for the current GPU.'
          frames: []
        - flags: ''
          raises: 'ValueError: gptq quantization is currently not supported in ROCm.'
          frames: []
  - phrases:
      - FlashAttention only supports Ampere
      - Unsupported head_dim
      - 'FlashInfer Internal Error: Invalid configuration'
    advice:
      - use: switchToTriton
        with: the attention backend has no kernel for this GPU or model
    examples:
      fires:
        - flags: ''
          raises: 'RuntimeError: FlashAttention only supports Ampere GPUs or newer.'
          frames: []
        - flags: ''
          raises: 'RuntimeError: Unsupported head_dim: 80'
          frames: []
        - flags: ''
          raises: 'RuntimeError: FlashInfer Internal Error: Invalid configuration : NUM_MMA_Q=1'
          frames: []
  - phrases: [Unsupported kernel config for moe, does not support this GEMM problem]
    probable: true
    advice:
      - text: "Set SGLANG_USE_AITER=0, which falls back to slower Triton kernels: aiter has none for this model's shape at this --tp-size."
        set: { SGLANG_USE_AITER: 0 }
    examples:
      fires:
        - name: a shape that aiter lacks
          log: 'RuntimeError: Unsupported kernel config for moe heuristic dispatch'
          says: SGLANG_USE_AITER=0
        - flags: ''
          raises: 'RuntimeError: wrong! device_gemm with the specified compilation parameters does not support this GEMM problem'
          frames: []
  # HiCache finds this out at its first copy, which may be long after the start.
  - phrases: [Unsupported layout, Unsupported IO backend, Unsupported io backend]
    frames: pool_host|cache_controller
    depth: 1
    advice:
      - text: 'Choose another --hicache-mem-layout{now --hicache-mem-layout} or --hicache-io-backend{now --hicache-io-backend}: the host pool of this model cannot copy with this pair.'
    examples:
      fires:
        - name: a layout that the host pool lacks
          flags: hicache_mem_layout='page_head'
          serving: true
          raises: 'ValueError: Unsupported layout: page_head'
          frames: [sglang/srt/mem_cache/pool_host/mla.py:load]
          says: --hicache-mem-layout (now page_head)
        - raises: 'ValueError: Unsupported IO backend: direct'
          frames: [sglang/srt/mem_cache/memory_pool_host.py:load]
        - raises: 'ValueError: Unsupported io backend'
          frames: [sglang/srt/managers/cache_controller.py:move]
  # Refusals that are known by their shape, and not by their words.
  - on: [exception, other]
    phrases: [': error: ']
    pattern: *ourParser
    harm: crash
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: the parser's own cure
          log: 'sglang serve: error: --enable-old is no longer supported. Use --enable-metrics.'
          says: Add --enable-metrics
  # A request needs a feature that the server was started without.
  - on: [exception, other]
    phrases:
      - when launching the server
      - when you launch the server
      - '` to enable this feature'
      - LoRA is not enabled
    harm: none
    advice:
      - use: enableRequestedFeature
    examples:
      fires:
        - flags: ''
          raises: 'ValueError: Please add `--is-embedding` when launching the server or try another model.'
          frames: []
        - flags: ''
          raises: 'ValueError: Please add `--disable-radix-cache` when you launch the server'
          frames: []
        - flags: ''
          raises: 'ValueError: Please set `--enable-custom-logit-processor` to enable this feature.'
          frames: []
        - flags: ''
          raises: 'ValueError: LoRA is not enabled. Please set `--enable-lora` to enable LoRA.'
          frames: []
  # The advice under a failed graph capture names flags whatever went wrong.
  - pattern: ^(?!.*(?:[Cc]apture [\w -]{1,30} graph failed|Possible s|trust.remote.code|Command '|pip install)).*\s[`'"]?(?:--[a-z]{2,20}-?[a-z]|SGLANG_[A-Z])
    type: &refusal ^(?:Value|Assertion|NotImplemented|Runtime)Error$|^Exception$
    any: [{ starting: true }, { when: headless }]
    strength: byFrames
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: a cure in two steps
          flags: ''
          raises: 'ValueError: Not with radix cache when using --page-size 1. Please use --page-size 64 and set SGLANG_NEW=1, or use --disable-radix-cache.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Set --page-size 64 and set SGLANG_NEW=1, as
        - name: a cure in quotes
          flags: ''
          raises: 'AssertionError: FlashAttention v3 Backend requires SM>=90. Please use `--attention-backend flashinfer`.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Set --attention-backend flashinfer,
        - name: a cure that removes a flag
          flags: ''
          raises: 'ValueError: SBO is not supported. Please try removing --enable-single-batch-overlap argument.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Remove --enable-single-batch-overlap,
        - name: a least value
          flags: ''
          raises: 'ValueError: MegaMoE has a budget. Set SGLANG_CAP to at least 4096, or lower --chunked-prefill-size.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Set SGLANG_CAP=4096,
        - name: a variable that should not be set
          flags: ''
          raises: 'RuntimeError: SGLANG_STAGING is designed for non-MLA models (e.g. GQA). MLA models should not set this flag.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Unset SGLANG_STAGING
        - name: a cure with no value
          flags: ''
          raises: 'ValueError: The layer is too large. Please set --moe-dense-tp-size accordingly.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: 'own advice: "Please set --moe-dense-tp-size accordingly"'
        - name: a flag after "cannot use"
          flags: ''
          raises: 'ValueError: This model cannot use --enable-lora.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Start without --enable-lora
        - name: a changed flag that is refused
          flags: page_size=1, tp_size=2
          log: |-
            [2026-06-18 20:00:05] The server is fired up and ready to roll!
            [2026-06-18 20:00:50] INFO:     Shutting down
            [2026-06-18 20:01:00] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000, page_size=64, tp_size=4)
            [2026-06-18 20:01:10 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in __init__
                step()
            ValueError: This backend does not take --page-size; use --block-size instead.
          says: 'Go back to --page-size 1: of the 2 flags that changed since the last good start, the error names no other.'
  - frames: server_args\w*\.py|router_args\.py|argparse\w*\.py|arg_groups/
    depth: 1
    # These are faults of the code that checks the settings, and no refusal.
    unless: ^(?:Attribute|Name|UnboundLocal|Index)Error
    strength: byFrames
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: two settings without dashes
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/server_args.py", line 7, in check_server_args
                step()
            ValueError: The arguments enable-hierarchical-cache and disable-radix-cache are mutually exclusive
          says: one of --enable-hierarchical-cache and --disable-radix-cache
        - name: two features
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/server_args.py", line 7, in check_server_args
                step()
            AssertionError: Currently ngram speculative decoding does not support dp attention.
          says: one of --speculative-algorithm and --enable-dp-attention
        - name: any error from argument validation
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/server_args.py", line 7, in check_server_args
                step()
            AssertionError
          says: AssertionError
  - pattern: not (?:yet |currently )?(?:supported|compatible|support\b|implemented for)|[Uu]nsupported|incompatible|only (?:supports?|works)|cannot be (?:used|enabled)|\b(?:must|should) be (?:set|enabled|disabled|used)|Invalid \w+ backend|Please (?:set|disable|enable|specify)
    type: *refusal
    starting: true
    # The operating system and the kernel libraries use the same words for things that no flag sets.
    unless: (?:family|Operation|Protocol) not supported
    when: outsideLoaderAndKernels
    strength: byFrames
    probable: true
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: a refusal in plain words
          flags: ''
          raises: 'NotImplementedError: Pipeline parallelism is not supported for this model.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Start without --pp-size
        - name: a refusal after a change
          flags: page_size=1
          log: |-
            [2026-06-18 20:00:05] The server is fired up and ready to roll!
            [2026-06-18 20:00:50] INFO:     Shutting down
            [2026-06-18 20:01:00] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000, page_size=64)
            [2026-06-18 20:01:10 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in __init__
                step()
            ValueError: This layout is not supported.
          says: Go back to --page-size 1
  - type: *refusal
    starting: true
    when: demandsOfSetting
    strength: byFrames
    probable: true
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: a condition on a setting's Python name
          flags: ''
          raises: 'AssertionError: This pool requires page_size == 64'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: Set --page-size 64
        - name: a value over a limit
          flags: ''
          raises: 'AssertionError: speculative_num_steps=9 exceeds the ring. Lower the count.'
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: 'own advice on --speculative-num-steps: "Lower the count"'
        - name: a storage backend's own options
          flags: ''
          raises: "ValueError: extra_config['dirs'] must be a list"
          frames: [sglang/srt/managers/scheduler.py:__init__]
          says: --hicache-storage-backend-extra-config
  # Some settings are checked only when a batch first needs them.
  - phrases: [not support, incompatible with, not compatible, ' requires ']
    pattern: ^(?!.*(?:Possible s|trust.remote.code|Command '|pip install)).*\s[`'"]?(?:--[a-z]{2,20}-?[a-z]|SGLANG_[A-Z])
    type: *refusal
    frames: srt/(?:managers/schedul|model_executor|mem_cache|disaggregation)
    strength: byFrames
    probable: true
    advice:
      - use: mendRefusedSettings
    examples:
      fires:
        - name: a flag that is refused while serving
          serving: true
          raises: 'NotImplementedError: This batch is not supported with --enable-mixed-chunk.'
          frames: &inScheduler [sglang/srt/managers/scheduler.py:run_batch]
          says: Start without --enable-mixed-chunk
        - { serving: true, raises: 'ValueError: It does not support --enable-eplb', frames: *inScheduler }
        - { serving: true, raises: 'ValueError: It is incompatible with --enable-eplb', frames: *inScheduler }
        - { serving: true, raises: 'ValueError: It is not compatible with --enable-eplb', frames: *inScheduler }
        - { serving: true, raises: 'ValueError: It requires --enable-eplb', frames: *inScheduler }
examples:
  silent:
    - name: a setting that is only a figure in a report
      flags: ''
      raises: 'AssertionError: the table must be full, page_size=4'
      frames: [sglang/srt/managers/scheduler.py:__init__]
      is: unhandled-exception
    - name: an address family that the host lacks
      flags: ''
      raises: 'RuntimeError: open: Address family not supported by protocol'
      frames: [sglang/srt/managers/scheduler.py:__init__]
      is: unhandled-exception
    - name: a size that does not divide while serving
      log: |-
        [2026-06-18 20:00:00] The server is fired up and ready to roll!
        [2026-06-18 20:00:05 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        AssertionError: Height dimension 9 must be divisible by 2
      is: unhandled-exception
    - name: the advice under a failed capture
      raises: 'Exception: Capture cuda graph failed: bad stride. Possible solutions: 1. set --mem-fraction-static lower'
      frames: [sglang/srt/managers/scheduler.py:__init__]
      is: unhandled-exception
    - name: a deprecated flag
      log: |-
        '--cuda-graph-max-bs' is deprecated
        [2026-06-18 20:00:00] The server is fired up and ready to roll!
    - name: another program's arguments
      log: 'backup.py: error: unrecognized arguments: --all'
page:
  title: The server refuses its settings
  about: A flag or variable is misspelt, out of range, or does not suit this model, hardware, load or another flag. A restart with the same settings fails in the same way, at once or at the next such batch.
  recognised: An argparse error, an exception from argument validation, a refusal at start-up that names a flag or an `SGLANG_` variable, or one of the known errors below. sgltriage lists the flags that changed since the last good start, and says which of them the error names. Flags whose values might be secret are not compared.
  mistakenFor: |-
    - `gpu-oom`: `Not enough memory. Please try to increase --mem-fraction-static` needs the fraction raised, not lowered.
    - `host-oom`: each turn of a crash loop ends with `status=9/KILL`.
  todo: |-
    When the error names its own cure, that comes first. Next come the flags that changed since the last good start, and then the settings that the error or its `assert` line names: one that it requires is set, and one that it refuses is turned off. Known errors have these cures:

    - An unknown flag: the nearest real one, SGLang's name for a vLLM flag, the successor of a dropped one, or the release that brought it.
    - No room for the KV pool: raise `--mem-fraction-static` 0.05 above the least value that works, to at most 0.95.
    - HiCache does not fit: the size or ratio at which all ranks on the host take 80% of the free RAM. DeepSeek V4 takes only `--hicache-ratio`.
    - `invalid device ordinal`: make more GPUs visible, or lower `--tp-size`.
    - A layer or a quantisation block that does not divide: a `--tp-size` that divides it or, for experts, an `--ep-size`.
    - FlashInfer's workspace overflows: raise `SGLANG_FLASHINFER_WORKSPACE_SIZE`. SGLang overwrites that for Qwen2, Qwen3 and MiMo and in deterministic mode, so there use `--attention-backend triton`.
    - DeepEP's token cap: raise `SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK`, to at most 1024, or keep batches within it.
    - A type that the GPU lacks: `--dtype float16` for bfloat16, and `--kv-cache-dtype fp8_e5m2` or another checkpoint for FP8.
    - A shape that aiter has no kernel for: `SGLANG_USE_AITER=0`.
    - A context beyond the model's: its own limit, or `SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN=1`.
    - Prefill and decode disagree: the same `--kv-cache-dtype` and `--page-size` on both.
    - A decode server that is told to use `extra_buffer`: `--disable-radix-cache`.
    - Requests without a bootstrap room: send them through the router.
    - `follow_bootstrap_room conflict`: `SGLANG_DISAGGREGATION_FORCE_QUERY_PREFILL_DP_RANK=1` on both sides.
    - A proxy answers the warm-up request: put the server's address in `no_proxy`.
