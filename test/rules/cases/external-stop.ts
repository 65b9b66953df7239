import { ended, event, listOf, OLD, pod, PROBE_FAILED, PROBE_KILL, running } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

export default {
  fires: {
    'a kill by a startup probe': {
      log: listOf(event(OLD, 60, 'Killing', PROBE_KILL.replace('liveness', 'startup'))),
      says: 'Give the container a startupProbe',
    },
    'a kill by a liveness probe, with no log to say whether it was starting': {
      log: listOf(event(OLD, 60, 'Killing', PROBE_KILL)),
      says: `Fetch kubectl logs ${OLD} -c sglang --previous`,
    },
    'a SIGKILL just after a failed probe': {
      log: listOf(
        pod(OLD, { state: running(100), lastState: ended('Error', 137, 0, 95), restarts: 1 }),
        event(OLD, 64, 'Unhealthy', PROBE_FAILED),
      ),
      says: 'is ended after a failed probe',
    },
    'an eviction for disk space': {
      log: listOf(event(OLD, 60, 'Evicted', 'The node was low on resource: ephemeral-storage.')),
      says: 'It ran out of local disk',
    },
    'a preemption': {
      log: listOf(event(OLD, 60, 'Preempted', 'Preempted by pod 1234 on node gpu03')),
      says: 'Kubernetes took the pod away',
    },
  },
} satisfies RuleCases;
