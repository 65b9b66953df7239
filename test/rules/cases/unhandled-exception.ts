import { access, at, crash, launch, ready, serving, sigquit, times, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'an error inside a feature': {
      log: crash(0, 'AssertionError', {
        frames: ['sglang/srt/speculative/eagle_worker.py:verify', 'sglang/srt/mem_cache/hiradix_cache.py:evict'],
      }),
      says: 'Remove --enable-hierarchical-cache: it fails inside HiCache, at evict (hiradix_cache.py). For a lasting fix, search SGLang\'s issues for "AssertionError evict"',
    },
    'a feature deep under the wrappers of a model': {
      log: crash(0, 'KeyError: 1', {
        frames: [
          ...times(12, (n) => `sglang/srt/managers/scheduler.py:step${n}`),
          'sglang/srt/speculative/eagle_worker.py:verify',
          ...times(6, () => ['torch/nn/modules/module.py:_call_impl', 'sglang/srt/models/tiny.py:forward']),
        ],
      }),
      says: 'Remove --speculative-algorithm',
    },
    'an error with figures and a path in it': {
      log: crash(0, 'RuntimeError: at /src/a.cu:12 size 4096 differs from the planned batch shape [3, 8]', {
        frames: ['sglang/srt/layers/moe/topk.py:select'],
      }),
      says: 'the MoE layer fails at select (topk.py). Then search SGLang\'s issues for "differs from the planned batch shape"',
    },
    'an error that names its cure on the next line': {
      log: [
        serving(0),
        crash(20, 'RuntimeError: the plan is stale.'),
        'Please pass --disable-overlap-schedule for this model.',
      ],
      says: 'Add --disable-overlap-schedule, as the error asks',
    },
    "the detokenizer's table": {
      log: crash(0, 'RuntimeError: Decode status not found for request aa01. The current value is 100000.'),
      says: 'SGLANG_DETOKENIZER_MAX_STATES=400000',
    },
    'the same as a KeyError': {
      log: crash(0, `KeyError: '${'a1'.repeat(16)}'`, {
        frames: ['sglang/srt/managers/detokenizer_manager.py:event_loop'],
      }),
      says: 'SGLANG_DETOKENIZER_MAX_STATES=262144',
    },
    'a Triton kernel too large for the GPU': {
      log: crash(
        0,
        'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 147456, Hardware limit: 101376.',
        { frames: ['sglang/srt/layers/attention/triton_ops/extend_attention.py:fwd'] },
      ),
      says: 'Set --attention-backend flashinfer',
    },
    'a script with no main guard': {
      log: traceback(
        ['sglang/srt/entrypoints/engine.py:__init__', 'multiprocessing/spawn.py:_check_not_importing_main'],
        'RuntimeError: ',
      ),
      says: "if __name__ == '__main__'",
    },
    'a failed native check': {
      log: [serving(0), 'F0618 20:00:21.000000  12 pool.cc:77] Check failed: block != nullptr', sigquit(22)],
      says: 'pool.cc:77: Check failed: block != nullptr',
    },
    'a Rust panic, with its message': {
      log: [
        serving(0),
        "thread 'tokio-runtime-worker' panicked at src/tree.rs:7:9:",
        'attempt to subtract with overflow',
        sigquit(22),
      ],
      says: 'issues for "attempt to subtract with overflow"',
    },

    "a bare error about one of SGLang's classes": {
      log: "AttributeError: 'ForwardBatch' object has no attribute 'flux'",
      says: "AttributeError: 'ForwardBatch' object has no attribute 'flux'",
    },
    'an error before a ready line': {
      log: [traceback(['sglang/srt/metrics.py:push'], 'TypeError: bad part'), ready(5)],
      as: 'warning',
      says: 'TypeError: bad part',
    },
    'an error that no rule has seen': {
      log: [
        serving(0),
        crash(20, 'FrobnicationError: the flux is wrong', { frames: ['sglang/srt/layers/flux.py:frobnicate'] }),
        sigquit(20),
      ],
      says: 'it fails at frobnicate (flux.py). Then search SGLang\'s issues for "the flux is wrong"',
    },
    'an exception whose name does not end in Error': { log: crash(0, 'queue.Empty'), says: 'queue.Empty' },
    'a bare PyTorch error': {
      log: "RuntimeError: shape '[4, 8]' is invalid for input of size 30",
      says: "RuntimeError: shape '[4, 8]' is invalid for input of size 30",
    },
    'a request that ends in a 500': {
      log: [serving(0), access(20, 500), traceback(['starlette/routing.py:app'], 'TypeError: bad part'), serving(22)],
      says: 'Error',
    },
    'an error that the server survives': {
      log: [serving(0), traceback(['sglang/srt/metrics.py:push'], 'TypeError: bad part'), serving(22)],
      as: 'warning',
      says: 'TypeError: bad part',
    },
  },
  examples: [
    ...[
      'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0',
      'ValueError: Detected errors during sampling! NaN in the logits.',
      'OSError: [Errno 24] Too many open files',
      'RuntimeError: NPU function error: call aclnnCat failed, error code is 161002',
      'RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x2 and 3x4)',
      'RuntimeError: The size of tensor a (2) must match the size of tensor b (3)',
      'RuntimeError: The expanded size of the tensor (2) must match the existing size (3)',
      'RuntimeError: expected scalar type Half but found Float',
      'IndexError: index 4 is out of bounds for dimension 0 with size 4',
      'RuntimeError: CHECK_EQ(a.size(0), b.size(0)) failed. 2 vs 3',
    ].map((error) => crash(0, error)),
    [serving(0), '  what():  map::at'],
    [serving(0), 'LLVM ERROR: Cannot select: intrinsic'],
  ],
  nearMisses: {
    'a failed test beside a healthy server': {
      log: [serving(0), traceback(['sglang/test/test_speed.py:test_speed'], 'AssertionError: 9 not greater than 10')],
    },
    'a traceback that Python ignores': {
      log: [
        'Exception ignored in: <function Engine.__del__>',
        traceback(['sglang/srt/engine.py:shutdown'], 'ImportError: sys.meta_path is None'),
      ],
    },
    'a traceback logged as a warning': {
      log: traceback(['torch/_dynamo/output_graph.py:compile'], 'AssertionError').map(
        (line) => `W0618 20:00:00.000001 7 convert_frame.py:1] ${line}`,
      ),
    },
    "a client's connection error": {
      log: traceback(['sglang/bench_serving.py:send'], 'aiohttp.client_exceptions.ClientPayloadError: cut'),
      is: 'unknown',
    },
    "another program's traceback": { log: traceback(['django/core/handlers.py:get'], 'KeyError: 1') },
    'errors on the way down after a SIGTERM': {
      log: [
        launch(0),
        ready(1),
        serving(2),
        at(30, 'SIGTERM received. signum=None frame=None.'),
        crash(31, 'zmq.error.ZMQError: Context was terminated'),
      ],
    },
  },
} satisfies RuleCases;
