# yaml-language-server: $schema=../../schemas/cause.json
id: kv-pool-leak
title: KV pool leak
explanation: The server found that it had lost track of some of the memory that it keeps for requests, which is a bug in SGLang.
family: fault
source: python/sglang/srt/managers/scheduler_components/invariant_checker.py
harm: fault
lookalikes: [host-oom]
matches:
  - phrases: [memory leak detected, pool leak detected]
    inWarnings: true
    summary:
      use: poolLeakSummary
    advice:
      - use: softenIdleCheck
      - use: avoidPoolLeak
    examples:
      fires:
        - name: a leak that the server can outlive
          flags: ''
          raises: 'ValueError: pool memory leak detected! [full] total=100, available=90'
          frames: []
          says: Set SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_IDLE=0
        - name: slots that are counted twice
          flags: enable_mixed_chunk=True
          raises: 'ValueError: pool memory leak detected! [full] total=100, available=110'
          frames: []
          says: |-
            twice
            Try without --enable-mixed-chunk
        - name: a leak in the second pool
          log: |-
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            ValueError: pool memory leak detected! [full] total=1000, available=600, evictable=400, protected=0
            [swa] total=500, available=100, evictable=144, protected=0
          says: the swa pool has lost 256 of 500 slots
        - name: a leak of request slots
          log: 'ValueError: req_to_token_pool memory leak detected! available_size=62, total_size=64'
          says: the req_to_token pool has lost 2 of 64 slots
        - line: KV cache pool leak detected!
  # This check runs under load, and no variable softens it.
  - phrases: [Mem Leak Detected]
    summary:
      use: poolLeakSummary
    advice:
      - use: avoidPoolLeak
    examples:
      fires:
        - name: a leak found under load
          flags: tp_size=1
          raises: 'AssertionError: Full Pool Mem Leak Detected!'
          frames: []
          says: --disable-radix-cache
examples:
  silent:
    - name: leaked semaphores at exit
      serving: true
      log: 'resource_tracker.py:1: UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects'
page:
  title: SGLang's count of KV slots does not add up
  about: When it goes idle, the scheduler checks that free, evictable and protected slots sum to the pool's size. A mismatch is a bookkeeping bug, and is fatal by default.
  recognised: '`memory leak detected!`. sgltriage works out from the figures which pool is off and by how much.'
  mistakenFor: An OOM. No memory ran out.
  todo: |-
    From v0.5.6, `SGLANG_ENABLE_STRICT_MEM_CHECK_DURING_IDLE=0` keeps the server up, though the lost slots stay lost. It is not advised when slots are counted twice, because two requests could then share one.

    To avoid the bug, turn off speculative decoding, HiCache, mixed chunks or priority scheduling, one at a time. With none of those on, try `--disable-radix-cache`. For a lasting fix, upgrade or report the figures.
