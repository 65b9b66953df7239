# yaml-language-server: $schema=../../schemas/cause.json
id: unbounded-queue
title: Unbounded prefill queue
explanation: Prompts arrived faster than the server could read them, and no limit kept the queue short, so the wait kept growing.
family: load
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
lookalikes:
  - gpu-oom
  - host-oom
  - unhandled-exception
  - scheduler-hang
  - kv-cache-exhausted
  - throughput-collapse
  - gpu-hardware
detector: unboundedQueueDetector
links:
  # A queue that dips for a moment, or meets a limit on its way, is still one overload.
  - { effects: [self, queue-limit-reached], scope: peers, within: 30, only: root }
  # Starved answers, or in PD mode the short prompts at the end of the queue, reach decode all at once.
  - { effects: [decode-saturated], scope: peers, within: 10 }
advice:
  - use: boundTheQueue
examples:
  silent:
    - name: the first line after an idle hour
      line: 'Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 4, #pending-token: 30000, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 2.30'
page:
  title: More work waits than callers will wait for
  about: Requests arrive faster than they can be started, and nothing limits admission. Callers give up. In PD mode their aborts show as `KVTransferError … Aborted by AbortReq` on every rank. On a unified server prefill goes first, so the running answers starve too.
  recognised: "The backlog is the work in every queue before compute, in seconds at the worker's own speed, held to the drain that the log shows. It is a warning from 30 s, or from `--wait`. From 8 s it is an incident when more callers than usual leave during it, by their lines or because waiting requests vanish uncomputed. On a unified server the same goes for answers that stand still behind prefill while requests keep coming, from 20 s, however short the queue. [The account of work](../account.md) has the method."
  mistakenFor: |-
    - An OOM or a deadlock, because the cluster looks stuck. The same process serves throughout.
    - `kv-transport-failure`, because of the word `KVTransferError`.
    - `request-slots-full` and `kv-cache-exhausted`, where the queue waits for room. Starved requests can fill that room too, but then prefill ran out first.
    - `throughput-collapse`, which has the same queue at a lower speed.
  todo: |-
    Do not restart: the queue drains by itself. The DO line takes its numbers from `sgltriage plan`, which replays the logged load.

    - Outside PD mode, `--max-queued-requests` cures a burst. Under lasting load the running answers still starve, so cap requests in flight.
    - In PD mode that flag does nothing. Cap requests in flight in a proxy before the router. `sgltriage plan --emit nginx` writes the configuration.
    - Where normal requests spend long decoding, cap long prompts only. A cap on all requests would refuse the normal traffic.
    - The router's `--max-concurrent-requests` is no true cap, because its bucket refills every second.
    - A cap turns time-outs into quick refusals. Only more capacity, shorter prompts or more prefix reuse serve more.
