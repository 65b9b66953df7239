# yaml-language-server: $schema=../../schemas/cause.json
id: inert-queue-limit
title: Queue limit has no effect
explanation: A limit on the queue is set, but it has no effect in this mode.
kind: warning
source: python/sglang/srt/managers/scheduler.py
verify: 'Under a burst the proxy refuses the excess, and #queue-req stays under the cap.'
detector: inertQueueLimitDetector
advice: Cap requests in flight in a proxy before the router, or in the client.
examples:
  fires:
    - name: a limit in PD mode
      flags: max_queued_requests=32, disaggregation_mode='decode'
      line: The server is fired up and ready to roll!
      says: --max-queued-requests 32 has no effect
    - name: the same in the dict form
      line: "server_args={'api_key': 'x, y', 'sizes': [1, 2], 'max_queued_requests': 8, 'disaggregation_mode': 'prefill'}"
      says: --max-queued-requests 8 has no effect in PD mode
  silent:
    - name: a limit outside PD mode
      log: "[2026-06-18 20:00:00] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000, max_queued_requests=32, disaggregation_mode='null')"
    - name: the largest integer, which means no limit
      log: "[2026-06-18 20:00:00] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000, max_queued_requests=9223372036854775807, disaggregation_mode='decode')"
page:
  title: --max-queued-requests is set in PD mode
  about: SGLang enforces `--max-queued-requests` only when disaggregation is off. On a prefill or decode server it does nothing.
  recognised: The latest start-up arguments of a PD server set the flag.
  mistakenFor: A fix for `unbounded-queue`.
  todo: Cap requests in flight in a proxy before the router, or in the client.
