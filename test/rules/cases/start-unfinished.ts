import { at, launch, ready, serving } from '../../support/lines.js';
import { listOf, OLD, pod, waiting } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const loading = [launch(0), at(5, 'Load weight begin. avail mem=80.00 GB', 'TP0')];
const locked = [loading, at(50, 'waiting for baton release at /opt/aiter/jit/build/lock_module_norm', 'TP0')];
const leaked = 'UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects to clean up at shutdown';

export default {
  fires: {
    'a pod whose image cannot be pulled': {
      log: listOf(pod(OLD, { state: waiting('ImagePullBackOff', 'Back-off pulling image "sglang:v9"') })),
      says: 'cannot start: ImagePullBackOff: Back-off pulling image "sglang:v9"',
    },
  },
  nearMisses: {
    'a start that finishes': { log: [locked, ready(600), serving(601), leaked] },
  },
} satisfies RuleCases;
