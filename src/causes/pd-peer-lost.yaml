# yaml-language-server: $schema=../../schemas/cause.json
id: pd-peer-lost
title: PD peer lost
explanation: The server that reads prompts and the one that writes answers lost contact with each other.
family: fault
source: python/sglang/srt/disaggregation/common/conn.py
harm: requests
on: [transfer]
verify: A test request through the router completes.
lookalikes: [unbounded-queue]
detector: pdPeerLostDetector
followsOutage: true
links:
  # Decode gives up on an unreachable prefill through the same abort that a caller uses.
  - { effects: [self, client-abort, failed-request], scope: peers, within: 90 }
  - { effects: [scheduler-hang, detokenizer-stall], scope: run, within: 30 }
matches:
  # These come as the reason of a failed request, and also on a line of their own.
  - phrases: [Lost connection with prefill instance, 'is healthy before, but now it is down']
    countsAs: transfer
    advice: &heartbeat
      - use: fetchPeerLog
        with: prefill
      # A minute of missed heartbeats, in place of ten seconds.
      - text: If it was up and only busy, set {set} on decode, which then waits a minute for it.
        set: { SGLANG_DISAGGREGATION_HEARTBEAT_MAX_FAILURE: 12 }
    examples:
      fires:
        - name: a lost heartbeat
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Lost connection with prefill instance (bootstrap_addr: 10.0.0.2:8998)"
          says: prefill server at 10.0.0.2:8998
        - line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Prefill server with bootstrap_addr: p:1 is healthy before, but now it is down."
  - on: [exception, other]
    phrases:
      - Lost connection with prefill instance
      - is healthy before, but now it is down
      - be failed due to prefill down
      - 'Attempting to reconnect to '
    pattern: (?i)prefill|reconnect to \S{1,100}:\d+\.\.\.
    harm: disruption
    advice: *heartbeat
    examples:
      fires:
        - name: a prefill server that leaves an idle decode
          log: |-
            [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, pre-allocated usage: 0.00, #prealloc-req: 0, #transfer-req: 0, #retracted-req: 0, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
            [2026-06-18 20:01:00 TP0] Lost connection with prefill instance (bootstrap_addr: p:1), 0 requests affected
          as: warning
          says: 'Lost connection with prefill instance (bootstrap_addr: p:1), 0'
        - line: 'Prefill server with bootstrap_addr: p:1 is healthy before, but now it is down.'
        - line: Let room 1 be failed due to prefill down
        - line: Attempting to reconnect to 10.0.0.2:8998...
  - phrases: [Could not fetch prefill parallel info, Could not fetch bootstrap info]
    countsAs: transfer
    advice: &unreachable
      - use: withPeerAddress
        with: "Decode cannot reach prefill's bootstrap port{at}. Check that prefill is up with --host 0.0.0.0, that the router was given its --disaggregation-bootstrap-port, and that this port is open."
    examples:
      fires:
        - line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Could not fetch prefill parallel info from bootstrap_addr: p:1"
        - line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Could not fetch bootstrap info for: prefill_dp_rank: 0"
  - on: [exception, other]
    phrases:
      - Could not fetch prefill parallel info
      - Could not fetch bootstrap info
      - Error fetching prefill
      - Failed to get prefill server info
      - Failed to get prefill parallel info
    harm: disruption
    advice: *unreachable
    examples:
      fires:
        - name: a closed bootstrap port
          line: "Error fetching prefill info from bootstrap: HTTPConnectionPool(host='10.0.0.2', port=8998): Max retries exceeded"
          says: bootstrap port at 10.0.0.2:8998
        - line: 'Could not fetch prefill parallel info from bootstrap_addr: p:1'
        - line: 'Could not fetch bootstrap info for: prefill_dp_rank: 0'
        - line: 'Failed to get prefill server info: 503, not ready'
        - line: 'Failed to get prefill parallel info: 404'
  - phrases: [send_metadata to prefill, _register_kv_args to prefill]
    countsAs: transfer
    advice:
      - use: withPeerAddress
        with: 'Decode cannot reach the prefill rank{at}. If prefill is up, set SGLANG_HOST_IP on it to an address that decode can reach, and open all ports between them: ranks pick theirs at random.'
    examples:
      fires:
        - name: a rank that decode cannot reach
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): send_metadata to prefill 10.0.0.2:17001 failed"
          says: prefill rank at 10.0.0.2:17001
        - line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): _register_kv_args to prefill 10.0.0.2:17001 failed"
  - on: [exception, other]
    phrases: [Prefill instance failed to register]
    harm: disruption
    advice: 'Restart prefill: a rank could not register with its own bootstrap server, which may only have been late. If that recurs, upgrade SGLang, which now retries, and unset any http_proxy.'
    restart:
      answer: helps
      reason: a rank registers only at start-up, and decode cannot find it until it has
    examples:
      fires:
        - name: prefill's own bootstrap server
          line: Prefill instance failed to register to bootstrap server after 5 retries
          says: its own bootstrap server
  - on: [router]
    phrases:
      - Prefill server failed (CRITICAL)
      - Decode request failed
      - PD request transport error
      - Prefill worker failed to start
      - Decode worker failed to start
    # Over gRPC the same words also report a server that answered with an error.
    unless: (?i)^\w+ worker failed to start(?!.{0,400}(?:unavailable|transport error|connect))
    strength: generic
    probable: true
    step: server-unreachable
    advice:
      - use: fetchPeerLog
      - If it was up, check that it listens on --host 0.0.0.0 and that the router can reach that address.
    examples:
      fires:
        - name: a router that cannot reach decode
          log: '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Decode request failed decode_url=http://10.0.0.3:30001 error=error sending request'
          says: decode server at http://10.0.0.3:30001
        - '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: Prefill server failed (CRITICAL) prefill_url=http://p:1 error=error sending request'
        - name: a server whose side the router does not name
          log: '2026-06-18 20:00:00 ERROR smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: PD request transport error, both sides aborted: error sending request for url (http://10.0.0.3:30001/generate)'
          says: the server at http://10.0.0.3:30001 from
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Prefill worker failed to start error=status: Unavailable'
        - '2026-06-18 20:00:00 ERROR smg::routers::grpc::utils: src/routers/grpc/utils.rs:10: Decode worker failed to start error=tcp connect error'
