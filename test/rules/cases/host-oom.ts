import { dies, saying } from '../../deployment/saying.js';
import { at, crash, launch, serving, sigquit, times } from '../../support/lines.js';
import { ended, event, listOf, OLD, pod, running } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const kill = (name: string) =>
  `Jun 18 20:00:20 gpu01 kernel: Memory cgroup out of memory: Killed process 77 (${name}) total-vm:9kB, anon-rss:64000000kB`;

const HICACHE = 'tp_size=4, enable_hierarchical_cache=True, hicache_ratio=5.0, hicache_size=0';
const POOL = 'mem_cache/memory_pool_host.py:init_kv_buffer';

export default {
  fires: {
    ...saying({
      'a kill with HiCache on': [
        [launch(0, HICACHE), 'Killed'],
        'Set --hicache-ratio 3 (now 5): HiCache takes that much RAM on each of 4 ranks',
      ],
      'a kill on a second node': [
        [launch(0, 'nnodes=2, node_rank=1'), at(90, 'Scheduler or DataParallelController 70 terminated with -9')],
        'dies of SIGKILL',
      ],
      'a pool that cannot be pinned': [
        dies(HICACHE, 'RuntimeError: cudaHostRegister failed (rc=2, out of memory) for ptr=0x1 size=9'),
        'Set --hicache-ratio 3',
      ],
      'a pinned allocation that fails as a CUDA error': [
        dies('hicache_ratio=4.0, hicache_size=0', 'RuntimeError: CUDA error: invalid argument', POOL),
        'Set --hicache-ratio 2.4',
      ],
      'a ratio that cannot shrink': [
        dies('hicache_ratio=1.2, hicache_size=0', 'RuntimeError: CUDA error: out of memory', POOL),
        'remove --enable-hierarchical-cache',
      ],
    }),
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
    'an OOMKilled container': {
      log: listOf(pod(OLD, { state: running(70), lastState: ended('OOMKilled', 137, 0, 60), restarts: 1 })),
      says: "Raise the container's resources.limits.memory above 200Gi",
    },
    "an eviction's event": {
      log: listOf(event(OLD, 60, 'Evicted', 'The node was low on resource: memory.')),
      says: 'Set resources.requests.memory',
    },
  },
  examples: [
    dies('', 'RuntimeError: HIP error: out of memory', POOL),
    ...[
      'A process of this unit has been killed by the OOM killer.',
      "Failed with result 'oom-kill'.",
      'systemd-oomd killed 9 process(es) in this unit.',
      'The kernel OOM killer killed some processes in this unit.',
    ].map((said) => [
      'Jun 18 20:00:00 gpu01 systemd[1]: Started sglang.service.',
      `Jun 18 20:00:01 gpu01 python3[7]: ${launch(1)}`,
      `Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: ${said}`,
    ]),
    '    Reason:       OOMKilled',
    'slurmstepd: error: Detected 1 oom-kill event(s) in step 4.0 cgroup.',
    'ray.exceptions.OutOfMemoryError: Task was killed due to the node running low on memory.',
    'slurmstepd: error: Exceeded job memory limit',
    'OSError: [Errno 12] Cannot allocate memory',
    'MemoryError: std::bad_alloc',
    [launch(0), at(5, 'Exit code: -9')],
    [launch(0), at(5, 'Child process unexpectedly failed with exitcode=9. pid=70')],
  ],
  nearMisses: {
    'an invalid argument in a copy to the host pool': {
      log: dies(
        '',
        'RuntimeError: CUDA error: invalid argument',
        'mem_cache/memory_pool_host.py:backup_from_device_all_layer',
      ),
      is: 'cuda-fault',
    },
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
