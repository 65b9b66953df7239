# yaml-language-server: $schema=../../schemas/cause.json
id: detokenizer-stall
title: No output from the detokenizer
explanation: The part of the server that turns the model's output into text stopped answering, so no reply could be sent.
family: stall
source: python/sglang/srt/entrypoints/http_server.py
harm: disruption
lookalikes: [host-oom, gpu-hardware]
detector: detokenizerStallDetector
matches:
  - phrases: [couldn't get a response from detokenizer]
    # With several tokenizer workers one heartbeat goes stale while the others answer.
    when: answersNobody
    strength: generic
    step: health-check-failed
    inWarnings: true
    summary:
      use: describeFailedHealthChecks
    examples:
      fires:
        - name: probes that fail with nothing else logged
          line: "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds. tic start time: 20:03:00. last_heartbeat time: 20:00:00"
          says: no output for 3m 20s
  - phrases: [DetokenizerManager watchdog timeout]
    harm: fault
    examples:
      fires:
        - line: DetokenizerManager watchdog timeout (self.watchdog_timeout=300, self.soft=False)
advice:
  - use: dumpDetokenizer
examples:
  silent:
    - name: a detokenizer that crashed
      serving: true
      log: |-
        [2026-06-18 20:00:00] DetokenizerManager hit an exception: Traceback (most recent call last):
        KeyError: 1
        [2026-06-18 20:03:20] Health check failed. Server couldn't get a response from detokenizer for last 20 seconds. tic start time: 20:03:00. last_heartbeat time: 20:00:00
      is: unhandled-exception
page:
  title: No output reaches the HTTP server
  about: Health checks get no answer. The message names the detokenizer, but it is printed whichever process is stuck.
  recognised: "Health checks fail while the scheduler shows that it lives: it computes each probe's one token, or real batches go on and nothing is answered. With no batch before the failed check, it is `scheduler-hang`. A failed check beside steady replies is nothing: with several tokenizer workers one heartbeat goes stale."
  mistakenFor: A crash or a GPU fault, after which the same line repeats.
  todo: 'Run `py-spy dump` on `sglang::detokenizer` to keep the evidence, then restart the server. When the finding is only probable, look at the scheduler too: it may be compiling kernels.'
