# yaml-language-server: $schema=../../schemas/cause.json
id: hicache-no-benefit
title: HiCache is unlikely to help
explanation: The cache of prompts in main memory is unlikely to help this traffic.
kind: warning
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
verify: 'Throughput is the same without it.'
detector: hicacheNoBenefitDetector
advice:
  - text: Remove --enable-hierarchical-cache unless the traffic will share prefixes. It takes host RAM, adds no GPU memory and does not speed up new prompts.
    remove: [--enable-hierarchical-cache]
examples:
  fires:
    - name: prompts that share nothing
      flags: enable_hierarchical_cache=True
      log: |-
        [2026-06-18 19:59:59] The server is fired up and ready to roll!
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:09 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:18 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:27 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:36 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:45 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:54 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:03 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:12 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
      says: 0% of prompt tokens were reused
  silent:
    - name: prompts that share a prefix
      flags: enable_hierarchical_cache=True
      log: |-
        [2026-06-18 19:59:59] The server is fired up and ready to roll!
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:09 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:18 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:27 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:36 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:45 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:54 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:03 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:12 TP0] Prefill batch, #new-seq: 1, #new-token: 5000, #cached-token: 4000, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
page:
  title: HiCache is on, but prompts share little
  about: HiCache keeps reusable prefixes in host RAM. It adds no GPU memory and does not speed up new prompts.
  recognised: HiCache is enabled, and under 5% of at least 20,000 prompt tokens were reused. In the other direction, the advice for a backlog or a full pool suggests HiCache when reuse is 10% or more and KV usage reached 0.70. A log cannot show reuse that was lost to eviction, so both are estimates. With `--prometheus` the hits of each tier decide, and the warning comes when host and storage together served under 1% of the prompt tokens.
  mistakenFor: A cure for GPU memory pressure or a prefill backlog.
  todo: Remove `--enable-hierarchical-cache` unless the traffic will share prefixes.
