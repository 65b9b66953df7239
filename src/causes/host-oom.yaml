# yaml-language-server: $schema=../../schemas/cause.json
id: host-oom
title: Host OOM
explanation: The server needed more main memory than its machine or container could give.
family: fault
source: https://github.com/torvalds/linux/blob/master/mm/oom_kill.c
harm: fault
lookalikes: [gpu-oom, gpu-hardware]
detector: hostOomDetector
matches:
  - on: [kernel]
    phrases: ['ut of memory: Kill']
    pattern: process \d+ \((?:sgl|python|pt_main|ray::)
    summary: { use: describeOomKill }
    advice:
      - use: relieveAfterOomKill
    examples:
      fires:
        - name: the kernel's line
          log: 'Jun 18 20:00:20 gpu01 kernel: Memory cgroup out of memory: Killed process 77 (sglang::schedul) total-vm:9kB, anon-rss:64000000kB'
          says: cgroup's memory limit ends sglang::schedul (pid 77), which held 64 GB
  - on: [unit, other]
    phrases:
      - killed by the OOM killer
      - result 'oom-kill'
      - systemd-oomd killed
      - OOM killer killed some processes
    harm: crash
    advice:
      - use: relieveHostMemory
        with: Raise MemoryMax in the unit, or free or add host RAM
    examples:
      fires:
        - log: |-
            Jun 18 20:00:00 gpu01 systemd[1]: Started sglang.service.
            Jun 18 20:00:01 gpu01 python3[7]: [2026-06-18 20:00:01] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000)
            Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: A process of this unit has been killed by the OOM killer.
        - log: |-
            Jun 18 20:00:00 gpu01 systemd[1]: Started sglang.service.
            Jun 18 20:00:01 gpu01 python3[7]: [2026-06-18 20:00:01] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000)
            Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: Failed with result 'oom-kill'.
        - log: |-
            Jun 18 20:00:00 gpu01 systemd[1]: Started sglang.service.
            Jun 18 20:00:01 gpu01 python3[7]: [2026-06-18 20:00:01] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000)
            Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: systemd-oomd killed 9 process(es) in this unit.
        - log: |-
            Jun 18 20:00:00 gpu01 systemd[1]: Started sglang.service.
            Jun 18 20:00:01 gpu01 python3[7]: [2026-06-18 20:00:01] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000)
            Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: The kernel OOM killer killed some processes in this unit.
  - phrases:
      - OOMKilled
      - oom_kill event
      - oom-kill event
      - node running low on memory
      - 'low on resource: memory'
      - Exceeded job memory limit
    pattern: '^(?!.*OOMKilled"?: ?false)'
    harm: crash
    advice:
      - use: raiseMemoryLimit
    examples:
      fires:
        - name: an evicted pod
          log: 'Warning  Evicted  kubelet  The node was low on resource: memory.'
          says: 'Warning  Evicted  kubelet  The node was low on resource: memory.'
        - name: Slurm
          log: 'slurmstepd: error: Detected 1 oom_kill event in StepId=4.0.'
          says: 'slurmstepd: error: Detected 1 oom_kill event in StepId=4.0.'
        - '    Reason:       OOMKilled'
        - 'slurmstepd: error: Detected 1 oom-kill event(s) in step 4.0 cgroup.'
        - 'ray.exceptions.OutOfMemoryError: Task was killed due to the node running low on memory.'
        - 'slurmstepd: error: Exceeded job memory limit'
  - on: [pod]
    when: podOomKilled
    harm: crash
    summary: { use: podSummary, with: '{thePod} is OOMKilled' }
    advice:
      - use: raisePodMemoryLimit
    restart: &byKubernetes
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
  - on: [pod]
    when: podEvictedForMemory
    harm: crash
    summary: { use: podSummary, with: 'pod {name} is evicted: {detail}' }
    advice:
      - use: relieveHostMemory
        with: 'Set resources.requests.memory to what the server really uses: a node that is short of RAM first evicts the pods that use more than they asked for'
    restart: *byKubernetes
  - phrases: [cudaHostRegister failed]
    summary: &cannotPin
      text: 'HiCache cannot pin its pool in host RAM: {text}'
    advice: &pinLess
      - use: pinLessHostMemory
      - text: 'Lift the limit on locked memory too: docker run --ulimit memlock=-1, or LimitMEMLOCK=infinity in the unit.'
        verify: The server reaches "ready to roll".
    restart: &pinsTheSame
      answer: does-not-help
      reason: each start asks to pin the same amount
    examples:
      fires:
        - name: a pool that cannot be pinned
          flags: tp_size=4, enable_hierarchical_cache=True, hicache_ratio=5.0, hicache_size=0
          raises: 'RuntimeError: cudaHostRegister failed (rc=2, out of memory) for ptr=0x1 size=9'
          frames: []
          says: Set --hicache-ratio 3
  # The driver reports a refused host allocation in the words of a GPU fault.
  - phrases: ['CUDA error: out of memory', 'CUDA error: invalid argument', 'HIP error: out of memory']
    frames: (?:memory_pool_host|pool_host/\w{1,30})\.py:(?:init_kv_buffer|alloc_with_\w{1,30}|__init__)$
    depth: 3
    summary: *cannotPin
    advice: *pinLess
    restart: *pinsTheSame
    examples:
      fires:
        - name: a pinned allocation that fails as a CUDA error
          flags: hicache_ratio=4.0, hicache_size=0
          raises: 'RuntimeError: CUDA error: invalid argument'
          frames: [sglang/srt/mem_cache/memory_pool_host.py:init_kv_buffer]
          says: Set --hicache-ratio 2.4
        - name: a ratio that cannot shrink
          flags: hicache_ratio=1.2, hicache_size=0
          raises: 'RuntimeError: CUDA error: out of memory'
          frames: [sglang/srt/mem_cache/memory_pool_host.py:init_kv_buffer]
          says: remove --enable-hierarchical-cache
        - flags: ''
          raises: 'RuntimeError: HIP error: out of memory'
          frames: [sglang/srt/mem_cache/memory_pool_host.py:init_kv_buffer]
  - phrases: [Cannot allocate memory, can't allocate memory, std::bad_alloc, MemoryError]
    pattern: DefaultCPUAllocator|Errno 12|unable to mmap|std::bad_alloc|^(?:[\w.]{1,60}_Array)?MemoryError
    advice:
      - use: relieveHostMemory
    examples:
      fires:
        - name: a failed host allocation
          log: "RuntimeError: [enforce fail at alloc_cpu.cpp:1] DefaultCPUAllocator: can't allocate memory"
          says: 'RuntimeError: [enforce fail at alloc_cpu.cpp:1] DefaultCPUAllocator:'
        - 'OSError: [Errno 12] Cannot allocate memory'
        - 'MemoryError: std::bad_alloc'
  - phrases: [exit code, Exit code, exitcode=, terminated with -9]
    when: reportsKilledChild
    strength: secondary
    probable: true
    step: process-died
    inWarnings: true
    summary: a child process dies of SIGKILL (exit code -9) with no error of its own
    advice:
      - use: confirmHostOom
    examples:
      fires:
        - name: a kill on a second node
          flags: nnodes=2, node_rank=1
          line: Scheduler or DataParallelController 70 terminated with -9
          says: dies of SIGKILL
        - name: a scheduler that dies of SIGKILL
          serving: true
          log: |-
            [2026-06-18 20:00:20] Subprocess scheduler_0 (pid=77) crashed with exit code -9. Triggering SIGQUIT for cleanup...
            [2026-06-18 20:00:20] Received sigquit from a child process. It usually means the child failed.
          says: Confirm it
        - flags: ''
          line: 'Exit code: -9'
        - flags: ''
          line: Child process unexpectedly failed with exitcode=9. pid=70
  - phrases: [Killed]
    pattern: ^Killed\s*$|\d Killed {2}
    when: startingAndAlive
    strength: secondary
    probable: true
    step: process-died
    summary: the shell reports "Killed" during start-up
    advice:
      - use: confirmHostOom
    examples:
      fires:
        - name: a kill with HiCache on
          flags: tp_size=4, enable_hierarchical_cache=True, hicache_ratio=5.0, hicache_size=0
          log: Killed
          says: 'Set --hicache-ratio 3 (now 5): HiCache takes that much RAM on each of 4 ranks'
        - name: a kill while weights load
          flags: ''
          log: |-
            [2026-06-18 20:00:05] Load weight begin. avail mem=79.00 GB
            Killed
          says: the shell reports "Killed" during start-up
examples:
  silent:
    - name: an invalid argument in a copy to the host pool
      flags: ''
      raises: 'RuntimeError: CUDA error: invalid argument'
      frames: [sglang/srt/mem_cache/memory_pool_host.py:backup_from_device_all_layer]
      is: cuda-fault
    - name: SGLang's own teardown
      flags: ''
      log: |-
        [2026-06-18 20:00:05 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        KeyError: 1
        [2026-06-18 20:00:05] Received sigquit from a child process. It usually means the child failed.
        Killed
      is: unhandled-exception
    - name: advice that mentions -9 for another code
      log: 'RuntimeError: Rank 0 scheduler died during initialization (exit code: -11). If exit code is -9 (SIGKILL), a common cause is the OS OOM killer.'
      is: unknown
    - name: a script that kills all children
      serving: true
      log: |-
        [2026-06-18 20:00:21] Child process unexpectedly failed with an exit code 9. pid=70
        [2026-06-18 20:00:21] Child process unexpectedly failed with an exit code 9. pid=71
        [2026-06-18 20:00:21] Child process unexpectedly failed with an exit code 9. pid=72
page:
  title: The host or the container ran out of RAM
  about: The kernel, a cgroup limit, systemd-oomd or a scheduler such as Slurm or Ray killed a process for its memory use, or a host allocation failed. A killed process writes no traceback.
  recognised: |-
    - The kernel's or the supervisor's own line about an SGLang or Python process.
    - `OOMKilled` in a pod's status, or a pod's eviction from a node that is short of memory. Exit code 137 alone is not enough.
    - A failed host allocation, or HiCache failing to pin its pool. That error can read `CUDA error: out of memory`, and the frames tell it from a GPU's.
    - Without those, a child that dies of SIGKILL with no earlier error, on any node. That is marked probable.
  mistakenFor: |-
    - SGLang's own teardown, which ends in SIGKILL after any crash.
    - `Rank N scheduler died during initialization`, which mentions the OOM killer whatever the exit code was.
  todo: |-
    Confirm a probable one with `journalctl -k`. If HiCache is on, cut `--hicache-size` or `--hicache-ratio` to 60%: each rank takes a pool of that size. Otherwise free or add RAM, or raise the limit. A server bound to one NUMA node has only that node's memory.

    In Kubernetes, raise `resources.limits.memory` after `OOMKilled`, and `resources.requests.memory` after an eviction. A `/dev/shm` with `medium: Memory` counts against the limit.

    When pinning fails, also lift the limit on locked memory: `docker run --ulimit memlock=-1`, or `LimitMEMLOCK=infinity` in a unit.
