# yaml-language-server: $schema=../../schemas/cause.json
id: warm-up-failed
title: The warm-up request failed
explanation: The test request that the server sends itself at start-up failed.
kind: symptom
family: teardown
source: python/sglang/srt/entrypoints/http_server.py
harm: fault
on: [exception]
verify: The server reaches "ready to roll".
detector: warmUpFailedDetector
links:
  - { effects: [unhandled-exception], scope: run, within: 60, only: down }
matches:
  - pattern: timed out|Timeout
    any: &inWarmUp
      - { frames: :(?:_wait_and_warmup|_execute_server_warmup)$ }
      - when: underWarmUpError
    strength: secondary
    summary: &summary
      text: 'the warm-up request fails: {text}'
    advice:
      - text: 'Run py-spy dump on a scheduler during the next start: the first request got no answer in time. If it is compiling kernels, set {set}.'
        set: { SGLANG_WARMUP_TIMEOUT: 3600 }
        else: 'Run py-spy dump on a scheduler during the next start: the first request got no answer in time. If it is compiling kernels, start it again, as compiled kernels are kept.'
    examples:
      fires:
        - name: a warm-up that never gets its answer
          flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _wait_and_warmup
                step()
            requests.exceptions.ReadTimeout: timed out
          says: SGLANG_WARMUP_TIMEOUT=3600
  - pattern: Connection refused|Name or service not known
    any: *inWarmUp
    strength: secondary
    summary: *summary
    advice: 'Set --host to an address of this machine, such as 0.0.0.0, and look above for a port that was in use: the server cannot connect to itself.'
    examples:
      fires:
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _wait_and_warmup
                step()
            requests.exceptions.ConnectionError: [Errno 111] Connection refused
  - any: *inWarmUp
    strength: secondary
    summary: *summary
    examples:
      fires:
        - flags: ''
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/http_server.py", line 7, in _wait_and_warmup
                step()
            AssertionError: Internal Server Error
advice: "Look for an earlier scheduler error on every node: these lines do not say why the server's own first request failed. If http_proxy is set, put the server's address in no_proxy."
page:
  title: The server's own first request failed
  about: At start-up the server sends itself a request. It failed or timed out, which can take half an hour.
  recognised: An exception in the warm-up thread. It is ignored if the server goes on to serve.
  mistakenFor: |-
    - A network fault. Usually a scheduler had already died.
    - `invalid-config`, which is the cause when a proxy answered the request.
  todo: Look for an earlier error on every node. After a time-out, run `py-spy dump` on a scheduler during the next start, and raise `SGLANG_WARMUP_TIMEOUT` if it is compiling kernels. If the connection was refused, check `--host`.
