// What the four causes of an overload share: the advice, the replay and the last steps of the chain.
import type { Problem, StepDraft } from '../../model/finding.js';
import type { Episode } from '../../model/observed.js';
import type { Advice } from '../../model/rule.js';
import { replayOf, type Overload } from '../../replay/overload.js';
import { decodesForNobody, isOrphanedOutput } from '../../replay/departures.js';
import { peerLostIn } from '../../deployment/absences.js';
import { sum } from '../../util/sum.js';
import { plural } from '../../text/wording.js';
import { countFailedRequests, matchesOf } from '../findings/findings.js';
import { timeOutStep } from '../findings/time-outs.js';
import { backlogIn, cureBacklog, replayProblem, whileNobodyLeaves } from './admission.js';
import { basisOf } from './replay-basis.js';

/** The load of a lost replica takes up to this long to fill the others' queues. */
const BUILDS_UP = 180_000;

export const LAST_STEPS = ['callers-time-out', 'callers-retry', 'work-for-nobody'] as const;
type LastStep = StepDraft<(typeof LAST_STEPS)[number]>;

/** The episode that stands for an overload: its worst backlog, or else what its cause was found in. */
export function overloadIn(problem: Problem): Episode | undefined {
  const { root, findings } = problem;
  return backlogIn(problem) ?? root.episode ?? findings.find(({ episode }) => episode)?.episode;
}

/** Null where it cannot be replayed. */
export function loadIn(problem: Problem, episode = overloadIn(problem)): Overload['load'] | null {
  const basis = episode && basisOf(problem, episode);
  return (basis && replayOf(basis.log, basis.episode).overload?.load) ?? null;
}

/** A setting takes a restart, which the last servers that are up can least afford. */
function withLostReplica({ log, worker, begin }: Problem, cures: Advice[]): Advice[] {
  const lost = peerLostIn(log, worker, begin - BUILDS_UP, begin);
  if (!lost) return cures;
  const { name } = lost.peer;
  const began = `began when ${name} stopped working`;
  const verify = `With ${name} up, the queue drains.`;
  return lost.isBack
    ? [...cures, { text: `The overload ${began}. Keep enough capacity to lose one server.`, verify }]
    : [{ text: `Bring ${name} back first, and restart no other: the overload ${began}.`, verify }, ...cures];
}

export function cureOverload(problem: Problem, episode = overloadIn(problem)): Advice[] {
  if (!episode) return [];
  if (problem.hasUsualCancels)
    return [whileNobodyLeaves(problem.log, episode, countFailedRequests(matchesOf(problem.findings)))];
  const basis = basisOf(problem, episode);
  return withLostReplica(problem, cureBacklog(basis.log, basis.episode));
}

export function replayOverload(problem: Problem, episode = overloadIn(problem)): ReturnType<typeof replayProblem> {
  const basis = episode && basisOf(problem, episode);
  const replayed = basis ? replayProblem({ ...problem, log: basis.log }, basis.episode) : null;
  // It can take the usual cancels for time-outs, and then offers cures for them.
  return problem.hasUsualCancels && replayed?.plan.some(({ outcome }) => outcome.timedOut > 0) ? null : replayed;
}

/** `how` says what the callers were doing, where the log does not show their time-out. */
export function lastSteps(problem: Problem, how: string): LastStep[] {
  const { findings } = problem;
  if (!findings.some(({ harm }) => harm === 'cancelled')) return [];
  const load = loadIn(problem);
  const patience = load && !load.patienceIsRough ? load.patience : Infinity;
  const retries = load?.retriesSeen ?? 0;
  const steps: LastStep[] = [
    timeOutStep(`callers time out ${patience < Infinity ? `after about ${patience} s` : how}`),
  ];
  if (retries > 0) {
    const summary = `callers seem to retry up to ${plural(retries, 'time')}, which adds to the load`;
    steps.push({ id: 'callers-retry', role: 'effect', summary, logLines: [] });
  }
  const orphans = matchesOf(findings).filter(isOrphanedOutput);
  const pieces = sum(orphans, ({ lines }) => lines);
  const [first] = orphans;
  if (!first || !decodesForNobody(orphans)) return steps;
  const summary = `the server goes on decoding for callers who have left: ${plural(pieces, 'piece')} of output go to nobody`;
  return [...steps, { id: 'work-for-nobody', role: 'effect', summary, logLines: [first.first] }];
}
