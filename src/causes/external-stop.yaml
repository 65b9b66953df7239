# yaml-language-server: $schema=../../schemas/cause.json
id: external-stop
title: Stopped from outside
explanation: Something outside the server, such as an operator or a supervisor, told it to stop.
family: teardown
source: python/sglang/srt/managers/tokenizer_manager.py
harm: stop
lookalikes: [host-oom]
detector: externalStopDetector
links:
  - effects: [teardown, stall, unhandled-exception, host-oom, cuda-fault]
    scope: run
    within: 600
    excuses: true
  - { effects: [peer-gone, client-abort], scope: peers, within: 0, excuses: true }
  - { effects: [failed-request, pd-peer-lost, kv-transport-failure], scope: peers, within: 70 }
matches:
  - phrases: [SIGTERM received. signum, Signal SIGTERM received while]
    strength: generic
    inWarnings: true
    summary: it receives SIGTERM and shuts down
    examples:
      fires:
        - name: a peer's complaint that loses no request
          flags: ''
          serving: true
          log: |-
            [2026-06-18 20:01:00] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
            [2026-06-18 20:01:00] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
            [2026-06-18 20:01:00] Received sigquit from a child process. It usually means the child failed.
            [2026-06-18 20:01:01 TP0] Session 10.0.0.9:1 failed.
          as: warning
          says: it receives SIGTERM and shuts down
        - name: a stop before the server is up
          flags: ''
          log: |-
            [2026-06-18 20:01:30] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
            [2026-06-18 20:01:30] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
            [2026-06-18 20:01:30] Received sigquit from a child process. It usually means the child failed.
          says: it receives SIGTERM and shuts down
        - name: a stop that fails requests
          flags: ''
          serving: true
          log: |-
            [2026-06-18 20:00:20] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
            [2026-06-18 20:00:20] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
            [2026-06-18 20:00:20] Received sigquit from a child process. It usually means the child failed.
            2026-06-18 20:00:25 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-25" status_code=502 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
            2026-06-18 20:00:26 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-26" status_code=502 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
            2026-06-18 20:00:27 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-27" status_code=502 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
            2026-06-18 20:00:28 ERROR http_request{method=POST uri=/generate version=HTTP/1.1 module="smg" request_id="gnt-28" status_code=502 latency=900}: smg::response: src/middleware.rs:10: request failed with server error
          says: it receives SIGTERM and shuts down
        - name: a fragment with only the stop
          log: |-
            [2026-06-18 20:00:00] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
            [2026-06-18 20:00:00] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
            [2026-06-18 20:00:00] Received sigquit from a child process. It usually means the child failed.
          as: warning
          says: it receives SIGTERM and shuts down
        - line: Signal SIGTERM received while health check failed. Force exiting.
  - phrases: [Gracefully exiting...]
    strength: generic
    summary: it drains and shuts down
    examples:
      fires:
        - line: Gracefully exiting... Remaining number of requests 0.
  - on: [unit]
    when: unitIsStopped
    strength: generic
    examples:
      fires:
        - 'Jun 18 20:00:00 h systemd[1]: sglang.service: Main process exited, code=killed, status=15/TERM'
  - phrases: [exit code, exitcode=]
    pattern: '(?:crashed with exit code |\(exit code: |failed with (?:an exit code |exitcode=))-?(?:15|2)\b'
    strength: generic
    inWarnings: true
    summary: a child process is ended by SIGTERM or SIGINT
    examples:
      fires:
        - line: Subprocess scheduler_0 (pid=9) crashed with exit code -15. Triggering SIGQUIT for cleanup...
        - line: Child process unexpectedly failed with exitcode=15. pid=9
  - on: [exception]
    type: ^KeyboardInterrupt$|SignalException$
    anyProgram: true
    summary:
      use: interruptSummary
    examples:
      fires:
        - raises: KeyboardInterrupt
  - phrases: ['INFO:     Shutting down']
    strength: generic
    anyProgram: true
    summary: the HTTP server is told to shut down
    examples:
      fires:
        - line: 'INFO:     Shutting down'
  # SGLang also calls this after a crash. With no error before it, a script has asked.
  - phrases: [kill_process_tree called]
    when: serverWasServing
    strength: generic
    summary: its process tree is ended on request
    examples:
      fires:
        - serving: true
          line: 'kill_process_tree called: parent_pid=1, include_parent=False, pid=1'
  - phrases: [Offline Throughput Benchmark Result]
    strength: generic
    summary: the offline job finishes
    examples:
      fires:
        - serving: true
          log: ====== Offline Throughput Benchmark Result =======
  # The stops with strength byFrames are those that nobody planned for this moment.
  - on: [other, unit]
    phrases:
      - DUE TO TIME LIMIT
      - DUE TO PREEMPTION
      - failed liveness probe
      - failed startup probe
      - start operation timed out
    strength: byFrames
    examples:
      fires:
        - name: systemd's start timeout
          log: |-
            Jun 18 20:00:00 h python3[5]: [2026-06-18 20:00:00] server_args=ServerArgs(model_path='/models/tiny', api_key='hunter2-key', port=30000)
            Jun 18 20:01:30 h systemd[1]: sglang.service: start operation timed out. Terminating.
          says: 'sglang.service: start operation timed out. Terminating.'
        - name: a job's time limit
          serving: true
          log: 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 DUE TO TIME LIMIT ***'
          says: 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20'
        - line: 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 DUE TO PREEMPTION ***'
        - line: Container sglang failed liveness probe, will be restarted
        - line: Container sglang failed startup probe, will be restarted
  - phrases: [' CANCELLED AT ']
    strength: generic
    anyProgram: true
    examples:
      fires:
        - serving: true
          log: 'slurmstepd: error: *** JOB 4 ON n1 CANCELLED AT 2026-06-18T20:00:20 ***'
  - on: [pod]
    when: podKilledByProbe
    strength: byFrames
    summary:
      use: podSummary
      with: the kubelet kills pod {name} for failing its {probe} probe{because}
    advice:
      - use: mendKillingProbe
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
  - on: [pod]
    when: podEndedAfterProbe
    strength: byFrames
    probable: true
    summary:
      use: podSummary
      with: pod {name} is ended after a failed probe{because}
    advice:
      - use: mendKillingProbe
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
  - on: [pod]
    when: podRemoved
    strength: byFrames
    summary:
      use: podSummary
      with: pod {name} is {removed}{because}
    advice:
      - use: afterPodRemoval
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
advice:
  - use: findWhoStoppedIt
