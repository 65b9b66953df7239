import { dies, saying } from '../../deployment/saying.js';
import { access, at, crash, launch, ready, times, traceback, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const building = { frames: ['sglang/srt/managers/scheduler.py:__init__'] };

const parser = (error: string) => `sglang serve: error: ${error}`;
const refuses = (exception: string) => dies('', exception, 'managers/scheduler.py:__init__');
const checks = (exception: string) => traceback(['sglang/srt/server_args.py:check_server_args'], exception);
const warmUp = (exception: string) => [
  launch(0),
  traceback(['sglang/srt/entrypoints/http_server.py:_execute_server_warmup'], exception),
];
const overflow = (bytes: number) =>
  `RuntimeError: Buffer overflow when allocating memory for batch_prefill_tmp_v with size 600000000 and alignment 16, but only ${bytes} bytes available in AlignedAllocator.`;
const DEEPEP = "RuntimeError: Failed: Assertion error deep_ep.cpp:1 'x.size(0) <= num_max_dispatch_tokens_per_rank'";

export default {
  fires: {
    ...saying({
      'a flag that is nearly right': [
        parser('unrecognized arguments: --max-queue-size 32'),
        'Replace --max-queue-size with --max-queued-requests',
      ],
      "vLLM's flag": [parser('unrecognized arguments: --max-model-len 4096'), 'with --context-length'],
      'a flag that was dropped': [
        parser('unrecognized arguments: --enable-deepep-moe'),
        'with --moe-a2a-backend deepep',
      ],
      'a flag of a later release': [parser('unrecognized arguments: --enable-prefill-cp'), 'it came in v0.5.14'],
      "the router's flag": [parser('unrecognized arguments: --queue-size 8'), "to the router's command line"],
      'a value for an on/off flag': [parser('unrecognized arguments: true'), 'takes no value'],
      "a wrapper's flag": [[launch(0), 'run.py: error: unrecognized arguments: --tp-sise 2'], 'with --tp-size'],
      'a misspelt choice': [
        parser("argument --kv-cache-dtype: invalid choice: 'fp8-e4m3' (choose from 'auto', 'fp8_e5m2', 'fp8_e4m3')"),
        'Set --kv-cache-dtype fp8_e4m3',
      ],
      "a newer model's parser": [
        parser("argument --tool-call-parser: invalid choice: 'glm47' (choose from glm45, llama3)"),
        'Upgrade SGLang',
      ],
      'a missing flag': [parser('the following arguments are required: --model-path/--model'), 'Add --model-path.'],
      'an ambiguous flag': [
        parser('ambiguous option: --mem could match --mem-fraction-static, --mem-x'),
        'Write --mem in full',
      ],
      'a value that is no number': [
        parser("argument --tp-size/--tensor-parallel-size: invalid int value: ''"),
        'Give --tp-size a whole number',
      ],
      "the parser's own cure": [
        parser('--enable-old is no longer supported. Use --enable-metrics.'),
        'Add --enable-metrics',
      ],
      'an unknown keyword': [
        "TypeError: ServerArgs.__init__() got an unexpected keyword argument 'max_model_len'",
        'Replace max_model_len with context_length',
      ],
      'the least fraction': [
        'ValueError: Loaded weights leave no GPU memory for the KV cache under --mem-fraction-static=0.8. Raise --mem-fraction-static above 0.871',
        'from 0.8 to 0.92',
      ],
      'weights that no fraction fits': [
        'ValueError: Loaded weights leave no GPU memory for the KV cache under --mem-fraction-static=0.9. Raise --mem-fraction-static above 0.97',
        'at any --mem-fraction-static',
      ],
      'a window pool that is too small': [
        dies('swa_full_tokens_ratio=0.1', 'ValueError: SWA pool (100 tokens) cannot hold even one request'),
        '--swa-full-tokens-ratio 0.2',
      ],
      'a host pool that is too large': [
        dies(
          'tp_size=4, hicache_size=150',
          'ValueError: Not enough host memory available. Requesting 150.00 GB but only have 100.00 GB free.',
        ),
        'Set --hicache-size 20 (now 150)',
      ],
      'free memory before the reserve': [
        'ValueError: Not enough host memory for DSA indexer hierarchical cache. Requesting 55.00 GB but only have 60.00 GB free.',
        'add up to 40 GB',
      ],
      'a host pool that is too small': [
        dies(
          'hicache_size=10',
          'AssertionError: The host memory should be larger than the device memory with the current protocol',
        ),
        '--hicache-ratio 2 and no --hicache-size',
      ],
      'a size on DeepSeek V4': [
        'ValueError: DeepSeek V4 HiCache currently does not support --hicache-size; use --hicache-ratio instead.',
        'with --hicache-ratio 2',
      ],
      'a context beyond the model': [
        'ValueError: User-specified context_length (65536) is greater than the derived context_length (40960).',
        'Set --context-length 40960',
      ],
      'a second quantisation': [
        dies(
          "quantization='fp8'",
          'ValueError: Quantization method specified in the model config (awq) does not match the quantization method specified',
        ),
        'Remove --quantization (now fp8)',
      ],
      'a template that does not exist': [
        'RuntimeError: Chat template qwen9 is not a built-in template name or a valid chat template file path.',
        'Remove --chat-template',
      ],
      'a proxy in the way of the warm-up': [
        warmUp("AssertionError: res=<Response [502]>, res.text=''"),
        'no_proxy=localhost',
      ],
      'two KV dtypes': [
        dies(
          '',
          'RuntimeError: KV cache dtype mismatch: prefill server has kv_cache_dtype=fp8_e4m3, but decode server has kv_cache_dtype=auto. Both',
        ),
        'Set --kv-cache-dtype fp8_e4m3 on decode (now auto)',
      ],
      'requests that bypass the router': [
        times(5, (n) => [
          at(n, `Invalid request: Disaggregated request received without bootstrap room id. req.rid='abcd${n}'`, 'TP0'),
          access(n, 400),
        ]),
        "Send requests to the router's port",
      ],
      'a DP rank that the room does not imply': [
        transferFailure(0, 1, 'follow_bootstrap_room conflict: dispatched to dp_rank 1', { head: 'Prefill bootstrap' }),
        'FORCE_QUERY_PREFILL_DP_RANK=1 on both',
      ],
      'too few AMD GPUs': [
        dies('tp_size=8', 'RuntimeError: HIP error: invalid device ordinal'),
        'Give the server 8 GPUs, or lower --tp-size (now 8): it sees fewer. Check HIP_VISIBLE_DEVICES',
      ],
      'experts that split into part of a block': [
        dies(
          'tp_size=8',
          "ValueError: The output_size of gate's and up's weight = 192 is not divisible by weight quantization block_n = 128.",
        ),
        'Set --ep-size 2',
      ],
      'a layer that splits into part of a block': [
        dies('tp_size=8', 'ValueError: Weight output_size_per_partition = 48 is not divisible by min_thread_n = 64.'),
        'Set --tp-size 2',
      ],
      'a TP size that is no multiple of DP': [
        [
          '  File "/x/sglang/srt/server_args.py", line 1, in f',
          '    assert self.tp_size % self.dp_size == 0',
          'AssertionError',
        ],
        'a multiple of --dp-size',
      ],
      "FlashInfer's workspace": [dies('', overflow(402653184)), 'SGLANG_FLASHINFER_WORKSPACE_SIZE=2147483648'],
      'a workspace that SGLang fixes': [dies('', overflow(536870912)), 'Set --attention-backend triton'],
      "DeepEP's cap": [
        dies('cuda_graph_max_bs=64, speculative_num_draft_tokens=3', DEEPEP),
        'DISPATCH_TOKENS_PER_RANK=256',
      ],
      "DeepEP's low-latency mode in prefill": [dies("deepep_mode='low_latency'", DEEPEP), 'Set --deepep-mode auto'],
      'an FP8 cache on Ampere': [
        [
          dies("kv_cache_dtype='fp8_e4m3'", 'triton.compiler.errors.CompilationError: at 1:0:'),
          'def kernel(',
          '^',
          'ValueError("type fp8e4nv not supported in this architecture.")',
        ],
        'Set --kv-cache-dtype fp8_e5m2',
      ],
      'FP8 weights on Ampere': [
        dies("kv_cache_dtype='auto'", 'AssertionError: fp8e4nv data type is not supported on CUDA arch < 89'),
        'in place of an FP8 one:',
      ],
      'FP8 weights on Ascend': [dies("device='npu'", 'RuntimeError: Unexpected type fp8'), 'W8A8'],
      'a shape that aiter lacks': [
        'RuntimeError: Unsupported kernel config for moe heuristic dispatch',
        'SGLANG_USE_AITER=0',
      ],
      'a cure in two steps': [
        refuses(
          'ValueError: Not with radix cache when using --page-size 1. Please use --page-size 64 and set SGLANG_NEW=1, or use --disable-radix-cache.',
        ),
        'Set --page-size 64 and set SGLANG_NEW=1, as',
      ],
      'a cure in quotes': [
        refuses(
          'AssertionError: FlashAttention v3 Backend requires SM>=90. Please use `--attention-backend flashinfer`.',
        ),
        'Set --attention-backend flashinfer,',
      ],
      'a cure that removes a flag': [
        refuses('ValueError: SBO is not supported. Please try removing --enable-single-batch-overlap argument.'),
        'Remove --enable-single-batch-overlap,',
      ],
      'a least value': [
        refuses('ValueError: MegaMoE has a budget. Set SGLANG_CAP to at least 4096, or lower --chunked-prefill-size.'),
        'Set SGLANG_CAP=4096,',
      ],
      'a variable that should not be set': [
        refuses(
          'RuntimeError: SGLANG_STAGING is designed for non-MLA models (e.g. GQA). MLA models should not set this flag.',
        ),
        'Unset SGLANG_STAGING',
      ],
      'a cure with no value': [
        refuses('ValueError: The layer is too large. Please set --moe-dense-tp-size accordingly.'),
        'own advice: "Please set --moe-dense-tp-size accordingly"',
      ],
      'a flag after "cannot use"': [
        refuses('ValueError: This model cannot use --enable-lora.'),
        'Start without --enable-lora',
      ],
      'two settings without dashes': [
        checks('ValueError: The arguments enable-hierarchical-cache and disable-radix-cache are mutually exclusive'),
        'one of --enable-hierarchical-cache and --disable-radix-cache',
      ],
      'two features': [
        checks('AssertionError: Currently ngram speculative decoding does not support dp attention.'),
        'one of --speculative-algorithm and --enable-dp-attention',
      ],
      'a refusal in plain words': [
        refuses('NotImplementedError: Pipeline parallelism is not supported for this model.'),
        'Start without --pp-size',
      ],
      'a refusal after a change': [
        [
          launch(0, 'page_size=1'),
          ready(5),
          at(50, 'INFO:     Shutting down'),
          launch(60, 'page_size=64'),
          crash(70, 'ValueError: This layout is not supported.', building),
        ],
        'Go back to --page-size 1',
      ],
    }),
    'a dtype that the GPU lacks': {
      log: 'ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0.',
      says: '--dtype float16',
    },
    'a bare assertion about the TP size': {
      log: [
        '  File "/x/sglang/srt/models/m.py", line 1, in __init__',
        '    assert self.heads % tp_size == 0',
        'AssertionError',
      ],
      says: '--tp-size',
    },
    'a changed flag that is refused': {
      log: [
        launch(0, 'page_size=1, tp_size=2'),
        ready(5),
        at(50, 'INFO:     Shutting down'),
        launch(60, 'page_size=64, tp_size=4'),
        crash(70, 'ValueError: This backend does not take --page-size; use --block-size instead.', building),
      ],
      says: 'Go back to --page-size 1: of the 2 flags that changed since the last good start, the error names no other.',
    },
    'a mistyped flag': { log: 'sglang serve: error: unrecognized arguments: --tp_size 2', says: '--tp-size' },
    'no room for the pool': {
      log: 'RuntimeError: Not enough memory. Please try to increase --mem-fraction-static.',
      says: 'Raise --mem-fraction-static',
    },
    'any error from argument validation': {
      log: traceback(['sglang/srt/server_args.py:check_server_args'], 'AssertionError'),
      says: 'AssertionError',
    },
    'heads that do not divide among the ranks': {
      log: crash(0, 'AssertionError: 28 is not divisible by 8', {
        frames: ['sglang/srt/model_loader/loader.py:load_model'],
      }),
      says: 'Set --tp-size 4',
    },
    'more ranks than GPUs': {
      log: 'RuntimeError: CUDA error: invalid device ordinal',
      says: 'RuntimeError: CUDA error: invalid device ordinal',
    },
  },
  examples: [
    ...[
      'ValueError: Retraction host pool is smaller than its device pool: pool=kv',
      'ValueError: Unknown quantization method: hqq. Must be one of',
      'ValueError: Invalid quantization method: hqq.',
      'OverflowError: bind(): port must be 0-65535.',
      'ValueError: rpc_port has invalid port number 70000.',
      'AssertionError: chunked_prefill_size must be divisible by page_size',
      'RuntimeError: Page size mismatch: prefill server has page_size=64, but decode server has page_size=1.',
      'AssertionError: req.bootstrap_room should not be None.',
      'RuntimeError: PD Disaggregation does NOT support PD different TP sizes for non-MLA SWA hybrid models yet.',
      'RuntimeError: Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1000',
      'AssertionError: Invalid device id',
      "ValueError: The input_size of down's weight = 96 is not divisible by weight quantization block_k = 128.",
      'ValueError: For quantized MoE models, please make sure (moe_intermediate_size=1536 / moe_tp_size=8) % weight_block_size_n=128 == 0',
      'ValueError: Weight input_size_per_partition = 96 is not divisible by weight quantization block_k = 128.',
      'ValueError: The input size is not aligned with the quantized weight shape.',
      'AssertionError: tp_size must be divisible by number of nodes',
      'AssertionError: multi-node data parallel is not supported unless dp attention!',
      'ValueError: KDA num_heads (12) must be divisible by global tp_size (8)',
      'RuntimeError: Failed to allocate memory for batch_prefill_tmp_v with size 9 and alignment 16',
      "RuntimeError: ptxas error : Feature '.bf16' requires .target sm_80 or higher",
      'ValueError: The quantization method fp8 is not supported for the current GPU.',
      'ValueError: gptq quantization is currently not supported in ROCm.',
      'RuntimeError: FlashAttention only supports Ampere GPUs or newer.',
      'RuntimeError: Unsupported head_dim: 80',
      'RuntimeError: FlashInfer Internal Error: Invalid configuration : NUM_MMA_Q=1',
      'RuntimeError: wrong! device_gemm with the specified compilation parameters does not support this GEMM problem',
      'ValueError: Please add `--is-embedding` when launching the server or try another model.',
      'ValueError: Please add `--disable-radix-cache` when you launch the server',
      'ValueError: Please set `--enable-custom-logit-processor` to enable this feature.',
      'ValueError: LoRA is not enabled. Please set `--enable-lora` to enable LoRA.',
    ].map((exception) => dies('', exception)),
    at(0, 'max_total_tokens=100 is larger than the profiled value -5. Use the profiled value instead.', 'TP0'),
    ...[504, 407, 403].map((status) => warmUp(`AssertionError: res=<Response [${status}]>`)),
    warmUp('requests.exceptions.ProxyError: Unable to connect to proxy'),
  ],
  nearMisses: {
    'an address family that the host lacks': {
      log: refuses('RuntimeError: open: Address family not supported by protocol'),
      is: 'unhandled-exception',
    },
    'a size that does not divide while serving': {
      log: [ready(0), crash(5, 'AssertionError: Height dimension 9 must be divisible by 2')],
      is: 'unhandled-exception',
    },
    'the advice under a failed capture': {
      log: crash(
        0,
        'Exception: Capture cuda graph failed: bad stride. Possible solutions: 1. set --mem-fraction-static lower',
        building,
      ),
      is: 'unhandled-exception',
    },
    'a deprecated flag': { log: ["'--cuda-graph-max-bs' is deprecated", ready(0)] },
    "another program's arguments": { log: 'backup.py: error: unrecognized arguments: --all' },
  },
} satisfies RuleCases;
