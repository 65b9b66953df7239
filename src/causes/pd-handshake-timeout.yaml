# yaml-language-server: $schema=../../schemas/cause.json
id: pd-handshake-timeout
title: PD handshake timeout
explanation: The server that reads prompts and the one that writes answers did not pair up in time to hand requests over.
family: failed-request
source: python/sglang/srt/disaggregation/common/conn.py
harm: requests
lookalikes: [unbounded-queue, kv-cache-exhausted, scheduler-hang]
detector: pdHandshakeTimeoutDetector
# SGLang's PD timers run for 300 s, so they can fire long after the cause has gone.
showsWithin: 330
links:
  - { effects: [self, client-abort, failed-request], scope: peers, within: 120 }
matches:
  - on: [transfer]
    phrases: [in KVPoll.Bootstrapping]
    strength: byFrames
    countsAs: transfer
    summary:
      use: describeTimedOutRequests
    advice:
      - use: cureBootstrapTimeout
    examples:
      fires:
        - name: prefill's timer
          line: "Prefill bootstrap failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Request 1 timed out after 300.0s in KVPoll.Bootstrapping"
          says: Fetch decode's log
  - phrases: [in KVPoll.Bootstrapping]
    strength: byFrames
    advice:
      - use: cureBootstrapTimeout
    examples:
      fires:
        - name: a line that has lost its head
          log: '=1): Request 1 timed out after 300.0s in KVPoll.Bootstrapping'
          says: '=1): Request 1 timed out after 300.0s in KVPoll.Bootstrapping'
  # Printed once for each process, so these are never counted as requests.
  - phrases: [Some requests timed out when bootstrapping]
    strength: generic
    inWarnings: true
    summary: requests time out in KVPoll.Bootstrapping
    advice:
      - use: cureBootstrapTimeout
    examples:
      fires:
        - line: Some requests timed out when bootstrapping, which means
  - on: [transfer]
    phrases: [in KVPoll.WaitingForInput]
    strength: byFrames
    countsAs: transfer
    summary:
      use: describeTimedOutRequests
    advice:
      - use: cureWaitingTimeout
    examples:
      fires:
        - name: a timer that may be raised
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Request 1 timed out after 600.0s in KVPoll.WaitingForInput"
          says: SGLANG_DISAGGREGATION_WAITING_TIMEOUT=1200 on decode
        - name: a NIXL pair that has never worked
          flags: disaggregation_mode='decode', disaggregation_transfer_backend='nixl'
          log: |-
            [2026-06-18 20:00:01] The server is fired up and ready to roll!
            [2026-06-18 20:06:40 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Request 1 timed out after 300.0s in KVPoll.WaitingForInput
          says: set UCX_NET_DEVICES
        - name: decode's timer
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Request 1 timed out after 300.0s in KVPoll.WaitingForInput"
          says: Fetch prefill's log
  - phrases: [in KVPoll.WaitingForInput]
    strength: byFrames
    advice:
      - use: cureWaitingTimeout
    examples:
      fires:
        - line: '=1): Request 1 timed out after 300.0s in KVPoll.WaitingForInput'
  # Printed once for each process, so these are never counted as requests.
  - phrases: [Some requests fail to receive KV Cache transfer done, ' waiting_timeout']
    strength: generic
    inWarnings: true
    summary: requests time out in KVPoll.WaitingForInput
    advice:
      - use: cureWaitingTimeout
    examples:
      fires:
        - line: Some requests fail to receive KV Cache transfer done signal after bootstrapping.
        - line: Request 1 waiting_timeout
examples:
  silent:
    - name: timeouts five minutes after a GPU fault
      log: |-
        [2026-06-18 20:00:00 TP0] Prefill batch, #new-seq: 1, #new-token: 8192, #cached-token: 0, token usage: 0.05, #running-req: 0, #queue-req: 0, #pending-token: 0, #bootstrap-req: 0, #inflight-req: 0, cuda graph: False, input throughput (token/s): 4096.00
        Memory access fault by GPU node-1 on address 0x7f00. Reason: Unknown.
        [2026-06-18 20:05:00 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Request 1 timed out after 300.0s in KVPoll.WaitingForInput
      is: cuda-fault
page:
  title: A PD timer ran out
  about: A request waited 300 s, by default, for the other side. `KVPoll.Bootstrapping` means that decode never sent its destination. `KVPoll.WaitingForInput` means that the KV never came, and includes all the time spent in prefill's queue.
  recognised: '`timed out after …s in KVPoll.…`, when no backlog, full pool, crash or failed send in the input explains it.'
  mistakenFor: A slow network. The timer is more often the late echo of trouble on the other server.
  todo: |-
    Fetch the other side's log from five minutes earlier. If no KV has arrived since the start, suspect the path first: `--disaggregation-ib-device` for Mooncake, `UCX_NET_DEVICES` for NIXL.

    Where callers can wait longer, double `SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT` on prefill or `SGLANG_DISAGGREGATION_WAITING_TIMEOUT` on decode. That cures nothing else.
