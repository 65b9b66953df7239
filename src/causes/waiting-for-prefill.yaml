# yaml-language-server: $schema=../../schemas/cause.json
id: waiting-for-prefill
title: Decode is kept waiting for KV
explanation: The server that writes answers was kept waiting by the one that reads prompts.
kind: symptom
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
verify: sgltriage names a cause from both logs.
lookalikes: [unbounded-queue, kv-cache-exhausted]
detector: waitingForPrefillDetector
links:
  - { effects: [client-abort, waiting-for-prefill], scope: worker, within: 120, only: root }
advice: "Decode shows only that the KV was slow to come. Add prefill's log for the same minutes: a backlog, a slowdown or a hang will show there."
page:
  about: Requests pile up in decode's transfer queue, and the input has no prefill batch lines to say why.
  recognised: At least five requests in `#transfer-req`, and three times as many as are running. It is a warning when they wait 30 s, or `--wait`, and an incident when requests are aborted.
  mistakenFor: A slow network, or `client-abort`. That queue includes every request that is still queued on prefill.
  todo: Add prefill's log for the same minutes.
