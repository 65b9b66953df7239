# yaml-language-server: $schema=../../schemas/cause.json
id: process-died
title: A process died
explanation: One of the server's processes ended unexpectedly.
kind: symptom
family: teardown
source: python/sglang/srt/utils/watchdog.py
harm: fault
lookalikes: [host-oom, gpu-hardware]
detector: processDiedDetector
links:
  - { effects: [self], scope: worker, within: 300, only: down }
  - { effects: [stall], scope: run, within: 600, only: down }
matches:
  - phrases: [Received sigquit from a child, SIGQUIT received]
    strength: secondary
    harm: crash
    summary: a child process fails and the server shuts itself down
    examples:
      fires:
        - name: a sigquit alone
          log: |-
            [2026-06-18 20:00:00] Received sigquit from a child process. It usually means the child failed.
            Killed
          says: journalctl -k
        - line: SIGQUIT received. signum=None, frame=None.
  - phrases: [crashed with exit code, scheduler died during initialization, scheduler is dead]
    when: childNotKilled
    strength: secondary
    harm: crash
    summary:
      use: childExitSummary
    examples:
      fires:
        - name: an abort in the allocator
          serving: true
          log: |-
            double free or corruption (!prev)
            [2026-06-18 20:00:20] Subprocess scheduler_0 (pid=7) crashed with exit code -6.
          says: issues for "double free or corruption (!prev)"
        - name: a segfault
          serving: true
          line: Subprocess scheduler_0 (pid=7) crashed with exit code -11. Triggering SIGQUIT for cleanup...
          says: Exit code -11 is SIGSEGV
        - line: 'Rank 0 scheduler died during initialization (exit code: 1).'
        - line: Rank 0 scheduler is dead. Please check if there are relevant logs.
  - phrases: [Child process unexpectedly failed]
    pattern: ^(?!.*code[ =]-?[09]\b)
    strength: secondary
    inWarnings: true
    examples:
      fires:
        - line: Child process unexpectedly failed with an exit code 256. pid=9
  - phrases: [Fatal Python error, Segfault encountered, Caught signal 11, '*** SIGSEGV']
    strength: secondary
    anyProgram: true
    stacks: crash
    examples:
      fires:
        - name: a segfault, in the frames of the thread that it struck
          serving: true
          log: |-
            Fatal Python error: Segmentation fault

            Thread 0x7e (most recent call first):
              File "/lib/threading.py", line 3 in wait

            Current thread 0x7f (most recent call first):
              File "/venv/xgrammar/matcher.py", line 3 in accept_token
            [2026-06-18 20:00:21] Received sigquit from a child process. It usually means the child failed.
          says: 'Set --grammar-backend llguidance: it fails inside XGrammar, at accept_token (matcher.py)'
        - serving: true
          log: '!!!!!!! Segfault encountered !!!!!!!'
        - serving: true
          log: '[n1:7:0:9] Caught signal 11 (address not mapped)'
        - serving: true
          log: '*** SIGSEGV received at time=1 on cpu 3 ***'
  - phrases: [Segmentation fault, (core dumped), terminate called]
    strength: secondary
    anyProgram: true
    examples:
      fires:
        - serving: true
          log: Segmentation fault (core dumped)
        - serving: true
          log: terminate called without an active exception
  - phrases: [Killed]
    pattern: ^Killed\s*$|\d Killed {2}
    when: pastStartOrDead
    strength: secondary
    anyProgram: true
    examples:
      fires:
        - serving: true
          log: Killed
  - on: [unit]
    pattern: Main process exited, code=\w+, status=[1-9]|Start request repeated too quickly
    strength: secondary
    harm: crash
    examples:
      fires:
        - log: |-
            Jun 18 20:00:00 gpu01 sglang.service[7]: [2026-06-18 20:00:00] The server is fired up and ready to roll!
            Jun 18 20:00:20 gpu01 systemd[1]: sglang.service: Main process exited, code=exited, status=1/FAILURE
  - on: [unit]
    pattern: Failed with result '(?:exit-code|signal|core-dump|oom-kill|watchdog)'
    when: notYetDead
    strength: secondary
    examples:
      fires:
        - serving: true
          log: "sglang.service: Failed with result 'signal'."
  # Compose, supervisord, Slurm and mpirun. 130 and 143 are what Ctrl-C and SIGTERM leave.
  - phrases: ['exited with code ', ; not expected), 'srun: error: ', 'exited on signal ']
    pattern: '^(?:\S+ )?exited with code (?!0|130|143)\d|exited: \S+ \(.{1,60}; not expected\)|srun: error: .{1,200}: (?:Exited with exit code|Killed|Out Of Memory|Aborted)|exited on signal (?!15|2 )\d'
    strength: secondary
    anyProgram: true
    inWarnings: true
    examples:
      fires:
        - serving: true
          log: exited with code 137
        - serving: true
          log: 'WARN exited: llm (exit status 1; not expected)'
        - serving: true
          log: 'srun: error: n1: task 0: Killed'
        - serving: true
          log: mpirun noticed that process rank 0 on node n1 exited on signal 9 (Killed).
  - on: [pod]
    when: podExited
    strength: secondary
    harm: crash
    summary:
      use: podSummary
      with: the container of {thePod} {ends}
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
  - on: [pod]
    when: podRestarted
    strength: secondary
    harm: none
    summary:
      use: podSummary
      with: '{thePod} has restarted {times}, and the input does not show why'
    restart:
      answer: does-not-help
      reason: Kubernetes does that by itself, and the cause would still be there
    examples:
      fires:
        - name: restarts that only a table shows
          serving: true
          log: llm-7d9f8c6b5-x2k4p   1/1   Running   3 (2d ago)   9d
          as: warning
          says: has restarted 3 times, and the input does not show why
  # asyncio cancels tasks at every shutdown and every disconnect.
  - on: [exception]
    type: CancelledError$
    strength: secondary
    harm: none
    anyProgram: true
    examples:
      fires:
        - serving: true
          log: asyncio.exceptions.CancelledError
  # What the parent, or a script around it, raises when a child is gone.
  - on: [exception]
    any:
      - { type: ^(?:EOFError|SystemExit|BrokenPipeError)$|ActorDiedError$|ChildFailedError$ }
      - pattern: '[Ss]erver (?:process (?:exited|terminated)|failed to start)|Initialization failed|scheduler died|exited with code'
      - type: ^RuntimeError$
        frames: asyncio/
        depth: 1
        pattern: '[Ee]vent loop'
    strength: secondary
    anyProgram: true
    examples:
      fires:
        - serving: true
          log: EOFError
advice:
  - use: findWhyItDied
page:
  title: A process ended
  about: A child process or the whole server ended without being asked to.
  recognised: "`sigquit`, an exit code, a segmentation fault, `Killed`, systemd's `Main process exited`, or an exit code or `CrashLoopBackOff` in a pod's status. A pod's restart count with nothing to explain it is a warning. A bare `Killed` after a long run that has drained is only a warning."
  mistakenFor: A cause. SGLang ends its whole process tree after any child fails.
  todo: |-
    Under a segfault, sgltriage reads the frames of the thread that it struck, as faulthandler, UCX, glog or tvm-ffi print them. It names the innermost, and the setting that turns off the feature there. Frames inside NCCL or the KV transport make it a probable `nccl-failure` or `kv-transport-failure`. Before an abort, it quotes the allocator's or an assertion's last words.

    Otherwise read the exit code: -9 is SIGKILL, -11 a segmentation fault, -7 a bus error, -6 an abort, and 256 in 2025 builds is exit status 1. Fetch the lines before it, and the kernel's. A restarted container's lines are in `kubectl logs --previous`.
