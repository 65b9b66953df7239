# yaml-language-server: $schema=../../schemas/cause.json
id: start-unfinished
title: The start never finished
explanation: The server began to start and never became ready.
kind: symptom
family: stall
source: python/sglang/srt/entrypoints/http_server.py
lookalikes: [host-oom]
detector: startUnfinishedDetector
matches:
  # Python says this as it exits, when its children were killed.
  - phrases: ['resource_tracker: There appear to be']
    when: beforeServerIsUp
    inWarnings: true
    examples:
      fires:
        - name: a start that is killed without a word
          flags: ''
          log: |-
            [2026-06-18 20:00:05 TP0] Load weight begin. avail mem=80.00 GB
            UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects to clean up at shutdown
          says: 'never becomes ready. Its last words: "Load weight begin.'
  - on: [pod]
    when: podCannotStart
    harm: crash
    summary:
      use: podSummary
      with: '{thePod} cannot start: {detail}'
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
advice:
  - use: unstickTheStart
examples:
  fires:
    - name: a start that waits for a lock until a SIGTERM ends it
      flags: ''
      log: |-
        [2026-06-18 20:00:05 TP0] Load weight begin. avail mem=80.00 GB
        [2026-06-18 20:00:50 TP0] waiting for baton release at /opt/aiter/jit/build/lock_module_norm
        [2026-06-18 20:09:00] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
      says: delete /opt/aiter/jit/build/lock_module_norm
    - name: a start that stands still while the log goes on
      flags: ''
      log: |-
        [2026-06-18 20:00:05 TP0] Load weight begin. avail mem=80.00 GB
        [2026-06-18 20:33:20] INFO:     10.0.0.7:1 - "GET /health HTTP/1.1" 503
      says: silent for 33m 15s
  silent:
    - name: a start that is still under way
      flags: ''
      line: Load weight begin. avail mem=80.00 GB
    - name: a slow step that somebody did not wait for
      flags: ''
      log: |-
        [2026-06-18 20:00:05 TP0] Load weight begin. avail mem=80.00 GB
        [2026-06-18 20:09:00] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
      is: external-stop
    - name: a node that never serves by itself
      flags: nnodes=2, node_rank=1
      log: 'UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects to clean up at shutdown'
page:
  title: A start never reached "ready to roll"
  about: The server began to start, printed no error, and never became ready. The finding quotes the last thing that it said.
  recognised: |-
    The start has no ready line and one of these:

    - Python's complaint about leaked semaphores, which shows that its processes were killed.
    - A SIGTERM after two minutes of silence, outside a step that announces its beginning.
    - Half an hour of silence while the log goes on.

    Kubernetes may also say that the pod cannot start at all: it has no node, its image cannot be pulled, or an init container fails.

    A log that simply ends during a start is shown as NOT READY, with exit status 3.
  mistakenFor: |-
    - `external-stop`, when a supervisor ends a start that was stuck.
    - A slow start. Loading and compiling can take many minutes in silence.
  todo: |-
    - If the ranks wait for a kernel build's lock and no compiler is running, delete the lock.
    - If Kubernetes cannot start the pod, mend what it names. SGLang's flags are not the cause.
    - Otherwise run `py-spy dump` on the schedulers when it stops again, and check that every node has started.
