# yaml-language-server: $schema=../../schemas/cause.json
id: decode-saturated
title: Decode is saturated
explanation: Requests arrived faster than the server could finish their answers, so more and more ran at once and every answer slowed down.
family: load
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
lookalikes: [gpu-oom, host-oom, unhandled-exception, scheduler-hang, kv-cache-exhausted, gpu-hardware]
detector: decodeSaturatedDetector
links:
  # The running set goes on to fill whatever room there is.
  - effects: [self, queue-limit-reached, request-slots-full]
    scope: peers
    within: 30
    only: root
  # Its steps grow so long that prompts wait for their turn.
  - { effects: [unbounded-queue], scope: worker, within: 0 }
advice:
  - use: relieveDecode
examples:
  silent:
    - name: one large batch
      line: 'Decode batch, #running-req: 900, #token: 90000, token usage: 0.20, cuda graph: False, gen throughput (token/s): 3000.00, #queue-req: 0'
page:
  title: Answers slow down as more of them run
  about: Every request is admitted, so the queue stays empty. Each decode step takes longer as the batch grows, until answers outlast their callers. On GPUs the step also jumps where the batch outgrows the CUDA graphs.
  recognised: '`#running-req` sets new highs line after line, and a step, without the time that prefill takes, is several times as long as the best in the log. It is a warning from 2.5 times. From twice it is an incident when callers leave, and so it is where only the whole step, prefill included, takes twice as long and answers take 25 s or more. A benchmark that jumps to a fixed concurrency and stays there is neither.'
  mistakenFor: |-
    - `client-abort`, because nothing is queued.
    - `throughput-collapse`, where the same batch gets slower. Here tokens a second hold or rise.
    - `unbounded-queue`, where prefill takes the time and the answers stand still.
  todo: Do not restart. Cap requests in flight so that those admitted finish in time, or add decode capacity. `sgltriage plan` sizes both. `--max-queued-requests` alone does nothing, because there is no queue.
