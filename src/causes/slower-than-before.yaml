# yaml-language-server: $schema=../../schemas/cause.json
id: slower-than-before
title: Slower than before
explanation: The server takes at least a fifth longer for the same size of batch than it did earlier in the log.
kind: warning
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
verify: 'sgltriage speed shows the earlier step times again.'
detector: slowerThanBeforeDetector
advice:
  - 'If it began with a restart, try the earlier image and flags on one worker, one change at a time. Otherwise check its GPUs for throttling and for other processes.'
examples:
  fires:
    - name: steps that take a quarter longer for two minutes
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:00:10 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:00:20 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:00:30 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:00:40 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:00:50 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:10 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:20 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:40 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:01:50 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:02:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 125.00, #queue-req: 0
        [2026-06-18 20:02:10 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:02:20 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:02:30 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:02:40 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:02:50 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:10 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:20 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:30 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:40 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:03:50 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:04:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
        [2026-06-18 20:04:10 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, gen throughput (token/s): 100.00, #queue-req: 0
      as: warning
      says: a decode step at batch size 32 takes 320 ms, against 256 ms before
  silent:
    - name: fewer tokens a second from a smaller batch
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:00:30 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:01:00 TP0] Decode batch, #running-req: 32, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 1280.00, #queue-req: 0
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 8, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 320.00, #queue-req: 0
        [2026-06-18 20:02:00 TP0] Decode batch, #running-req: 8, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 320.00, #queue-req: 0
        [2026-06-18 20:02:30 TP0] Decode batch, #running-req: 8, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 320.00, #queue-req: 0
page:
  about: A decode step or a prefill pass takes at least a fifth longer than it did earlier, at the same batch size. The warning says when that began, and what a restart changed then.
  recognised: |-
    - Only steps that no prefill and no idle time interrupted are compared, and the difference must exceed their scatter.
    - Without a restart, the old and the new speed must each have held for two minutes.
    - Another model, or contexts that grew by enough to explain it, give no warning.
  mistakenFor: |-
    - `throughput-collapse`, a sudden fall to half or less within one run. That is reported in its place.
    - Lower throughput under a lighter load.
  todo: Run `sgltriage speed` to see which batch sizes slowed. After a restart, try the earlier image and flags, one change at a time. Otherwise check GPU clocks and other processes on the same GPUs.
