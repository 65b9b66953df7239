# yaml-language-server: $schema=../../schemas/cause.json
id: http-errors
title: Requests failed
explanation: Requests were answered with errors.
kind: symptom
family: failed-request
source: python/sglang/srt/entrypoints/http_server.py
harm: requests
on: [response]
verify: sgltriage names a cause from the fuller logs.
lookalikes: [unbounded-queue, unhandled-exception, scheduler-hang]
detector: httpErrorsDetector
links:
  - { effects: [http-errors], scope: peers, within: 90 }
  - { effects: [no-healthy-workers], scope: peers, within: 70, only: root }
matches:
  - when: repliesUnavailable
    strength: secondary
    countsAs: refusal
    anyProgram: true
    summary: requests are refused with 503
    examples:
      fires:
        - line: 'INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 503 Service Unavailable'
  - when: repliesServerError
    strength: secondary
    countsAs: error
    anyProgram: true
    summary: requests end with a 5xx status
  # The Python balancer prints a traceback for each request that it cannot pass on, and stays up.
  - on: [exception]
    frames: sglang_router/mini_lb\.py
    strength: generic
    countsAs: error
    summary:
      text: 'the balancer fails requests: {text}'
    examples:
      fires:
        - serving: true
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang_router/mini_lb.py", line 7, in stream_results
                step()
            aiohttp.client_exceptions.ServerDisconnectedError: Server disconnected
  # A client's own traceback says only that its request failed.
  - on: [exception]
    type: ^(?:aiohttp|requests|urllib3?|httpx|httpcore|openai|http\.client)\.|^ConnectionRefusedError$
    when: raisedOutsideSrt
    strength: generic
    anyProgram: true
    examples:
      fires:
        - log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/lang/backend.py", line 7, in generate
                step()
            requests.exceptions.ConnectionError: refused
  # The 200 has gone out by then, so no status line counts these requests.
  - on: [router]
    phrases: [Upstream stream error from, Stream error from]
    strength: secondary
    countsAs: error
    summary:
      text: 'answers are cut short after their 200: {text}'
    examples:
      fires:
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Upstream stream error from worker http://d:1: error decoding response body'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Stream error from decode server'
  - on: [router]
    phrases:
      - server returned error status
      - Failed to send typed request
      - Failed to read decode response
      - Failed to start generation
      - Failed to start embedding
      - worker failed to start
      - Failed to get gRPC client
      - Worker stream error
      - Worker generation error
    pattern: ^(?!.*status=4)
    strength: secondary
    examples:
      fires:
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Decode server returned error status decode_url=http://d:1 status=500'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Failed to read decode response: closed'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Failed to start generation error=closed'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Failed to start embedding error=closed'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Decode worker failed to start error=status: Internal'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Failed to get gRPC client from worker'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Worker stream error worker=Decode'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Worker generation error worker=Decode'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed to send typed request worker_url=http://d:1 route=/generate error=connect'
advice:
  - use: fetchFailedWorkerLog
    with: "No line says why. Fetch the logs of all servers behind the router for the same minutes, and a failed reply's body: SGLang puts the reason there."
examples:
  silent:
    - name: 400s and failed probes
      serving: true
      log: |-
        [2026-06-18 20:00:20] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
        [2026-06-18 20:00:20] INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:21] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
        [2026-06-18 20:00:21] INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:22] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
        [2026-06-18 20:00:22] INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:23] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
        [2026-06-18 20:00:23] INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 503 Service Unavailable
        [2026-06-18 20:00:24] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
        [2026-06-18 20:00:24] INFO:     10.0.0.7:50000 - "GET /health HTTP/1.1" 503 Service Unavailable
page:
  title: Requests ended with a 5xx status
  about: A server or the router failed inference requests.
  recognised: 5xx on an inference path, a stream that breaks at the router, or the traceback of an HTTP client. Probes, 4xx replies and 503s during a start or a drain do not count. Fewer than three on a server that works on are a warning.
  mistakenFor: A cause. Also, a 200 proves nothing for a streaming request, which can fail after its status is sent.
  todo: Fetch the log of the server that the router names, or else of all servers behind it, and the body of a failed reply.
