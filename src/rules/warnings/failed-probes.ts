import { defineRule } from '../shared/define.js';
import { because, podMatcher } from '../shared/pods.js';

export const failedProbes = defineRule({
  id: 'failed-probes',
  title: 'A liveness probe failed',
  explanation:
    "The server did not answer Kubernetes' health check in time. Enough such failures in a row get it killed.",
  kind: 'warning',
  source: 'Kubernetes: pkg/kubelet/prober/prober.go',
  matchers: [
    podMatcher(
      ({ what, exitCode }) => what === 'probe-failed' && exitCode === null,
      (fact) => `pod ${fact.pod} failed a probe, and is not seen to be killed for it${because(fact)}`,
      {
        harm: 'none',
        advice: {
          text: "If it was busy then, raise the probe's timeoutSeconds above the 20 s that /health may take. If it was starting, add a startupProbe. Enough failures in a row and the kubelet kills it.",
          verify: 'kubectl get events shows no new Unhealthy event under the same load.',
        },
      },
    ),
  ],
});
