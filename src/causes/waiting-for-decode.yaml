# yaml-language-server: $schema=../../schemas/cause.json
id: waiting-for-decode
title: Prefill is kept waiting by decode
explanation: The server that reads prompts was kept waiting by the one that writes answers.
kind: symptom
source: python/sglang/srt/disaggregation/prefill.py
verify: sgltriage names a cause from both logs.
lookalikes: [unbounded-queue]
detector: waitingForDecodeDetector
links:
  - { effects: [client-abort, waiting-for-decode], scope: worker, within: 120, only: root }
advice: "Prefill begins on a request only when decode has room for it. Add decode's log for the same minutes: full slots, a full KV pool or a hang will show there."
page:
  about: Requests pile up in prefill's bootstrap queue, and the input has no decode batch lines to say why.
  recognised: Most of a backlog is in `#bootstrap-req` while prefill has time to spare. It is a warning from 30 s, or from `--wait`. From 8 s it is an incident when requests are aborted.
  mistakenFor: '`unbounded-queue`, where the queue waits for compute. More prefill workers do not help here.'
  todo: Add decode's log for the same minutes.
