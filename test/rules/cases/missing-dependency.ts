import { at, crash, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a linker error': { log: '/usr/bin/ld: cannot find -lcuda', says: 'could not be compiled' },
    'a missing module': {
      log: crash(0, "ModuleNotFoundError: No module named 'deep_ep'"),
      says: 'The module deep_ep is missing',
    },
    'a missing library': {
      log: 'OSError: libcudart.so.13: cannot open shared object file: No such file or directory',
      says: 'libcudart.so.13',
    },
    'a mismatched build': {
      log: 'ImportError: /venv/common_ops.abi3.so: undefined symbol: _ZN3c10',
      says: 'matching set',
    },
    'an old driver': {
      log: 'RuntimeError: The NVIDIA driver on your system is too old (found version 11040).',
      says: 'GPU driver',
    },
    'a failed JIT build': {
      log: crash(0, "subprocess.CalledProcessError: Command '['gcc', 'main.c']' returned non-zero exit status 1.", {
        frames: ['triton/runtime/build.py:_build', 'subprocess.py:check_call'],
      }),
      says: 'could not be compiled',
    },
    'an error while a package is imported': {
      log: traceback(
        ['sglang/launch_server.py:<module>', 'outlines/fsm.py:<module>'],
        "TypeError: 'type' object is not subscriptable",
      ),
      says: "TypeError: 'type' object is not subscriptable",
    },
  },
  nearMisses: {
    'a benchmark client that is not installed': {
      log: [
        serving(0),
        "python3: Error while finding module specification for 'sglang.bench_serving' (ModuleNotFoundError)",
      ],
    },
    'ignored imports': {
      log: [
        at(0, "Ignore import error when loading sglang.srt.models.x: No module named 'x'", 'TP0'),
        at(0, 'Failed to import amdsmi with ModuleNotFoundError("No module named")', 'TP0'),
      ],
    },
  },
} satisfies RuleCases;
