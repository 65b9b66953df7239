# yaml-language-server: $schema=../../schemas/cause.json
id: kv-cache-exhausted
title: KV pool full
explanation: The memory set aside for requests in progress filled up, which left no room for more.
family: load
source: python/sglang/srt/managers/scheduler.py
harm: fault
lookalikes:
  - gpu-oom
  - host-oom
  - unhandled-exception
  - unbounded-queue
  - kv-transport-failure
  - gpu-hardware
detector: kvCacheExhaustedDetector
links:
  - { effects: [unbounded-queue, request-slots-full, throughput-collapse, self], scope: peers, within: 30 }
  - { effects: [queue-limit-reached], scope: peers, within: 15, only: episode }
  - { effects: [http-errors], scope: peers, within: 5 }
matches:
  - phrases: [KV cache pool is full, ecode out of memory happened]
    harm: none
    step: retraction
    inWarnings: true
    summary: the KV pool is full, so running requests are retracted and queued again
    examples:
      fires:
        - name: retractions
          line: 'KV cache pool is full. Retract requests. #retracted_reqs: 2, #new_token_ratio: 0.1000 -> 0.5000'
          as: warning
          says: the KV pool is full, so running requests are retracted and queued
        - line: 'Decode out of memory happened. #retracted_reqs: 1'
        - line: 'KV cache pool is full. Retract requests. #retracted_reqs: 1'
  - phrases: ['retract_decode: aborted last request']
    harm: requests
    countsAs: error
    summary: the KV pool cannot hold even the last running request, which is aborted
    examples:
      fires:
        - line: 'retract_decode: aborted last request abcd due to OOM'
  - phrases:
      - ut of memory. Try to lower your batch size
      - Failed to allocate KV
      - KV cache is full! Bug in memory
      - ut of memory even after retracting
      - No space left for only one request
    summary:
      use: describeExhaustedPool
    advice:
      - use: cureExhaustedPool
        with: full
    examples:
      fires:
        - name: a failed pool allocation
          log: |-
            [2026-06-18 20:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: Prefill out of memory. Try to lower your batch size.
            Try to allocate 4096 tokens.
          says: 4,096 tokens
        - raises: 'RuntimeError: Decode out of memory. Try to lower your batch size.'
        - raises: 'RuntimeError: Failed to allocate KV cache'
        - raises: 'AssertionError: KV cache is full! Bug in memory estimation.'
        - raises: 'RuntimeError: Out of memory even after retracting all other requests'
        - raises: 'AssertionError: No space left for only one request'
  - phrases: [Not enough space for mamba, Can not alloc mamba]
    summary:
      use: describeExhaustedPool
    advice:
      - use: cureExhaustedPool
        with: mamba
    examples:
      fires:
        - name: a Mamba pool that runs out
          raises: 'AssertionError: Not enough space for mamba cache'
          says: --mamba-full-memory-ratio
        - raises: 'AssertionError: Not enough space for mamba cache'
        - raises: 'AssertionError: Can not alloc mamba cache'
  - phrases: [alloc_req_slots runs out of memory, req_pool_indices is full]
    summary:
      use: describeExhaustedPool
    advice:
      - use: cureExhaustedPool
        with: slots
    examples:
      fires:
        - raises: 'RuntimeError: alloc_req_slots runs out of memory.'
        - raises: 'AssertionError: req_pool_indices is full! There is a bug in memory estimation.'
advice:
  - use: relieveKvPool
examples:
  fires:
    - name: a full sliding-window pool
      line: 'Decode batch, #running-req: 9, #full token: 900, full token usage: 0.20, #swa token: 99, swa token usage: 0.99, #queue-req: 5'
      as: warning
      says: --swa-full-tokens-ratio
  silent:
    - name: room reserved for KV that prefill has yet to send
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:01 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:02 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:03 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:04 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:05 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:06 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:07 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:08 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.95, pre-allocated usage: 0.90, #prealloc-req: 4, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
    - name: a CUDA OOM
      raises: 'torch.OutOfMemoryError: CUDA out of memory.'
      is: gpu-oom
page:
  title: The KV token pool is full
  about: The pool that holds KV for running requests has no room. New requests wait, and running ones may be retracted and computed again. A failed pool allocation is fatal.
  recognised: |-
    - Usage of 0.90 or more in the fullest of the full, sliding-window and Mamba pools while requests wait, or 0.99 in any case.
    - `KV cache pool is full. Retract requests.`, and its older wording `Decode out of memory happened.`
    - `Prefill out of memory. Try to lower your batch size.`, and its decode form.
  mistakenFor: |-
    - `gpu-oom`. The pool is allocated at start-up, so its usage says nothing about free GPU memory, and the cures are opposite.
    - `unbounded-queue` on a unified server, where requests that prefill has starved fill the pool. A larger pool would not help.
    - `request-slots-full`. With the radix cache off, the Mamba pool is sized to `--max-running-requests`, so a full batch fills it.
    - A prefill backlog in PD mode, which fills decode's pool with reserved room. That is told by `pre-allocated usage`.
  todo: |-
    The advice names the pool that is full, and that pool's cure.

    - The full pool: lift a `--max-total-tokens` cap, raise `--mem-fraction-static` while the GPUs have memory to spare, or store KV in FP8. In PD mode `--kv-cache-dtype` must change on both sides.
    - The sliding-window pool: raise `--swa-full-tokens-ratio`.
    - The Mamba pool: raise `--mamba-full-memory-ratio`.
    - Request slots: change `--max-running-requests`. With DP attention it is the total over all ranks.
