# yaml-language-server: $schema=../../schemas/cause.json
id: shm-exhausted
title: Shared memory exhausted
explanation: The server's processes ran out of the shared memory through which they talk to each other.
family: fault
source: https://github.com/NVIDIA/nccl/blob/master/src/misc/shmutils.cc
harm: fault
verify: df -h /dev/shm shows free space while the server runs.
lookalikes: [host-oom]
restartFails: /dev/shm will be as small as before
matches:
  - phrases: [/dev/shm, shared memory, </torch_]
    pattern: (?i)Error while (?:creating|attaching to) shared memory|failed to extend /dev/shm|No space left|insufficient shared memory|out of shared memory|unable to (?:write to file|allocate shared memory|open shared memory)
    inWarnings: true
    examples:
      fires:
        - name: the last line under an NCCL error
          log: |-
            RuntimeError: NCCL error: unhandled system error
            Error while creating shared memory segment /dev/shm/nccl-abc (size 100)
          says: --shm-size
        - name: PyTorch's shared tensors
          log: 'RuntimeError: unable to write to file </torch_1_2_3>: No space left on device (28)'
          says: 'RuntimeError: unable to write to file </torch_1_2_3>: No space left'
        - 'RuntimeError: unable to allocate shared memory(shm) for file </torch_1_2_3>'
  - on: [exception]
    phrases: [No space left on device]
    frames: shared_memory|shm_broadcast|multiprocessing/synchronize
    examples:
      fires:
        - raises: 'OSError: [Errno 28] No space left on device'
          frames: [multiprocessing/synchronize.py:__init__]
  - phrases: [Bus error, exit code -7., '(exit code: -7)', SIGBUS]
    strength: generic
    probable: true
    examples:
      fires:
        - name: a bus error
          flags: ''
          log: |-
            Fatal Python error: Bus error
            [2026-06-18 20:00:01] Received sigquit from a child process. It usually means the child failed.
          says: 'Fatal Python error: Bus error'
        - flags: ''
          line: Subprocess scheduler_0 (pid=7) crashed with exit code -7. Triggering SIGQUIT for cleanup...
        - flags: ''
          log: 'RuntimeError: Rank 0 scheduler died during initialization (exit code: -7).'
        - flags: ''
          log: Signal 7 (SIGBUS) received by PID 7
advice:
  - text: 'Give the container more /dev/shm: docker run --shm-size 32g or --ipc=host, or in Kubernetes an emptyDir with medium: Memory at /dev/shm.'
    changes:
      - { target: container, setting: --shm-size, value: 32g }
  - text: If it is large already, stop the servers on this host and delete the nccl-* and torch_* files that dead ones left in /dev/shm.
    verify: df -h /dev/shm shows little in use before the start.
examples:
  silent:
    - name: a kernel's on-chip shared memory
      raises: 'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 2, Hardware limit: 1.'
      is: unhandled-exception
page:
  title: /dev/shm is too small
  about: NCCL and PyTorch pass data between processes through `/dev/shm`, and a container gets only 64 MB by default.
  recognised: A failure to create or grow a shared memory segment, often as the last line of a generic NCCL error. A bus error alone is marked probable.
  mistakenFor: |-
    - `nccl-failure`, which is its effect.
    - Triton's `out of resource: shared memory`, which is about memory on the GPU chip.
  todo: 'In Docker use `--shm-size 32g` or `--ipc=host`, or mount an `emptyDir` with `medium: Memory` at `/dev/shm` in Kubernetes.'
