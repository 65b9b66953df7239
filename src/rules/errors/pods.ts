// What the matchers for a pod's status share.
import type { Match } from '../../model/observed.js';
import { UNNAMED_POD, type PodFact } from '../../model/pod.js';
import type { Subject } from '../../model/recognition.js';
import { plural, shellWord } from '../../text/wording.js';
import { fill } from '../../text/template.js';

export function factOf({ status }: Match): PodFact {
  return status?.fact as PodFact;
}

export function thePod({ pod }: PodFact): string {
  return pod === UNNAMED_POD ? 'the pod' : `pod ${pod}`;
}

/** The command that prints the log of a container's last life. */
export function previousLog({ pod, container }: Pick<PodFact, 'pod' | 'container'>): string {
  return `kubectl logs ${shellWord(pod)}${container && ` -c ${shellWord(container)}`} --previous`;
}

/** Kubernetes' own words, less those that a summary has said already. */
export function because({ detail }: PodFact): string {
  return detail && !detail.startsWith('Container ') ? `: ${detail.replace(/^Liveness probe failed: /, '')}` : '';
}

export const isShortOfMemory = ({ what, detail }: PodFact): boolean =>
  what === 'evicted' && /low on resource: memory|MemoryPressure/.test(detail);

function ofPod(is: (fact: PodFact) => boolean): (subject: Subject) => boolean {
  return ({ event }) => event.kind === 'pod' && is(event);
}

export const podOomKilled = ofPod(({ what }) => what === 'oom-killed');
export const podEvictedForMemory = ofPod(isShortOfMemory);
export const podRemoved = ofPod(
  (fact) => fact.what === 'disrupted' || (fact.what === 'evicted' && !isShortOfMemory(fact)),
);
export const podKilledByProbe = ofPod(({ what }) => what === 'probe-killed');
export const podFailedProbe = ofPod(({ what, exitCode }) => what === 'probe-failed' && exitCode === null);
export const podEndedAfterProbe = ofPod(({ what, exitCode }) => what === 'probe-failed' && exitCode !== null);
export const podExited = ofPod(({ what }) => what === 'exited' || what === 'back-off');
export const podRestarted = ofPod(({ what }) => what === 'restarted');
export const podCannotStart = ofPod(({ what }) => what === 'cannot-start');

export const probeOf = ({ detail }: PodFact): string => (/startup probe/i.test(detail) ? 'startup' : 'liveness');

function withFigures(said: string, { exitCode, restarts, memoryLimit, what, detail }: PodFact): string {
  const figures = [
    exitCode === null ? [] : `exit code ${exitCode}`,
    what === 'oom-killed' && memoryLimit ? `limit ${memoryLimit}` : [],
    restarts > 0 && what !== 'restarted' ? plural(restarts, 'restart') : [],
    detail === 'CrashLoopBackOff' ? 'now in CrashLoopBackOff' : [],
  ].flat();
  return `${said}${figures.length > 0 ? ` (${figures.join(', ')})` : ''}`;
}

/** The words with their placeholders filled, then the exit code and the restarts. */
export function podSummary(match: Match, words: string): string {
  const fact = factOf(match);
  const values: Record<string, string> = {
    thePod: thePod(fact),
    name: fact.pod,
    detail: fact.detail,
    because: because(fact),
    probe: probeOf(fact),
    times: plural(fact.restarts, 'time'),
    ends: fact.what === 'exited' ? 'ends' : 'keeps ending',
    removed: fact.what === 'evicted' ? 'evicted' : 'removed',
  };
  return withFigures(fill(words, (name) => values[name]) ?? match.text, fact);
}
