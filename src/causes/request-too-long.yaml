# yaml-language-server: $schema=../../schemas/cause.json
id: request-too-long
title: Request too long
explanation: Requests were longer than the server is set up to accept.
family: load
source: python/sglang/srt/managers/tokenizer_manager.py
on: [exception, other, transfer, router]
lookalikes: [kv-transport-failure, unbounded-queue]
links:
  # The side that refuses answers at once. The other side aborts only when the router lets go.
  - effects: [client-abort, transfer-failed, http-errors]
    scope: peers
    within: 120
    excuses: true
    perRequest: true
  - { effects: [self, requests-rejected], scope: peers, within: 1 }
  - { effects: [pd-handshake-timeout], scope: peers, within: 330, perRequest: true }
matches:
  - phrases: [Truncating the input., max context length. Truncated]
    pattern: is longer than the
    inWarnings: true
    advice:
      - use: stopTruncating
    examples:
      fires:
        - name: a truncated prompt
          serving: true
          line: The input (9000 tokens) is longer than the model's context length (8000 tokens). Truncating the input.
          says: no caller is told
          as: warning
        - line: Request length is longer than the KV cache pool size or the max context length. Truncated.
  - phrases:
      - is longer than the model's context length
      - exceeds the model's maximum context length
      - max_completion_tokens is too large
    inWarnings: true
    advice:
      - use: curePastContext
    examples:
      fires:
        - name: a refused request
          serving: true
          log: |-
            ValueError: The input (40000 tokens) is longer than the model's context length (32768 tokens).
            [2026-06-18 20:00:20] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
          as: warning
          says: 32,768 tokens
        - name: the abort that it causes on the other side
          log: |-
            [2026-06-18 20:00:00] ValueError: The input (40000 tokens) is longer than the model's context length (32768 tokens).
            [2026-06-18 20:00:20 TP0] Prefill bootstrap failed for request rank=0 req.rid='bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb1' req.bootstrap_room=7000000000000000001 with exception KVTransferError(bootstrap_room=7000000000000000001): Aborted by AbortReq.
          as: warning
          says: "ValueError: The input (40000 tokens) is longer than the model's"
        - line: Requested token count exceeds the model's maximum context length of 8192 tokens.
        - line: 'max_completion_tokens is too large: 9000.'
  - phrases: [exceeds the maximum allowed length, prompt is too long]
    inWarnings: true
    advice:
      - use: curePastEitherLimit
    examples:
      fires:
        - name: a pool smaller than the context
          flags: context_length=131072
          serving: true
          line: Input length (9000 tokens) exceeds the maximum allowed length (8000 tokens).
          says: within 8,000 tokens, or enlarge the KV pool
          as: warning
        - line: Multimodal prompt is too long after expanding multimodal tokens.
  - phrases: [exceeds the maximum number of tokens]
    inWarnings: true
    advice:
      - use: curePastPool
    examples:
      fires:
        - line: 'Request a exceeds the maximum number of tokens: 9000 > 8000'
  - phrases: [requires too many SWA KV tokens]
    inWarnings: true
    advice:
      - use: curePastWindowPool
    examples:
      fires:
        - name: a window pool that is too small
          serving: true
          line: 'Request a requires too many SWA KV tokens for decode preallocation: 9 > 8'
          says: --swa-full-tokens-ratio
          as: warning
examples:
  silent:
    - name: the tokenizer's warning
      serving: true
      log: Token indices sequence length is longer than the specified maximum sequence length for this model (9 > 8).
page:
  title: A request exceeds the context length
  about: A prompt, or a prompt with its `max_new_tokens`, is longer than the model's context or the KV pool allows. The caller gets a 400. This is a warning unless it brings a process down.
  recognised: SGLang's messages about the context length, the maximum allowed length, a pool that cannot hold the request, or a prompt that it truncated.
  mistakenFor: |-
    - `client-abort` or a transport fault: in PD mode one side refuses the request, and the other logs an abort.
    - The tokenizer's `Token indices sequence length is longer` warning, which refuses nothing.
  todo: |-
    Shorten the request, or raise `--context-length` up to the model's own limit, on both prefill and decode. If the limit in the message is below the context, the KV pool or the sliding-window pool is the limit: enlarge that.

    `--allow-auto-truncate` makes such requests succeed, but cuts off the end of the prompt without telling the caller.
