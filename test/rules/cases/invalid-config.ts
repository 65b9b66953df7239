import { crash, launch, ready, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const building = { frames: ['sglang/srt/managers/scheduler.py:__init__'] };

export default {
  fires: {
    'a dtype that the GPU lacks': {
      log: 'ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0.',
      says: 'ValueError: Bfloat16 is only supported on GPUs with compute',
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
        launch(60, 'page_size=64, tp_size=4'),
        crash(70, 'ValueError: This backend does not take --page-size; use --block-size instead.', building),
      ],
      says: 'Replace --page-size with --block-size. Of the 2 changed flags, the error names only --page-size.',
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
      says: 'AssertionError: 28 is not divisible by 8',
    },
    'more ranks than GPUs': {
      log: 'RuntimeError: CUDA error: invalid device ordinal',
      says: 'RuntimeError: CUDA error: invalid device ordinal',
    },
  },
  nearMisses: {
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
