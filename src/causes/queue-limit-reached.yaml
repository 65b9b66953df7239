# yaml-language-server: $schema=../../schemas/cause.json
id: queue-limit-reached
title: Queue limit reached
explanation: More requests arrived than the queue was allowed to hold, so the rest were turned away.
family: load
source: python/sglang/srt/managers/scheduler.py
harm: requests
verify: The router logs no 429 or 408 at normal load.
lookalikes: [gpu-oom, host-oom, unhandled-exception, scheduler-hang, kv-cache-exhausted]
detector: queueLimitReachedDetector
links:
  - { effects: [self], scope: peers, within: 60 }
  # The router counts a 503 against the breaker, which then stays open for a minute.
  - { effects: [failed-request], scope: peers, within: 70 }
matches:
  - phrases:
      - The request queue is full
      - aborted by a higher priority request
      - Request waiting timeout reached
      - Request running timeout reached
    inWarnings: true
    examples:
      fires:
        - name: the message in a client
          log: "openai.InternalServerError: Error code: 503 - {'message': 'The request queue is full.'}"
          says: "openai.InternalServerError: Error code: 503 - {'message': 'The"
        - line: The request queue is full.
        - line: The request is aborted by a higher priority request.
        - line: Request waiting timeout reached.
        - line: Request running timeout reached.
  - on: [router, other]
    phrases:
      - queue is full, returning 429
      - queuing is disabled, returning 429
      - already timed out in queue
      - timed out waiting for token
    advice: The router's own limiter refused them. Compare --max-concurrent-requests, --rate-limit-tokens-per-second and --queue-size with what the servers can take.
    examples:
      fires:
        - name: the router's limiter
          log: '2026-06-18 20:00:00  WARN smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Request queue is full, returning 429'
          says: --queue-size
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Request queue is full, returning 429'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No tokens available and queuing is disabled, returning 429'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Request already timed out in queue'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Queue: request timed out waiting for token'
  - on: [response]
    when: repliesThrottled
    countsAs: refusal
    summary: requests are refused with 429 or 408
    examples:
      fires:
        - line: 'INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 429 Too Many Requests'
advice:
  - use: serveRefusedLoad
examples:
  silent:
    - name: 503s while draining
      flags: ''
      serving: true
      log: |-
        [2026-06-18 20:00:30] SIGTERM received. signum=None frame=None.
        [2026-06-18 20:00:31] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:31] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:31] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:31] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:31] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable
page:
  title: A limit refused requests
  about: "An admission limit turned requests away: `--max-queued-requests` on a server, or the router's limiter. It did its job only if nobody timed out. Otherwise the cause is the resource that ran out."
  recognised: |-
    - The queue hovers at or just under `--max-queued-requests`, outside PD mode. The scheduler prints nothing when it refuses, and a refused stream is logged as 200. Those are counted from the good replies that no batch accounts for, as a lower bound.
    - 503s from a busy server that has a queue.
    - 429 or 408 from the router's limiter, or the refusal's text in a client's log.
  mistakenFor: |-
    - `no-healthy-workers`: the router counts 503s against its circuit breaker, and then refuses everything for a minute.
    - 503s from a server that is starting or draining, which are ordinary.
  todo: Add capacity, or have callers back off and retry. Raise the limit only if callers can wait longer.
