# yaml-language-server: $schema=../../schemas/cause.json
id: cut-traceback
title: A traceback is cut short
explanation: The server began to report an error, and the report breaks off before naming it.
kind: symptom
family: teardown
source: python/sglang/srt/managers/scheduler.py
harm: crash
detector: cutTracebackDetector
matches:
  - phrases: [' hit an exception']
    strength: secondary
    stacks: cut
    advice:
      - use: fetchRestOfTraceback
    examples:
      fires:
        - name: a line before it that shows the phase
          log: |-
            [2026-06-18 20:00:00 TP0] Capture cuda graph begin. This can take up to several minutes.
            [2026-06-18 20:00:09 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
          says: While capturing graphs, it is probably gpu-oom
        - name: a traceback without its last line
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
          says: a traceback is cut short, after event_loop_normal (scheduler.py)
  - phrases: [Traceback (most recent call last)]
    strength: secondary
    harm: fault
    anyProgram: true
    inWarnings: true
    stacks: cut
    advice:
      - use: fetchRestOfTraceback
    examples:
      fires:
        - name: frames that show the phase
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/model_executor/model_runner.py", line 7, in __init__
                step()
              File "/venv/site-packages/sglang/srt/model_loader/loader.py", line 7, in load_model
                step()
          says: While loading weights, it is probably model-load-failure
examples:
  silent:
    - name: a whole one
      raises: 'KeyError: 1'
      is: unhandled-exception
page:
  title: A traceback lacks its last line
  about: The input ends before the line that names the exception.
  recognised: A traceback's header with no exception line after it in the same run.
  mistakenFor: An error in the last frame shown. The frames alone do not say what failed.
  todo: 'Fetch the lines that follow. Until then, the frames and the line before them give the phase of a start and what most often fails in it: checking flags, loading weights, sizing the KV cache or capturing graphs. A traceback that is cut while the ranks join, or inside the KV transport, is a probable `nccl-failure` or `kv-transport-failure`.'
