# yaml-language-server: $schema=../../schemas/cause.json
id: requests-rejected
title: Requests rejected
explanation: The server refused requests as invalid or not allowed.
source: python/sglang/srt/entrypoints/http_server.py
on: [response]
verify: The same requests are answered with 200.
detector: requestsRejectedDetector
links:
  - { effects: [self], scope: peers, within: 120 }
matches:
  - when: repliesUnauthorised
    strength: secondary
    anyProgram: true
    fallback: true
    summary: requests are rejected for their key (401 or 403)
    advice: "Have callers send the server's --api-key, in the header Authorization: Bearer. Behind a router, the router needs that key too."
  - when: repliesNotFound
    strength: secondary
    anyProgram: true
    fallback: true
    summary: requests go to a path or model that the server does not have (404 or 405)
    advice: Correct the callers' URL and model name. GET /v1/models lists what is served.
    examples:
      fires:
        - name: a client with the wrong path
          serving: true
          log: |-
            [2026-06-18 20:00:21] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 404 Not Found
            [2026-06-18 20:00:22] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 404 Not Found
            [2026-06-18 20:00:23] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 404 Not Found
          as: warning
          says: GET /v1/models
  - when: repliesTooLarge
    strength: secondary
    anyProgram: true
    fallback: true
    summary: requests are rejected for the size of their body (413)
    advice: "Raise the router's --max-payload-size, which is in bytes, or have callers send less, such as images by URL. The router refuses a larger body before any server sees it."
    examples:
      fires:
        - '2026-06-18 20:00:00  WARN http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-0" status_code=413 latency=900}: smg::response: src/middleware.rs:10: request failed with client error'
  - on: [other, router]
    phrases: ['[http_server] Error: ', returning bad request]
    step: rejection-reason
    strength: secondary
    fallback: true
    inWarnings: true
    summary:
      use: describeRejection
    advice:
      - use: mendRejectedRequests
    examples:
      fires:
        - name: a reason on the line before the status
          serving: true
          log: |-
            [2026-06-18 20:00:21] [http_server] Error: top_p must be in (0, 1], got 2.
            [2026-06-18 20:00:21] INFO:     10.0.0.7:50000 - "POST /generate HTTP/1.1" 400 Bad Request
          as: warning
          says: 'The log gives the reason: "top_p must be'
        - '2026-06-18 20:00:00  WARN smg::routers::http::pd_router: src/routers/http/pd_router.rs:10: PD mode does not support /v1/embeddings; returning bad request'
  - when: repliesClientError
    strength: secondary
    anyProgram: true
    fallback: true
    summary: requests are rejected with a 4xx status
    advice:
      - use: mendRejectedRequests
        with: 'Read the body of one rejected reply: SGLang puts the reason there and not in the log. It is most often a prompt plus max_tokens beyond the context length.'
    examples:
      fires:
        - name: bad requests among good ones
          serving: true
          log: |-
            [2026-06-18 20:00:21] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:22] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
            [2026-06-18 20:00:23] INFO:     10.0.0.7:50000 - "POST /v1/chat/completions HTTP/1.1" 400 Bad Request
          as: warning
          says: 3 of 13 in all
page:
  title: Requests are answered with a 4xx status
  about: 'The server is up, and turns requests away as wrong: a bad key, an unknown path or model, or a body that it cannot use.'
  recognised: Access lines of inference requests with a 4xx status other than 408 and 429, and no line beside them that names another cause. It is a warning from one request in twenty. It is an incident when ten or more came and all were rejected.
  mistakenFor: |-
    - `request-too-long`, whose 400s come with a line that says so on some endpoints.
    - A healthy server, because no error is printed.
  todo: |-
    - 401 or 403: have callers, and the router, send the server's `--api-key`.
    - 404 or 405: correct the URL and the model name.
    - 413: raise the router's `--max-payload-size`.
    - Otherwise read one rejected reply, whose body has the reason. Only `/generate` logs it too, and the advice then quotes it.