examples:
  silent:
    - name: a prefill whose own log says why
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        [2026-06-18 20:00:01 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        torch.OutOfMemoryError: CUDA out of memory.
        [2026-06-18 20:00:11 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Lost connection with prefill instance (bootstrap_addr: 10.0.0.2:8998)
      is: gpu-oom
page:
  title: One side of a PD pair cannot reach the other
  about: Decode lost prefill's heartbeat or cannot reach its bootstrap port, or the router cannot connect to a server, and the input does not show why.
  recognised: |-
    `Lost connection with prefill instance`, `Could not fetch prefill parallel info` and their relatives, with no earlier crash or stop of the peer in the input. When a working decode server says that no request was affected, it is a warning.

    A killed process prints nothing. So when the peer's log is in the input and ends as it is lost, the advice is to restart that peer.
  mistakenFor: |-
    - The crash of the peer. Give sgltriage the peer's log too, and this becomes an effect.
    - `client-abort`: decode gives up on prefill through the same abort.
  todo: |-
    - **The heartbeat was lost.** Fetch prefill's log. If prefill was only busy, raise `SGLANG_DISAGGREGATION_HEARTBEAT_MAX_FAILURE` on decode.
    - **The bootstrap port cannot be reached.** Check that prefill listens on `--host 0.0.0.0`, that the router was given its `--disaggregation-bootstrap-port`, and that the port is open.
    - **One prefill rank cannot be reached.** Ranks listen on random ports, at the address that `SGLANG_HOST_IP` gives.
    - **Prefill could not register with its own bootstrap server.** Restart prefill. Newer releases retry.
