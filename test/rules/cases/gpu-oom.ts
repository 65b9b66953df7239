import { dies, saying } from '../../deployment/saying.js';
import { at, crash, decode, launch, ready, serving, sigquit, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

const held = (wanted: number, free: number, own: number) =>
  `torch.OutOfMemoryError: CUDA out of memory. Tried to allocate ${wanted}.00 GiB. GPU 0 has a total capacity of 80.00 GiB of which ${free}.00 GiB is free. Including non-PyTorch memory, this process has ${own}.00 GiB memory in use.`;

export default {
  fires: {
    ...saying({
      'an OOM in a DP prefill': [
        dies(
          'tp_size=8, dp_size=8, enable_dp_attention=True, chunked_prefill_size=2048',
          OOM,
          'model_runner.py:forward_extend',
        ),
        'set --chunked-prefill-size 8192 (now 16384)',
      ],
      'an OOM with chunked prefill off': [
        dies('chunked_prefill_size=-1', OOM, 'model_runner.py:forward_extend'),
        'set --chunked-prefill-size 4096',
      ],
      'an OOM with chunks as small as is useful': [
        dies('mem_fraction_static=0.9, chunked_prefill_size=1024', OOM, 'model_runner.py:forward_extend'),
        'from 0.9 to 0.85: a prefill',
      ],
      'an OOM in decode': [
        [decode(0, { running: 200 }), crash(1, OOM, { frames: ['sglang/srt/model_runner.py:forward_decode'] })],
        'set --max-running-requests 150',
      ],
      "an OOM in prefill's graphs": [
        dies('cuda_graph_max_bs_prefill=4096', OOM, 'runner/prefill_cuda_graph_runner.py:capture'),
        '--cuda-graph-max-bs-prefill 2048 (now 4096)',
      ],
      "an OOM in decode's graphs": [
        dies('cuda_graph_max_bs_decode=256', OOM, 'runner.py:capture'),
        '--cuda-graph-max-bs-decode 128',
      ],
      'a pool that does not fit': [
        dies('mem_fraction_static=0.95', OOM, 'mem_cache/memory_pool.py:_create_buffers'),
        'to 0.9: the pools',
      ],
      'log-probabilities': [dies('', OOM, 'layers/logits_processor.py:process_input_logprobs'), 'logprob_start_len'],
      'a vision encoder': [dies('', OOM, 'models/qwen3_vl.py:get_image_feature'), 'smaller images'],
      'a large allocation': [dies('mem_fraction_static=0.9', held(8, 1, 78)), 'from 0.9 to 0.8'],
      'weights that leave no lower fraction': [
        [
          launch(0, 'mem_fraction_static=0.9'),
          at(1, 'Load weight begin. avail mem=80.00 GB'),
          at(2, 'Load weight end. type=M, avail mem=11.00 GB, mem usage=69.00 GB.'),
          crash(3, OOM, { frames: ['sglang/srt/mem_cache/memory_pool.py:__init__'] }),
        ],
        'Double --tp-size',
      ],
      'a GPU that another process fills': [dies('', held(2, 1, 30)), 'something else holds 53 GB'],
      fragmentation: [
        dies('', `${held(2, 1, 78)} 9.00 GiB is reserved by PyTorch but unallocated.`),
        'PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True',
      ],
      'unbalanced NPUs': [
        dies("device='npu'", 'ValueError: The memory capacity is unbalanced.'),
        'ASCEND_RT_VISIBLE_DEVICES',
      ],
    }),
    'an OOM under a header that has the word "ignore" in it': {
      log: [
        serving(0),
        at(20, 'Error in request with ignore_eos: Traceback (most recent call last):', 'TP0'),
        traceback(['sglang/srt/managers/scheduler.py:run'], OOM).slice(1),
      ],
      says: '2.00 GiB wanted',
    },
    'an OOM below a path that has "eval" in it': {
      log: [serving(0), traceback(['retrieval/serve.py:main', 'torch/nn/functional.py:linear'], OOM)],
      says: '2.00 GiB wanted',
    },
    'an OOM that another error was raised from': {
      log: [
        serving(0),
        crash(20, OOM),
        'The above exception was the direct cause of the following exception:',
        traceback(['sglang/srt/managers/scheduler.py:run'], 'RuntimeError: the batch failed'),
      ],
      says: '2.00 GiB wanted',
    },
    'a CUDA OOM and the fallout on other ranks': {
      log: [
        launch(0, 'mem_fraction_static=0.9'),
        ready(1),
        serving(2),
        crash(22, 'RuntimeError: [gloo/transport/tcp/pair.cc:1] Connection closed by peer [10.0.0.1]:1'),
        crash(22, 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has', { rank: 'TP1' }),
        sigquit(23),
        'Killed',
      ],
      says: 'Lower --mem-fraction-static from 0.9 to 0.85',
    },
    'weights that do not fit': {
      log: crash(0, 'torch.OutOfMemoryError: HIP out of memory.', {
        frames: ['sglang/srt/model_loader/loader.py:load_model'],
      }),
      says: 'the weights do not fit',
    },
    'an OOM worded as a CUDA error': {
      log: 'RuntimeError: CUDA error: out of memory',
      says: 'RuntimeError: CUDA error: out of memory',
    },
    'an OOM in graph capture': {
      log: 'Exception: Capture cuda graph failed: CUDA out of memory.',
      says: '--cuda-graph-max-bs',
    },
    'an OOM inside NCCL': {
      log: [
        'torch.distributed.DistBackendError: NCCL error in: NCCLUtils.cpp:1, unhandled cuda error',
        'Last error:',
        "Cuda failure 2 'out of memory'",
      ],
      says: "Cuda failure 2 'out of memory'",
    },
    cuBLAS: {
      log: 'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`',
      says: 'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling',
    },
    Triton: {
      log: 'RuntimeError: Triton Error [CUDA]: out of memory',
      says: 'RuntimeError: Triton Error [CUDA]: out of memory',
    },
    'a native abort on an NPU': {
      log: [
        "terminate called after throwing an instance of 'c10::Error'",
        '  what():  NPU out of memory. Tried to allocate 1.00 GiB (NPU 3;',
        'Fatal Python error: Aborted',
      ],
      says: 'NPU out of memory: 1.00 GiB wanted on NPU 3',
    },
  },
  examples: [
    'torch.OutOfMemoryError: Allocation on device',
    'RuntimeError: CUDA driver error: CUDA_ERROR_OUT_OF_MEMORY',
    'RuntimeError: HIP error: hipErrorOutOfMemory',
    'RuntimeError: cudaErrorMemoryAllocation',
    'RuntimeError: HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate the necessary resources.',
    ['RuntimeError: NCCL error: unhandled cuda error', 'Failed to CUDA calloc 10485760 bytes'],
    'RuntimeError: EL0004: Failed to allocate memory.',
    "transport/nvls.cc:1 NCCL WARN CUDA failure 2 'out of memory'",
  ],
  nearMisses: {
    'a sudo audit line': {
      log: [serving(0), "admin : TTY=pts/0 ; USER=root ; COMMAND=/usr/bin/grep 'CUDA out of memory' x"],
    },
    "a test's OOM": { log: [serving(0), traceback(['unittest/case.py:run', 'torch/nn/functional.py:linear'], OOM)] },
    'an echoed shell command': { log: '+ echo retry on CUDA out of memory' },
    'the old wording of a retraction': { log: at(0, 'Decode out of memory happened. #retracted_reqs: 1', 'TP0') },
    'the source line of a frame': {
      log: [
        'Traceback (most recent call last):',
        '  File "/x/sglang/a.py", line 1, in f',
        '    check(x, "CUDA out of memory")',
        'TypeError: bad x',
      ],
      is: 'unhandled-exception',
    },
    'a prompt that quotes one': {
      log: [
        serving(0),
        at(20, "Receive: obj=GenerateReqInput(text='why torch.OutOfMemoryError: CUDA out of memory?')"),
      ],
    },
  },
} satisfies RuleCases;
