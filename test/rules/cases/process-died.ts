import { at, serving } from '../../support/lines.js';
import { ended, listOf, OLD, pod, waiting } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a container that keeps ending, without its log': {
      log: listOf(pod(OLD, { state: waiting('CrashLoopBackOff'), lastState: ended('Error', 139, 0, 60), restarts: 4 })),
      says: 'ends (exit code 139, 4 restarts, now in CrashLoopBackOff)',
    },
  },
  nearMisses: {
    'a helper process that ends while the server works on': {
      log: [serving(0), at(20, 'Child process unexpectedly failed with an exit code 0. pid=9'), serving(22)],
    },
  },
} satisfies RuleCases;
