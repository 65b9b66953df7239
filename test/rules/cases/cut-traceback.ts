import { at, crash, serving, traceback } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'frames that show the phase': {
      log: traceback(
        ['sglang/srt/model_executor/model_runner.py:__init__', 'sglang/srt/model_loader/loader.py:load_model'],
        '',
      ),
      says: 'While loading weights, it is probably model-load-failure',
    },
    'a line before it that shows the phase': {
      log: [at(0, 'Capture cuda graph begin. This can take up to several minutes.', 'TP0'), crash(9, '')],
      says: 'While capturing graphs, it is probably gpu-oom',
    },

    'a traceback without its last line': {
      log: [serving(0), crash(20, '')],
      says: 'a traceback is cut short, after event_loop_normal (scheduler.py)',
    },
  },
  examples: [],
  nearMisses: { 'a whole one': { log: crash(0, 'KeyError: 1'), is: 'unhandled-exception' } },
} satisfies RuleCases;
