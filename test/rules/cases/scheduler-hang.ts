import { at, serving, sigquit } from '../../support/lines.js';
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
  },
  nearMisses: {
    'an idle hour': { log: [serving(0), serving(3600)] },
  },
} satisfies RuleCases;
