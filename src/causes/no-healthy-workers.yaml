# yaml-language-server: $schema=../../schemas/cause.json
id: no-healthy-workers
title: No healthy workers
explanation: The router had no server that it considered healthy, so it turned requests away.
family: failed-request
source: sgl-model-gateway/src/routers/http/pd_router.rs
on: [router]
verify: Each worker's /health answers from the router's host, and the router lists it as healthy.
detector: noHealthyWorkersDetector
links:
  - { effects: [self, http-errors], scope: peers, within: 120 }
matches:
  - on: [router, other, exception]
    phrases:
      - No available workers
      - No available prefill workers
      - No available decode workers
      - No available PD worker pairs
      - workers available
      - No healthy workers
      - Failed to select PD pair
      - no_available_workers
      - ' to become healthy'
    pattern: No (?:\w+ ){0,3}worker|Failed to select|no_available|Timeout
    harm: requests
    inWarnings: true
    summary:
      use: describeNoWorkers
    examples:
      fires:
        - name: the router's log alone
          log: |-
            2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed to select PD pair error=No available decode workers (all circuits open or unhealthy)
            2026-06-18 20:00:00 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-0" status_code=503 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
            2026-06-18 20:00:01 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed to select PD pair error=No available decode workers (all circuits open or unhealthy)
            2026-06-18 20:00:01 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-1" status_code=503 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
            2026-06-18 20:00:02 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed to select PD pair error=No available decode workers (all circuits open or unhealthy)
            2026-06-18 20:00:02 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-2" status_code=503 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
          says: No available decode workers
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No available workers (all circuits open or unhealthy)'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No available prefill workers'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No available decode workers'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No prefill workers available. Please check'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: No healthy workers'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed to select PD pair error=x'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: code=no_available_workers'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Timeout 300s waiting for workers to become healthy'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: No available PD worker pairs for model model_id=m'
  - phrases: ['Failed job: type=AddWorker']
    strength: generic
    summary:
      use: describeFailedRegistration
    examples:
      fires:
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Failed job: type=AddWorker, worker=http://d:1'
  - phrases:
      - HTTP health check failed
      - HTTP health check returned non-success
      - gRPC health timed out
      - gRPC health RPC error
      - 'state transition: closed -> open'
    strength: secondary
    step: probe-failed
    summary:
      use: describeDoubtedWorker
    examples:
      fires:
        - name: failed probes
          log: '2026-06-18 20:00:00  WARN smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: HTTP health check failed for http://10.0.0.2:30000: timed out'
          as: warning
          says: "a worker fails the router's check: HTTP health check failed for"
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: HTTP health check failed for http://d:1: error'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: HTTP health check returned non-success status for http://d:1: 503'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Circuit breaker state transition: closed -> open'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: gRPC health timed out for grpc://d:1'
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: gRPC health RPC error for grpc://d:1: unavailable'
advice: This is the router's view of something else. Fetch the workers' logs from a few minutes earlier, and list what the router has registered (GET /workers). A crash, failed probes or a run of 5xx replies will have opened the breakers.
page:
  title: The router has nowhere to send requests
  about: Every worker of a role is unregistered, marked unhealthy or behind an open circuit breaker.
  recognised: '`No available workers` or `Failed to select PD pair`, with nothing in the input to explain it. Failed probes alone are a warning. Refusals before the workers are first ready, or after their last stop, are ignored.'
  mistakenFor: A router fault. It is the router's view of something else, such as a crash, a hang or a run of 503s.
  todo: Fetch the workers' logs from a few minutes earlier, and check their `/health` from the router's host.
