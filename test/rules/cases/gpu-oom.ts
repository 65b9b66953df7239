import { at, crash, launch, ready, serving, sigquit, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

export default {
  fires: {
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
      says: 'Lower --mem-fraction-static from 0.9 to about 0.85',
    },
    'weights that do not fit': {
      log: crash(0, 'torch.OutOfMemoryError: HIP out of memory.', {
        frames: ['sglang/srt/model_loader/loader.py:load_model'],
      }),
      says: 'The weights do not fit',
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
