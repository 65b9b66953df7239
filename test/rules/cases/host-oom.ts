import { serving } from '../../support/lines.js';
import { ended, event, listOf, OLD, pod, running } from '../../support/pods.js';
import type { RuleCases } from '../../support/rule-cases.js';

const kill = (name: string) =>
  `Jun 18 20:00:20 gpu01 kernel: Memory cgroup out of memory: Killed process 77 (${name}) total-vm:9kB, anon-rss:64000000kB`;

export default {
  fires: {
    'an OOMKilled container': {
      log: listOf(pod(OLD, { state: running(70), lastState: ended('OOMKilled', 137, 0, 60), restarts: 1 })),
      says: "Raise the container's resources.limits.memory above 200Gi",
    },
    "an eviction's event": {
      log: listOf(event(OLD, 60, 'Evicted', 'The node was low on resource: memory.')),
      says: 'Set resources.requests.memory',
    },
  },
  nearMisses: {
    'the kill of another program': { log: [serving(0), kill('postgres'), serving(22)] },
  },
} satisfies RuleCases;
