// The stops that Kubernetes decides on.
import type { Sighting } from '../../model/observed.js';
import type { PodFact } from '../../model/pod.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { shellWord } from '../../text/wording.js';
import { cameUp } from '../../track/history.js';
import { because, factOf, isShortOfMemory, podMatcher, previousLog } from '../shared/pods.js';

const verify = 'The restart count in kubectl get pods stays the same.';
const probeOf = ({ detail }: PodFact): string => (/startup probe/i.test(detail) ? 'startup' : 'liveness');

/** A probe that kills a hung server is doing its job, so it is loosened only when the server was starting or at work. */
function mendProbe(sighting: Sighting): Advice {
  const { run } = sighting;
  const fact = factOf(sighting);
  if (probeOf(fact) === 'startup' || !cameUp(run))
    return {
      text: 'The probe ended it before it was ready. Give the container a startupProbe whose failureThreshold × periodSeconds is longer than the slowest start: the liveness probe waits for that one.',
      verify,
    };
  const loosen = "raise the probe's timeoutSeconds above the 20 s that /health may take, and its failureThreshold";
  const look = run.unlogged ? `Fetch ${previousLog(fact)} to see why it did not answer.` : 'Look at its last lines.';
  return {
    text: `${look} If it was still printing batches, it was only busy: ${loosen}. If it had gone silent it hung, and the probe was right: run py-spy dump on sglang::scheduler next time.`,
    verify,
  };
}

function afterRemoval(sighting: Sighting): Advice {
  const { pod, detail, what } = factOf(sighting);
  const stays = 'The next pod is not removed.';
  if (/ephemeral|DiskPressure|EmptyDir/i.test(detail))
    return {
      text: "It ran out of local disk. Keep weights and caches on a volume, or raise the ephemeral-storage request and limit, or the emptyDir's sizeLimit.",
      verify: stays,
    };
  return {
    text:
      what === 'evicted' && detail === ''
        ? `The table does not say why. Fetch kubectl describe pod ${shellWord(pod)}: its Message names what the node was short of.`
        : "SGLang did not fail: Kubernetes took the pod away. Look at its node's events, and use a PodDisruptionBudget against drains and a higher PriorityClass against preemption.",
    verify: stays,
  };
}

const UNPLANNED = { strength: 'placed', harm: 'stop' } as const;

export const POD_STOPS: readonly Matcher[] = [
  podMatcher(
    ({ what }) => what === 'probe-killed',
    (fact) => `the kubelet kills pod ${fact.pod} for failing its ${probeOf(fact)} probe${because(fact)}`,
    { ...UNPLANNED, advice: mendProbe },
  ),
  podMatcher(
    ({ what, exitCode }) => what === 'probe-failed' && exitCode !== null,
    (fact) => `pod ${fact.pod} is ended after a failed probe${because(fact)}`,
    { ...UNPLANNED, probable: true, advice: mendProbe },
  ),
  podMatcher(
    (fact) => fact.what === 'disrupted' || (fact.what === 'evicted' && !isShortOfMemory(fact)),
    (fact) => `pod ${fact.pod} is ${fact.what === 'evicted' ? 'evicted' : 'removed'}${because(fact)}`,
    { ...UNPLANNED, advice: afterRemoval },
  ),
];
