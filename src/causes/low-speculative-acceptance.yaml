# yaml-language-server: $schema=../../schemas/cause.json
id: low-speculative-acceptance
title: Speculative decoding gains little
explanation: Most of the tokens that the server guesses ahead are thrown away, so the guessing gains little.
kind: warning
source: python/sglang/srt/managers/scheduler_components/metrics_reporter.py
verify: 'accept len stays above 1.5, or gen throughput is no lower without speculative decoding.'
detector: lowSpeculativeAcceptanceDetector
advice:
  - 'Read a few answers: if they are garbled, restart. Otherwise check that --speculative-draft-model-path was trained for this model and these prompt lengths.'
  - text: 'If it stays this low, remove --speculative-algorithm and the other speculative flags: drafting takes time and GPU memory.'
    remove: [--speculative-algorithm]
examples:
  silent:
    - name: a few lines of a quiet server
      log: |-
        [2026-06-18 20:00:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:20 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:00:40 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:01:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:01:20 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:01:40 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:02:00 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
        [2026-06-18 20:02:20 TP0] Decode batch, #running-req: 4, #token: 9000, token usage: 0.10, accept len: 1.02, accept rate: 0.30, cuda graph: True, gen throughput (token/s): 200.00, #queue-req: 0
page:
  about: '`accept len` is the number of tokens that one decode step yields. At 1.00 no draft token is accepted, so drafting only costs time and GPU memory.'
  recognised: '`accept len` stays under 1.2 for at least 20 Decode lines in a row and a minute. N-gram drafting is left out, because it costs little and often misses.'
  mistakenFor: '`throughput-collapse`. Generation does slow, but each step takes as long as before.'
  todo: "Read a few answers. If they are garbled, the model's own output is wrong: restart. Otherwise check that the draft model was trained for this model and these prompt lengths. If the figure stays low, turn speculative decoding off."