examples:
  silent:
    - name: a clean end
      flags: ''
      serving: true
      log: |-
        [2026-06-18 20:01:00] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
        [2026-06-18 20:01:00] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
        [2026-06-18 20:01:00] Received sigquit from a child process. It usually means the child failed.
    - name: a stop after a crash
      serving: true
      log: |-
        [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        KeyError: 1
        [2026-06-18 20:00:21] SIGTERM received. signum=None frame=None. Draining requests and shutting down...
        [2026-06-18 20:00:21] Subprocess scheduler_0 (pid=7) crashed with exit code -15. Triggering SIGQUIT for cleanup...
        [2026-06-18 20:00:21] Received sigquit from a child process. It usually means the child failed.
      is: unhandled-exception
    - name: the drain of an earlier server in the same file
      flags: ''
      log: |-
        [2026-06-18 20:00:09] ERROR:    [Errno 98] error while attempting to bind on address ('0.0.0.0', 30000): address already in use
        [2026-06-18 19:59:30] Gracefully exiting... Remaining number of requests 1.
      is: port-in-use
page:
  title: Something told the server to stop
  about: An operator, a deploy, a time limit or a probe ended the server. SGLang did not fail.
  recognised: SIGTERM, Ctrl-C, systemd's `Stopping` or a scheduler's own message. It is an incident when requests failed, when the server never came up, or when a time limit or a probe did it. Kubernetes' events and a pod's status show a kill by a liveness or startup probe, a preemption, and an eviction for disk space. A clean stop is not reported, nor is a script that ends the process tree of a working server.
  mistakenFor: A crash. An ordinary stop prints `crashed with exit code -15` and `SIGQUIT received`.
  todo: 'Find who sent the signal. Take a server out of the router before stopping it, and give probes enough time for the start: in Kubernetes, with a `startupProbe`. Loosen a liveness probe only if the server was still printing batches. If it had gone silent, the probe was right.'
