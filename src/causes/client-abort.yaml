# yaml-language-server: $schema=../../schemas/cause.json
id: client-abort
title: Requests aborted upstream
explanation: Callers, or a proxy in front of the server, cancelled requests, and no backlog on the server explains it.
family: failed-request
source: python/sglang/srt/managers/tokenizer_manager.py
harm: cancelled
lookalikes: [unbounded-queue, scheduler-hang, kv-cache-exhausted]
detector: clientAbortDetector
# A disconnect is noticed within seconds.
showsWithin: 20
links:
  # Only when unexplained: otherwise a trickle of routine cancels would keep an old incident alive.
  - { effects: [self], scope: peers, within: 120, only: root }
  - effects: [transfer-failed, http-errors]
    scope: peers
    within: 5
    only: root
    excuses: true
    perRequest: true
matches:
  - on: [transfer]
    phrases: [Aborted by AbortReq, Aborted by decode-side abort]
    # An abort can overwrite the real reason, so any other reason for the same room outranks it.
    strength: generic
    step: transfer-aborted
    countsAs: transfer
    summary: 'KVTransferError: Aborted by AbortReq'
    examples:
      fires:
        - line: "Prefill transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by decode-side abort notification."
  - phrases: ['): Aborted by AbortReq']
    step: transfer-aborted
    examples:
      fires:
        - line: 'with exception KVTransferError(bootstrap_room=1): Aborted by AbortReq.'
  - phrases:
      - disconnected from the client side
      - 'Abort request '
      - but the state was deleted in TokenizerManager
      - ClientDisconnect
    # The server's own probes time out too.
    unless: HEALTH_CHECK
    step: caller-disconnected
    countsAs: abort
    inWarnings: true
    summary: callers disconnect before their answer is ready
    examples:
      fires:
        - name: a cancelled task with no SGLang frame
          log: |-
            [2026-06-18 20:00:00] ERROR:    Exception in ASGI application
            Traceback (most recent call last):
              File "/venv/site-packages/asyncio/locks.py", line 7, in wait
                step()
            asyncio.exceptions.CancelledError
            Traceback (most recent call last):
              File "/venv/site-packages/starlette/requests.py", line 7, in stream
                step()
            starlette.requests.ClientDisconnect
          as: warning
          says: callers disconnect before their answer is ready (1 request)
        - name: a disconnect inside a harmless traceback
          serving: true
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/starlette/routing.py", line 7, in app
                step()
            ValueError: Request is disconnected from the client side (type 3). Abort request obj.rid='abcd'
          as: warning
          says: callers disconnect before their answer is ready (1 request)
        - line: Abort request for rid=abcd not found in rid_to_state; likely already finished/removed.
        - line: Received output for rid='abcd' but the state was deleted in TokenizerManager.
        - serving: true
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/starlette/requests.py", line 7, in stream
                step()
            starlette.requests.ClientDisconnect
  # No log has these words: they stand for a failure that only the metrics count.
  - phrases: [requests end without an answer]
    step: requests-unanswered
    countsAs: abort
    summary: requests end without an answer
    examples:
      fires:
        - line: requests end without an answer
advice:
  - use: lookBehindAborts
examples:
  silent:
    - name: the server's own health probe
      serving: true
      line: Received output for rid='HEALTH_CHECK_1.5' but the state was deleted in TokenizerManager.
    - name: the abort that decode uses for an unreachable prefill
      log: |-
        [2026-06-18 20:00:00 TP0] Could not fetch prefill parallel info from 10.0.0.2:8998 after 15 attempts
        [2026-06-18 20:00:00 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by AbortReq.
      is: pd-peer-lost
page:
  title: Requests were aborted with no backlog behind them
  about: Something upstream gave up on requests that the server was not slow to serve. To a server behind the router, a user's cancel, a proxy's timeout and a router restart all look alike. This is always a warning.
  recognised: '`Aborted by AbortReq.`, `Request is disconnected from the client side` or output for a deleted request, when no backlog, stall, full pool or crash explains it. Requests that vanish from a queue uncomputed count too. A queue that empties from one line to the next is a client that was stopped, and not callers who tired of waiting.'
  mistakenFor: |-
    - `unbounded-queue` and `scheduler-hang`, which make callers abort.
    - `pd-peer-lost` and `request-too-long`, which cause the same abort with no caller involved.
  todo: If the log begins less than two minutes before them, pass the lines before it too. Then look at timeouts and cancels in the client, the proxy and the router, and at calls to `/abort_request`. To fail a CI run on aborts, use `sgltriage check --max-failed-requests`.
