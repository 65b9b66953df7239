# yaml-language-server: $schema=../../schemas/cause.json
id: loose-queue-limit
title: Queue limit never reached
explanation: The limit on the queue is too high to prevent long waits.
kind: warning
source: python/sglang/srt/managers/scheduler.py
detector: looseQueueLimitDetector
advice:
  - use: tightenQueueLimit
examples:
  fires:
    - name: long waits below the limit
      flags: max_queued_requests=32
      log: |-
        [2026-06-18 19:59:59] The server is fired up and ready to roll!
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:02 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:04 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:06 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:08 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:10 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:12 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:14 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:16 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 409600, cuda graph: False, input throughput (token/s): 4096.00
      says: 'never reached: the queue peaked at 20, yet 100 s'
      also: [unbounded-queue]
  silent:
    - name: short waits below the limit
      flags: max_queued_requests=32
      log: |-
        [2026-06-18 19:59:59] The server is fired up and ready to roll!
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:02 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:04 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:06 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:08 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:10 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:12 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:14 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:16 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 20, #pending-token: 9000, cuda graph: False, input throughput (token/s): 4096.00
page:
  title: The queue limit is too high to matter
  about: '`--max-queued-requests` counts requests, not tokens. With long prompts, a queue below the limit can hold minutes of work.'
  recognised: A backlog of 30 s or more on a server whose queue never reached its limit.
  mistakenFor: Protection from overload.
  todo: Lower the limit to acceptable wait × busy throughput ÷ mean prompt length.
