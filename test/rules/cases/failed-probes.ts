import { launch, ready, serving } from '../../support/lines.js';
import { ended, event, inPod, listOf, OLD, pod, PROBE_FAILED, PROBE_KILL, running } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const log = inPod(OLD, [launch(0), ready(1), serving(2, 60)]);

export default {
  fires: {
    'a probe that a busy server missed': {
      log: [log, listOf(pod(OLD), event(OLD, 30, 'Unhealthy', PROBE_FAILED))],
      says: "raise the probe's timeoutSeconds",
    },
  },
  nearMisses: {
    'the probes that fail during every start': {
      log: [
        log,
        listOf(
          event(OLD, 0, 'Unhealthy', 'Startup probe failed: connection refused'),
          event(OLD, 0, 'Unhealthy', 'Readiness probe failed: connection refused'),
        ),
      ],
    },
    'a probe that got it killed': {
      log: [
        log,
        listOf(
          pod(OLD, { state: running(100), lastState: ended('Error', 137, 0, 95), restarts: 1 }),
          event(OLD, 64, 'Unhealthy', PROBE_FAILED),
          event(OLD, 65, 'Killing', PROBE_KILL),
        ),
      ],
      is: 'external-stop',
    },
  },
} satisfies RuleCases;
