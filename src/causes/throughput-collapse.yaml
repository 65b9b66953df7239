# yaml-language-server: $schema=../../schemas/cause.json
id: throughput-collapse
title: Throughput collapse
explanation: The server became much slower at the same kind of work than it had been earlier.
family: load
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
lookalikes: [gpu-oom, host-oom, unhandled-exception, scheduler-hang, kv-cache-exhausted, gpu-hardware]
detector: throughputCollapseDetector
links:
  - { effects: [unbounded-queue, request-slots-full, decode-saturated, self], scope: worker, within: 30 }
advice:
  - use: findWhatSlowed
examples:
  fires:
    - name: decode that slows at the same batch size
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:01 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:02 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:03 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:04 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:05 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:06 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:07 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:15 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 160.00, #queue-req: 0
        [2026-06-18 20:00:23 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 160.00, #queue-req: 0
        [2026-06-18 20:00:31 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 160.00, #queue-req: 0
        [2026-06-18 20:00:39 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 160.00, #queue-req: 0
      as: warning
      says: a step takes 8.0 times as long as before, with 32 running
  silent:
    - name: a batch that drains
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 120, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 4800.00, #queue-req: 0
        [2026-06-18 20:00:01 TP0] Decode batch, #running-req: 110, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 4400.00, #queue-req: 0
        [2026-06-18 20:00:02 TP0] Decode batch, #running-req: 100, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 4000.00, #queue-req: 0
        [2026-06-18 20:00:03 TP0] Decode batch, #running-req: 90, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 3600.00, #queue-req: 0
        [2026-06-18 20:00:04 TP0] Decode batch, #running-req: 80, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 3200.00, #queue-req: 0
        [2026-06-18 20:00:05 TP0] Decode batch, #running-req: 70, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 2800.00, #queue-req: 0
        [2026-06-18 20:00:06 TP0] Decode batch, #running-req: 60, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 2400.00, #queue-req: 0
        [2026-06-18 20:00:07 TP0] Decode batch, #running-req: 50, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 2000.00, #queue-req: 0
        [2026-06-18 20:00:08 TP0] Decode batch, #running-req: 40, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1600.00, #queue-req: 0
        [2026-06-18 20:00:09 TP0] Decode batch, #running-req: 30, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 1200.00, #queue-req: 0
        [2026-06-18 20:00:10 TP0] Decode batch, #running-req: 20, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 800.00, #queue-req: 0
        [2026-06-18 20:00:11 TP0] Decode batch, #running-req: 10, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 400.00, #queue-req: 0
page:
  title: A busy worker became much slower
  about: The worker does much less work a second than it did earlier under load. A backlog and aborts follow, though no more requests arrive than before.
  recognised: |-
    - Prefill: three large back-to-back passes at about half the worker's usual speed or less.
    - Prefill after a light load: a queue in which the best pass is about half as fast as earlier passes, on prompts that are no longer.
    - Decode: a fall to a third of the usual speed, in total and for each request, that neither idle time nor more prefill explains. It lasts while the steps stay slow.
    - DP ranks may share the experts, so the prefill speed of all of them together must have fallen too.
    - It needs earlier lines in the same run to compare with.
  mistakenFor: |-
    - `unbounded-queue`, which is its effect.
    - Low printed throughput after a pause, or as a batch drains. SGLang averages idle time in, so those lines are not compared.
  todo: Check GPU clocks and throttling, other processes on the same GPUs or cores, kernels being compiled, and whether contexts have grown much longer.
