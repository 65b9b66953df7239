# yaml-language-server: $schema=../../schemas/cause.json
id: request-slots-full
title: Request slots full
explanation: The server ran as many requests at once as it is allowed to, so the rest had to wait.
family: load
source: python/sglang/srt/managers/scheduler.py
lookalikes: [gpu-oom, host-oom, unhandled-exception, scheduler-hang, kv-cache-exhausted, gpu-hardware]
detector: requestSlotsFullDetector
links:
  - { effects: [self, queue-limit-reached], scope: peers, within: 30, only: root }
advice:
  - use: addSlots
examples:
  silent:
    - name: a full batch with nobody waiting
      flags: max_running_requests=8
      serving: true
      line: 'Decode batch, #running-req: 8, #token: 900, token usage: 0.02, cuda graph: True, gen throughput (token/s): 300.00, #queue-req: 0'
page:
  title: Every request slot is taken
  about: "`--max-running-requests` limits how many requests run at once. Further ones wait, although prefill and the KV pool have room. In PD mode the slots are decode's, and the queue also shows in prefill's `#bootstrap-req`."
  recognised: Requests wait while `#running-req` stays at the limit, and prefill is not what takes the time. The limit comes from the flag or the start-up line. With neither, a level running set with a queue shows it. It is a warning from a wait of 30 s, or from `--wait`. From 8 s it is an incident when callers leave.
  mistakenFor: |-
    - `unbounded-queue`. More prefill workers change nothing here.
    - `kv-cache-exhausted`, where the running set is held down by token usage.
  todo: Raise `--max-running-requests` while the KV pool has room, in PD mode on decode. With DP attention it is the total over all ranks. `sgltriage plan` sizes it.
