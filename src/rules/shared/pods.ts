// What the matchers for a pod's status share.
import type { Sighting } from '../../model/observed.js';
import { UNNAMED_POD, type PodFact } from '../../model/pod.js';
import type { Matcher } from '../../model/rule.js';
import { plural, shellWord } from '../../text/wording.js';

export function factOf({ status }: Sighting): PodFact {
  return status?.fact as PodFact;
}

export function thePod({ pod }: PodFact): string {
  return pod === UNNAMED_POD ? 'the pod' : `pod ${pod}`;
}

/** The command that prints the log of a container's last life. */
export function previousLog({ pod, container }: Pick<PodFact, 'pod' | 'container'>): string {
  return `kubectl logs ${shellWord(pod)}${container && ` -c ${shellWord(container)}`} --previous`;
}

/** A matcher for what Kubernetes says. `says` is its summary, to which the exit code and the restarts are added. */
export function podMatcher(
  is: (fact: PodFact) => boolean,
  says: (fact: PodFact) => string,
  rest: Omit<Matcher, 'on' | 'when' | 'summary'>,
): Matcher {
  return {
    on: ['pod'],
    when: ({ event }) => event.kind === 'pod' && is(event),
    summary(sighting) {
      const fact = factOf(sighting);
      const { exitCode, restarts, memoryLimit, what, detail } = fact;
      const figures = [
        exitCode === null ? [] : `exit code ${exitCode}`,
        what === 'oom-killed' && memoryLimit ? `limit ${memoryLimit}` : [],
        restarts > 0 && what !== 'restarted' ? plural(restarts, 'restart') : [],
        detail === 'CrashLoopBackOff' ? 'now in CrashLoopBackOff' : [],
      ].flat();
      return `${says(fact)}${figures.length > 0 ? ` (${figures.join(', ')})` : ''}`;
    },
    restart: { answer: 'does-not-help', reason: 'Kubernetes does that by itself, and the cause would still be there' },
    ...rest,
  };
}

/** Kubernetes' own words, less those that a summary has said already. */
export function because({ detail }: PodFact): string {
  return detail && !detail.startsWith('Container ') ? `: ${detail.replace(/^Liveness probe failed: /, '')}` : '';
}

export const isShortOfMemory = ({ what, detail }: PodFact): boolean =>
  what === 'evicted' && /low on resource: memory|MemoryPressure/.test(detail);
