import { at, launch, ready, serving } from '../../support/lines.js';
import { listOf, OLD, pod, waiting } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const loading = [launch(0), at(5, 'Load weight begin. avail mem=80.00 GB', 'TP0')];
const locked = [loading, at(50, 'waiting for baton release at /opt/aiter/jit/build/lock_module_norm', 'TP0')];
const sigterm = at(540, 'SIGTERM received. signum=None frame=None. Draining requests and shutting down...');
const leaked = 'UserWarning: resource_tracker: There appear to be 2 leaked semaphore objects to clean up at shutdown';

export default {
  fires: {
    'a start that is killed without a word': {
      log: [loading, leaked],
      says: 'never becomes ready. Its last words: "Load weight begin.',
    },
    'a start that waits for a lock until a SIGTERM ends it': {
      log: [locked, sigterm],
      says: 'delete /opt/aiter/jit/build/lock_module_norm',
    },
    'a start that stands still while the log goes on': {
      log: [loading, at(2000, 'INFO:     10.0.0.7:1 - "GET /health HTTP/1.1" 503')],
      says: 'silent for 33m 15s',
    },
    'a pod whose image cannot be pulled': {
      log: listOf(pod(OLD, { state: waiting('ImagePullBackOff', 'Back-off pulling image "sglang:v9"') })),
      says: 'cannot start: ImagePullBackOff: Back-off pulling image "sglang:v9"',
    },
  },
  examples: [],
  nearMisses: {
    'a start that finishes': { log: [locked, ready(600), serving(601), leaked] },
    'a start that is still under way': { log: loading },
    'a slow step that somebody did not wait for': { log: [loading, sigterm], is: 'external-stop' },
    'a node that never serves by itself': { log: [launch(0, 'nnodes=2, node_rank=1'), leaked] },
  },
} satisfies RuleCases;
