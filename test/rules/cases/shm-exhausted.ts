import { at, crash, launch, sigquit } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'the last line under an NCCL error': {
      log: [
        'RuntimeError: NCCL error: unhandled system error',
        'Error while creating shared memory segment /dev/shm/nccl-abc (size 100)',
      ],
      says: '--shm-size',
    },
    "PyTorch's shared tensors": {
      log: 'RuntimeError: unable to write to file </torch_1_2_3>: No space left on device (28)',
      says: 'RuntimeError: unable to write to file </torch_1_2_3>: No space left',
    },
    'a bus error': {
      log: [launch(0), 'Fatal Python error: Bus error', sigquit(1)],
      says: 'Fatal Python error: Bus error',
    },
  },
  examples: [
    'RuntimeError: unable to allocate shared memory(shm) for file </torch_1_2_3>',
    crash(0, 'OSError: [Errno 28] No space left on device', { frames: ['multiprocessing/synchronize.py:__init__'] }),
    [launch(0), at(1, 'Subprocess scheduler_0 (pid=7) crashed with exit code -7. Triggering SIGQUIT for cleanup...')],
    [launch(0), 'RuntimeError: Rank 0 scheduler died during initialization (exit code: -7).'],
    [launch(0), 'Signal 7 (SIGBUS) received by PID 7'],
  ],
  nearMisses: {
    "a kernel's on-chip shared memory": {
      log: crash(
        0,
        'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 2, Hardware limit: 1.',
      ),
      is: 'unhandled-exception',
    },
  },
} satisfies RuleCases;
