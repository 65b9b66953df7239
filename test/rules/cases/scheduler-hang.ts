import { at, prefill, serving, sigquit, times, transferFailure } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

const watchdog = at(340, 'Scheduler watchdog timeout (self.watchdog_timeout=300, self.soft=False)', 'TP0');

export default {
  fires: {
    'the watchdog, after the probes that failed first': {
      log: [
        serving(0),
        at(60, "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds."),
        watchdog,
        sigquit(345),
      ],
      says: 'no batch for 5m 21s',
    },
    'a silent prefill before the watchdog has spoken': {
      log: [prefill(0, { tokens: 600 }), times(6, (n) => transferFailure(70 + 10 * n, n))],
      says: 'Take stacks now',
    },
  },
  examples: [
    at(340, 'Scheduler watchdog timeout (self.watchdog_timeout=300, self.soft=True)', 'TP0'),
    [serving(0), 'Process 500: sglang::scheduler_TP0'],
    [serving(0), 'Timeout (0:05:00)!'],
    at(340, 'Pyspy failed to dump PID 500. Error: permission denied', 'TP0'),
    at(340, 'Pyspy failed (py-spy dump --pid 500). Error: permission denied', 'TP0'),
    at(340, 'Pyspy dump for PID 500:', 'TP0'),
  ],
  nearMisses: {
    'an idle hour': { log: [serving(0), serving(3600)] },
    'the watchdog after a GPU fault': {
      log: [serving(0), 'Memory access fault by GPU node-4 on address 0x7f00.', watchdog],
      is: 'cuda-fault',
    },
  },
} satisfies RuleCases;
