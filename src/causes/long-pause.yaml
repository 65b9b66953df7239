# yaml-language-server: $schema=../../schemas/cause.json
id: long-pause
title: A long pause in mid-answer
explanation: The server stood still for a long time in the middle of a request, and then went on by itself.
kind: warning
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
verify: After a restart, the first prompt of this size is answered without a pause.
detector: longPauseDetector
advice: 'Send the same prompt again. If it is quick now, a kernel was being compiled: keep ~/.cache and ~/.triton between starts, and warm up with prompts of this size. If not, run py-spy dump on sglang::scheduler during the pause.'
examples:
  fires:
    - name: a minute and a half between a prompt and its answer
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 0.44, #queue-req: 0
        [2026-06-18 20:01:31 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:32 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:33 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
      as: warning
      says: answers stand still for 1m 30s after a prefill of 8,000 tokens
  silent:
    - name: half a minute
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 1.30, #queue-req: 0
        [2026-06-18 20:00:31 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:00:32 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:00:33 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
    - name: lines cut out of a paste
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:31 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:32 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:33 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
    - name: a server that is always this slow
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 0.44, #queue-req: 0
        [2026-06-18 20:03:00 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 0.44, #queue-req: 0
        [2026-06-18 20:04:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 0.44, #queue-req: 0
    - name: a smaller request's answer after an idle time
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 12000, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:01:30 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 0.44, #queue-req: 0
        [2026-06-18 20:01:31 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:32 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
        [2026-06-18 20:01:33 TP0] Decode batch, #running-req: 1, #token: 9000, token usage: 0.10, cuda graph: True, gen throughput (token/s): 50.00, #queue-req: 0
page:
  about: A request was prefilled, nothing happened for 45 s or more, and then its answer went on at the usual speed. No request is seen to fail, so this is a warning. The usual reason is a kernel that is compiled on first use.
  recognised: A prefill line is followed, after the silence, by a decode line with no new request between. That line's throughput must be low enough to cover the whole silence, so a log with lines cut out does not count.
  mistakenFor: |-
    - An idle server, whose next line would be a prefill line.
    - `scheduler-hang`, in which requests or health checks fail.
  todo: Send the same prompt again. If it is quick, keep the kernel caches in `~/.cache` and `~/.triton` between starts, and send a prompt of that size before the server takes traffic. If it pauses again, run `py-spy dump` on `sglang::scheduler` meanwhile.
