import { at, serving, sigquit } from '../../support/lines.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a sigquit alone': { log: [sigquit(0), 'Killed'], says: 'journalctl -k' },
    'a segfault': {
      log: [
        serving(0),
        at(20, 'Subprocess scheduler_0 (pid=7) crashed with exit code -11. Triggering SIGQUIT for cleanup...'),
      ],
      says: 'Exit code -11 is SIGSEGV',
    },
  },
  nearMisses: {
    'a helper process that ends while the server works on': {
      log: [serving(0), at(20, 'Child process unexpectedly failed with an exit code 0. pid=9'), serving(22)],
    },
  },
} satisfies RuleCases;
