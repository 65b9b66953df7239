# yaml-language-server: $schema=../../schemas/cause.json
id: unhandled-exception
title: Unhandled exception
explanation: The server's code ran into an error that it does not handle.
family: fault
source: python/sglang/srt/managers/scheduler.py
harm: fault
on: [exception]
verify: The same start and requests run without the error.
lookalikes: [gpu-oom, host-oom]
detector: unhandledExceptionDetector
matches:
  # First, the exceptions that fit no other cause but have a known cure.
  - phrases: [Decode status not found for request]
    strength: generic
    advice:
      - use: moreDetokenizerStates
    examples:
      fires:
        - name: the detokenizer's table
          raises: 'RuntimeError: Decode status not found for request aa01. The current value is 100000.'
          says: SGLANG_DETOKENIZER_MAX_STATES=400000
  # The same, before it had a message of its own.
  - pattern: "'[\\da-f]{32}'"
    type: ^KeyError$
    frames: detokenizer_manager\.py
    depth: 1
    strength: generic
    advice:
      - use: moreDetokenizerStates
    examples:
      fires:
        - name: the same as a KeyError
          raises: "KeyError: 'a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1a1'"
          frames: [sglang/srt/managers/detokenizer_manager.py:event_loop]
          says: SGLANG_DETOKENIZER_MAX_STATES=262144
  - phrases: [probability tensor contains either, NaN in the logits]
    strength: generic
    advice:
      - use: afterNanInSampler
    examples:
      fires:
        - raises: 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0'
        - raises: 'ValueError: Detected errors during sampling! NaN in the logits.'
  - phrases: ['out of resource: shared memory']
    strength: generic
    advice:
      - use: fitTritonKernel
    examples:
      fires:
        - name: a Triton kernel too large for the GPU
          raises: 'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 147456, Hardware limit: 101376.'
          frames: [sglang/srt/layers/attention/triton_ops/extend_attention.py:fwd]
          says: Set --attention-backend flashinfer
  - phrases: [Too many open files]
    strength: generic
    anyProgram: true
    advice:
      - text: 'Raise the limit on open files to 1048576: LimitNOFILE= in a systemd unit, docker run --ulimit nofile=1048576, or ulimit -n. Each connection takes one.'
        verify: grep "open files" /proc/PID/limits shows the new limit, and the same load runs.
        changes:
          - { target: container, setting: nofile, value: '1048576' }
    examples:
      fires:
        - raises: 'OSError: [Errno 24] Too many open files'
  # Python puts this on the line under a bare RuntimeError.
  - frames: :_check_not_importing_main$
    depth: 1
    strength: generic
    anyProgram: true
    summary: a child process runs the script that started it all over again
    advice:
      - text: "Put the script's call of sgl.Engine() under if __name__ == '__main__': each of SGLang's processes imports the script anew."
    restart:
      answer: does-not-help
      reason: it fails the same way at each start; mend the script first
    examples:
      fires:
        - name: a script with no main guard
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/entrypoints/engine.py", line 7, in __init__
                step()
              File "/venv/site-packages/multiprocessing/spawn.py", line 7, in _check_not_importing_main
                step()
            RuntimeError:
          says: if __name__ == '__main__'
  - phrases: ['capture_bs=[]']
    strength: generic
    advice:
      - use: allowOneGraph
    examples:
      fires:
        - name: too few running requests for any graph
          flags: tp_size=16, dp_size=4, enable_dp_attention=True, max_running_requests=8
          raises: 'AssertionError: capture_bs=[]'
          says: Set --max-running-requests 16 (now 8)
  # Bugs whose fix is in SGLang's history.
  - phrases: ["'NPUMLATokenToKVPool' object has no attribute 'kv_buffer'"]
    strength: generic
    fixedIn: { release: v0.5.13, link: 'https://github.com/sgl-project/sglang/pull/25249' }
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - raises: "AttributeError: 'NPUMLATokenToKVPool' object has no attribute 'kv_buffer'"
          says: Upgrade SGLang to v0.5.13 or later, which has the fix (https://github.com/sgl-project/sglang/pull/25249)
        - name: a build that has the fix already
          raises: "AttributeError: 'NPUMLATokenToKVPool' object has no attribute 'kv_buffer'"
          frames: [sglang/srt/mem_cache/pool_host/mla.py:copy]
          says: Upgrade if one names a fix
  - phrases: ["'Scheduler' object has no attribute 'is_stats_logging_rank'"]
    strength: generic
    fixedIn: { release: v0.5.13, link: 'https://github.com/sgl-project/sglang/pull/25641' }
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - raises: "AttributeError: 'Scheduler' object has no attribute 'is_stats_logging_rank'"
          says: Upgrade SGLang to v0.5.13 or later, which has the fix (https://github.com/sgl-project/sglang/pull/25641)
  - phrases: ["'DecodeRequest' object has no attribute 'priority'"]
    strength: generic
    fixedIn: { release: v0.5.12, link: 'https://github.com/sgl-project/sglang/pull/25064' }
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - raises: "AttributeError: 'DecodeRequest' object has no attribute 'priority'"
          says: Upgrade SGLang to v0.5.12 or later, which has the fix (https://github.com/sgl-project/sglang/pull/25064)
  - phrases: ["'LazyValue' object has no attribute 'keys'"]
    strength: generic
    fixedIn: { release: v0.5.11, link: 'https://github.com/sgl-project/sglang/pull/21822' }
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - raises: "AttributeError: 'LazyValue' object has no attribute 'keys'"
          says: Upgrade SGLang to v0.5.11 or later, which has the fix (https://github.com/sgl-project/sglang/pull/21822)
  # CANN's codes from 161001 to 161999 refuse an operator's arguments before any kernel runs.
  - phrases: [call aclnn]
    pattern: error code is 161\d{3}
    strength: generic
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - raises: 'RuntimeError: NPU function error: call aclnnCat failed, error code is 161002'
  # PyTorch's own wording, which ties a bare line to this stack.
  - phrases:
      - is invalid for input of size
      - shapes cannot be multiplied
      - must match the size of tensor
      - must match the existing size
      - expected scalar type
      - out of bounds for dimension
      - CHECK_EQ(
    strength: generic
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - name: a bare PyTorch error
          log: "RuntimeError: shape '[4, 8]' is invalid for input of size 30"
          says: "RuntimeError: shape '[4, 8]' is invalid for input of size 30"
        - raises: 'RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x2 and 3x4)'
        - raises: 'RuntimeError: The size of tensor a (2) must match the size of tensor b (3)'
        - raises: 'RuntimeError: The expanded size of the tensor (2) must match the existing size (3)'
        - raises: 'RuntimeError: expected scalar type Half but found Float'
        - raises: 'IndexError: index 4 is out of bounds for dimension 0 with size 4'
        - raises: 'RuntimeError: CHECK_EQ(a.size(0), b.size(0)) failed. 2 vs 3'
  - strength: generic
    anyProgram: true
    fallback: true
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - name: an error inside a feature
          raises: AssertionError
          frames: [sglang/srt/speculative/eagle_worker.py:verify, sglang/srt/mem_cache/hiradix_cache.py:evict]
          says: 'Remove --enable-hierarchical-cache: it fails inside HiCache, at evict (hiradix_cache.py).'
        - name: an error in retraction
          flags: schedule_conservativeness=1.0
          raises: 'KeyError: 1'
          frames: [sglang/srt/managers/schedule_batch.py:retract_decode]
          says: 'Set --schedule-conservativeness 2: it fails inside retraction'
        - name: a feature that only the message names
          flags: enable_two_batch_overlap=True
          raises: "AttributeError: 'ForwardBatch' object has no attribute 'tbo_children'"
          says: Remove --enable-two-batch-overlap
        - name: a mismatch between prefill and decode
          raises: 'RuntimeError: layer tables differ'
          frames: [sglang/srt/disaggregation/utils.py:pair]
          says: Run prefill and decode from one image
        - name: a link without what the error quotes
          raises: "ValueError: the flux is wrong & late 'my own secret words are these here' in /srv/models"
          says: (https://github.com/sgl-project/sglang/issues?q=the+flux+is+wrong+late)
        - name: a crash dump
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
            KeyError: 1
            [2026-06-18 20:00:21] Dumped 0 finished and 3 unfinished requests before crash to /dumps/a.pkl
          says: are saved in /dumps/a.pkl
        - name: a feature deep under the wrappers of a model
          raises: 'KeyError: 1'
          frames:
            - sglang/srt/managers/scheduler.py:step0
            - sglang/srt/managers/scheduler.py:step1
            - sglang/srt/managers/scheduler.py:step2
            - sglang/srt/managers/scheduler.py:step3
            - sglang/srt/managers/scheduler.py:step4
            - sglang/srt/managers/scheduler.py:step5
            - sglang/srt/managers/scheduler.py:step6
            - sglang/srt/managers/scheduler.py:step7
            - sglang/srt/managers/scheduler.py:step8
            - sglang/srt/managers/scheduler.py:step9
            - sglang/srt/managers/scheduler.py:step10
            - sglang/srt/managers/scheduler.py:step11
            - sglang/srt/speculative/eagle_worker.py:verify
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
            - torch/nn/modules/module.py:_call_impl
            - sglang/srt/models/tiny.py:forward
          says: Remove --speculative-algorithm
        - name: an error with figures and a path in it
          raises: 'RuntimeError: at /src/a.cu:12 size 4096 differs from the planned batch shape [3, 8]'
          frames: [sglang/srt/layers/moe/topk.py:select]
          says: 'issues for "differs from the planned batch shape": the MoE layer fails at select (topk.py)'
        - name: an error that names its cure on the next line
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
                step()
            RuntimeError: the plan is stale.
            Please pass --disable-overlap-schedule for this model.
          says: Add --disable-overlap-schedule, as the error asks
        - name: a bare error about one of SGLang's classes
          log: "AttributeError: 'ForwardBatch' object has no attribute 'flux'"
          says: "AttributeError: 'ForwardBatch' object has no attribute 'flux'"
        - name: an error before a ready line
          log: |-
            Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/metrics.py", line 7, in push
                step()
            TypeError: bad part
            [2026-06-18 20:00:05] The server is fired up and ready to roll!
          as: warning
          says: 'TypeError: bad part'
        - name: an error that no rule has seen
          serving: true
          log: |-
            [2026-06-18 20:00:20 TP0] Scheduler hit an exception: Traceback (most recent call last):
              File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
                step()
              File "/venv/site-packages/sglang/srt/layers/flux.py", line 7, in frobnicate
                step()
            FrobnicationError: the flux is wrong
            [2026-06-18 20:00:20] Received sigquit from a child process. It usually means the child failed.
          says: 'issues for "the flux is wrong": it fails at frobnicate (flux.py)'
        - name: an exception whose name does not end in Error
          raises: queue.Empty
          says: queue.Empty
  - on: [exception, other]
    phrases: ['what():', 'LLVM ERROR: ']
    strength: generic
    anyProgram: true
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - serving: true
          log: '  what():  map::at'
        - serving: true
          log: 'LLVM ERROR: Cannot select: intrinsic'
  - on: [exception, other]
    phrases: ['] Check failed']
    pattern: '(?:^|\s)F\d{4} '
    strength: generic
    anyProgram: true
    summary:
      use: failedCheckSummary
    advice:
      - use: lastResortAdvice
    examples:
      fires:
        - name: a failed native check
          serving: true
          log: |-
            F0618 20:00:21.000000  12 pool.cc:77] Check failed: block != nullptr
            [2026-06-18 20:00:22] Received sigquit from a child process. It usually means the child failed.
          says: 'pool.cc:77: Check failed: block != nullptr'
  - on: [exception, other]
    phrases: [panicked at]
    strength: generic
    anyProgram: true
    summary:
      use: rustPanicSummary
    advice:
      - use: afterRustPanic
    examples:
      fires:
        - name: a Rust panic, with its message
          serving: true
          log: |-
            thread 'tokio-runtime-worker' panicked at src/tree.rs:7:9:
            attempt to subtract with overflow
            [2026-06-18 20:00:22] Received sigquit from a child process. It usually means the child failed.
          says: issues for "attempt to subtract with overflow"
advice:
  - use: afterStatedError
examples:
  silent:
    - name: a failed test beside a healthy server
      serving: true
      log: |-
        Traceback (most recent call last):
          File "/venv/site-packages/sglang/test/test_speed.py", line 7, in test_speed
            step()
        AssertionError: 9 not greater than 10
    - name: a traceback that Python ignores
      log: |-
        Exception ignored in: <function Engine.__del__>
        Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/engine.py", line 7, in shutdown
            step()
        ImportError: sys.meta_path is None
    - name: a traceback logged as a warning
      log: |-
        W0618 20:00:00.000001 7 convert_frame.py:1] Traceback (most recent call last):
        W0618 20:00:00.000001 7 convert_frame.py:1]   File "/venv/site-packages/torch/_dynamo/output_graph.py", line 7, in compile
        W0618 20:00:00.000001 7 convert_frame.py:1]     step()
        W0618 20:00:00.000001 7 convert_frame.py:1] AssertionError
    - name: a client's connection error
      log: |-
        Traceback (most recent call last):
          File "/venv/site-packages/sglang/bench_serving.py", line 7, in send
            step()
        aiohttp.client_exceptions.ClientPayloadError: cut
      is: unknown
    - name: another program's traceback
      log: |-
        Traceback (most recent call last):
          File "/venv/site-packages/django/core/handlers.py", line 7, in get
            step()
        KeyError: 1
    - name: errors on the way down after a SIGTERM
      flags: ''
      serving: true
      log: |-
        [2026-06-18 20:00:30] SIGTERM received. signum=None frame=None.
        [2026-06-18 20:00:31 TP0] Scheduler hit an exception: Traceback (most recent call last):
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in run_scheduler_process
            step()
          File "/venv/site-packages/sglang/srt/managers/scheduler.py", line 7, in event_loop_normal
            step()
        zmq.error.ZMQError: Context was terminated
page:
  title: An exception that fits no other cause
  about: SGLang or a library under it raised an error that ended a process or failed a request.
  recognised: |-
    A traceback whose type, text, frames and phase fit no other rule. The first rank to raise is the one named. If the server works on and no request fails, it is a warning. So is the error of a test or benchmark that shares the log. Tracebacks of other programs, and those that Python says it has ignored, do not count.

    A last line without its frames counts if it is in an LLM server's words. So does an error that SGLang logs just before a traceback that is cut.

    Native code's errors count too: `what():`, glog's `Check failed`, `LLVM ERROR` and a Rust panic with its message. A compiler's or Triton's reason is taken from the lines under the error.
  mistakenFor: 'The noise after it: Gloo and NCCL errors on the other ranks, `sigquit`, failed health checks and `Killed`.'
  todo: |-
    The advice comes in this order:

    1. A known cure: `SGLANG_DETOKENIZER_MAX_STATES` when the detokenizer has lost a request, another backend when a Triton kernel needs too much shared memory, a higher `--max-running-requests` when no graph fits, a higher limit on open files, a `__main__` guard in a script, or the cures of `nan-logits`.
    2. The flag or variable that the error or a workaround before it names, unless it is already set or only makes the error say more.
    3. The setting that turns off or resizes the optional feature in which it was raised.
    4. The release that has the fix, where one is recorded. Otherwise a link that searches SGLang's issues for the error's words, without paths, figures or quoted text. A mismatch between prefill and decode is no case for an upgrade.

    `--crash-dump-folder` saves the requests that were running, with their prompts. A dump that the log names is pointed to.
