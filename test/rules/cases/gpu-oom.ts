import { at, crash, launch, ready, serving, sigquit } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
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
    'an OOM worded as a CUDA error': { log: 'RuntimeError: CUDA error: out of memory' },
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
    },
    cuBLAS: { log: 'RuntimeError: CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`' },
    Triton: { log: 'RuntimeError: Triton Error [CUDA]: out of memory' },
    'a native abort on an NPU': {
      log: [
        "terminate called after throwing an instance of 'c10::Error'",
        '  what():  NPU out of memory. Tried to allocate 1.00 GiB (NPU 3;',
        'Fatal Python error: Aborted',
      ],
    },
  },
  nearMisses: {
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
