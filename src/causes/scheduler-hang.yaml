# yaml-language-server: $schema=../../schemas/cause.json
id: scheduler-hang
title: Scheduler hang
explanation: The process that runs the model stopped making progress, although it was still alive.
family: stall
source: python/sglang/srt/utils/watchdog.py
harm: fault
lookalikes: [unbounded-queue, kv-cache-exhausted, host-oom, gpu-hardware]
detector: schedulerHangDetector
matches:
  - phrases: [atchdog timeout (self.watchdog_timeout]
    pattern: ^(?!.*soft=True)
    strength: byFrames
    harm: crash
  - phrases: [atchdog timeout (self.watchdog_timeout]
    strength: byFrames
    examples:
      fires:
        - line: Scheduler watchdog timeout (self.watchdog_timeout=300, self.soft=True)
  # py-spy's own first line, and faulthandler's: someone may have taken the dump by hand.
  - phrases: [': sglang::scheduler', 'Timeout (0:']
    pattern: '^(?:Process \d+: |Timeout \([\d:.]+\)!)'
    strength: secondary
    probable: true
    stacks: dump
    summary: stacks are dumped
    examples:
      fires:
        - serving: true
          log: 'Process 500: sglang::scheduler_TP0'
        - serving: true
          log: Timeout (0:05:00)!
  # The watchdog dumps stacks first, and a paste may hold only that part.
  - phrases: [Pyspy failed to dump PID, Pyspy failed (, Pyspy dump for PID]
    strength: secondary
    probable: true
    stacks: dump
    summary: the watchdog dumps stacks
    examples:
      fires:
        - line: 'Pyspy failed to dump PID 500. Error: permission denied'
        - line: 'Pyspy failed (py-spy dump --pid 500). Error: permission denied'
        - line: 'Pyspy dump for PID 500:'
advice:
  - use: cureSchedulerHang
examples:
  fires:
    - name: a silent prefill before the watchdog has spoken
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 600, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:10 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb0' req.bootstrap_room=7000000000000000000 with exception KVTransferError(bootstrap_room=7000000000000000000): Aborted by AbortReq.
        [2026-06-18 20:01:20 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by AbortReq.
        [2026-06-18 20:01:30 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb2' req.bootstrap_room=7000000000000000002 with exception KVTransferError(bootstrap_room=7000000000000000002): Aborted by AbortReq.
        [2026-06-18 20:01:40 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb3' req.bootstrap_room=7000000000000000003 with exception KVTransferError(bootstrap_room=7000000000000000003): Aborted by AbortReq.
        [2026-06-18 20:01:50 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb4' req.bootstrap_room=7000000000000000004 with exception KVTransferError(bootstrap_room=7000000000000000004): Aborted by AbortReq.
        [2026-06-18 20:02:00 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb5' req.bootstrap_room=7000000000000000005 with exception KVTransferError(bootstrap_room=7000000000000000005): Aborted by AbortReq.
      says: Take stacks now
  silent:
    - name: the watchdog after a GPU fault
      serving: true
      log: |-
        Memory access fault by GPU node-4 on address 0x7f00.
        [2026-06-18 20:05:40 TP0] Scheduler watchdog timeout (self.watchdog_timeout=300, self.soft=False)
      is: cuda-fault
page:
  title: The scheduler stopped making progress
  about: The process is alive, but finishes no batch.
  recognised: |-
    - The watchdog's line. The hang is dated from the last batch, so aborts that were logged before the watchdog are still its effects.
    - Without the watchdog, and marked probable: 45 s or more with no batch while at least three requests fail waiting for this worker, or while health checks fail.
  mistakenFor: |-
    - An idle server, which is just as silent.
    - `cuda-fault` or a crash on one rank, which stalls the others.
  todo: |-
    The watchdog dumps each rank's stack with py-spy. sgltriage groups the ranks by where they are, and names the odd one out with its frame. It reads faulthandler's dumps too, and a `py-spy dump` that you took by hand.

    - **A kernel build.** This is no deadlock. Raise `--watchdog-timeout` to 1800 and keep the kernel cache. For DeepGEMM, run `python3 -m sglang.compile_deep_gemm` first.
    - **A build's lock, with no rank building.** Stop the server and delete the stale lock file.
    - **A HiCache collective.** The ranks disagree about the cache. Upgrade, or remove `--enable-hierarchical-cache`.
    - **One rank in other code.** Turn off the feature on its stack.
    - **A wait for the GPU, or every rank in one collective.** The stacks do not show the reason. With several nodes, read all their logs together. Then try in turn: no speculative decoding or other optional feature, `--disable-custom-all-reduce`, and no graphs.
    - **A rank with no stack, while the rest wait.** It is suspended, or held by a driver. Look at its state in `ps` and at the kernel's lines.

    If the log has no stacks, install py-spy beside the server. In a container it needs the `SYS_PTRACE` capability.
