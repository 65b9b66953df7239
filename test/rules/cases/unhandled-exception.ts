import { access, at, crash, launch, ready, serving, sigquit, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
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
      says: 'FrobnicationError in frobnicate (flux.py)',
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
