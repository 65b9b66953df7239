import { at, crash, launch, serving, sigquit, times } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const kill = (name: string) =>
  `Jun 18 20:00:20 gpu01 kernel: Memory cgroup out of memory: Killed process 77 (${name}) total-vm:9kB, anon-rss:64000000kB`;

export default {
  fires: {
    'an evicted pod': {
      log: 'Warning  Evicted  kubelet  The node was low on resource: memory.',
      says: 'Warning  Evicted  kubelet  The node was low on resource: memory.',
    },
    "the kernel's line": {
      log: kill('sglang::schedul'),
      says: "cgroup's memory limit ends sglang::schedul (pid 77), which held 64 GB",
    },
    'a scheduler that dies of SIGKILL': {
      log: [
        serving(0),
        at(20, 'Subprocess scheduler_0 (pid=77) crashed with exit code -9. Triggering SIGQUIT for cleanup...'),
        sigquit(20),
      ],
      says: 'Confirm it',
    },
    'a kill while weights load': {
      log: [launch(0), at(5, 'Load weight begin. avail mem=79.00 GB'), 'Killed'],
      says: 'the shell reports "Killed" during start-up',
    },
    'a failed host allocation': {
      log: "RuntimeError: [enforce fail at alloc_cpu.cpp:1] DefaultCPUAllocator: can't allocate memory",
      says: 'RuntimeError: [enforce fail at alloc_cpu.cpp:1] DefaultCPUAllocator:',
    },
    Slurm: {
      log: 'slurmstepd: error: Detected 1 oom_kill event in StepId=4.0.',
      says: 'slurmstepd: error: Detected 1 oom_kill event in StepId=4.0.',
    },
  },
  nearMisses: {
    'the kill of another program': { log: [serving(0), kill('postgres'), serving(22)] },
    "SGLang's own teardown": {
      log: [launch(0), crash(5, 'KeyError: 1'), sigquit(5), 'Killed'],
      is: 'unhandled-exception',
    },
    'advice that mentions -9 for another code': {
      log: 'RuntimeError: Rank 0 scheduler died during initialization (exit code: -11). If exit code is -9 (SIGKILL), a common cause is the OS OOM killer.',
      is: 'unknown',
    },
    'a script that kills all children': {
      log: [
        serving(0),
        times(3, (n) => at(21, `Child process unexpectedly failed with an exit code 9. pid=${n + 70}`)),
      ],
    },
  },
} satisfies RuleCases;
