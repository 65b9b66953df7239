# yaml-language-server: $schema=../../schemas/cause.json
id: transfer-failed
title: KV transfers failed
explanation: Requests could not be handed from the server that reads prompts to the one that writes answers.
kind: symptom
family: failed-request
source: python/sglang/srt/disaggregation/decode.py
harm: requests
on: [transfer]
verify: One rank gives another reason for the same room.
lookalikes: [unbounded-queue]
links:
  - { effects: [self, http-errors, no-healthy-workers], scope: peers, within: 90, only: root }
matches:
  - strength: secondary
    countsAs: transfer
    fallback: true
    summary:
      use: describeFailedTransfers
    examples:
      fires:
        - name: an echo alone
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed due to an unknown reason from another rank"
          says: sgltriage trace
        - name: a reason that is new to us
          line: "Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): The moon is wrong"
          says: The moon is wrong
advice: These lines give no reason that is known to be a cause. Fetch the logs of all prefill and decode ranks for the same minute, and follow one room with sgltriage trace.
examples:
  silent:
    - name: the echo of an abort
      log: |-
        [2026-06-18 20:00:00 TP0] Decode transfer failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Failed due to an unknown reason from another rank
        [2026-06-18 20:00:00 TP1] Decode transfer failed for request rank=1 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by AbortReq.
page:
  title: KV transfers failed with no primary reason
  about: Failure lines that only echo another rank, or whose reason is not known.
  recognised: A `… failed for request` line whose room has no better reason on any rank or side.
  mistakenFor: '`kv-transport-failure`.'
  todo: Fetch the logs of all prefill and decode ranks, and follow one room with `sgltriage trace`.
