import type { Incident } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { Worker } from '../model/observed.js';
import type { Finding, Problem } from '../model/finding.js';
import { logEnd } from '../rules/findings/findings.js';
import { isoTime } from '../time/zone.js';
import { backAt, cameUp, isServer, servers, workAfter } from '../track/history/history.js';
import { firstNodeOf } from '../track/history/nodes.js';
import { toEvidence } from './evidence.js';
import { LONGEST_CALM, NEAR_THE_END, SHORTEST_CALM } from './windows.js';

/** Failures that came a minute apart are not over after half a minute without one. */
function calmNeeded({ findings }: Problem): number {
  const failures = findings.filter(({ harm }) => harm === 'failed' || harm === 'cancelled');
  const gaps = failures.slice(1).map((failure, index) => failure.begin - (failures[index]?.end ?? 0));
  return Math.min(
    gaps.reduce((longest, gap) => Math.max(longest, 1.5 * gap), SHORTEST_CALM),
    LONGEST_CALM,
  );
}

/** With no server's batch lines to go by, the router's good replies are the only sign of work. */
function routerReplyAfter({ log, end }: Problem, margin: number): LogLine | undefined {
  return log.workers
    .flatMap(({ role, runs }) => (role === 'router' && runs.at(-1)?.lastReply) || [])
    .find((reply) => timeOf(reply) > end + margin);
}

/** Work on a server is no success for a caller while the router in front fails, or while a server stays dead. */
function stillFails(problem: Problem, involved: readonly Worker[]): boolean {
  const { log, worker } = problem;
  const isDead = ({ runs }: Worker): boolean => runs.at(-1)?.death != null;
  if (involved.length > 0) return false;
  return worker.runs.some(({ lastReply }) => lastReply) ? !routerReplyAfter(problem, 0) : servers(log).some(isDead);
}

/** An overload that still stood when its process ended, or was told to stop, did not pass by itself. */
function cutShort({ findings, root }: Problem): Finding | undefined {
  const last = findings.findLast(({ ruleId, episode, worker, run, end }) => {
    if (ruleId !== root.ruleId || !episode || !run.lastProgress) return false;
    if (run.stop && timeOf(run.stop) <= end) return true;
    const hasEnded = run.death || run.stop || run !== worker.runs.at(-1);
    return hasEnded && !episode.end && timeOf(run.lastProgress) - end <= SHORTEST_CALM;
  });
  return last?.run.lastProgress ? { ...last, end: timeOf(last.run.lastProgress) } : undefined;
}

export function assessState(problem: Problem): Pick<Incident, 'state' | 'recovery'> {
  const { log, findings, root, end } = problem;
  const involved = [
    ...new Set(findings.filter((finding) => finding.harm !== 'none' || finding === root).map(({ worker }) => worker)),
  ].filter(isServer);
  const calm = logEnd(log, end, problem) - end;
  const open = findings.some((finding) => finding.open);
  const lastDown = findings.findLast(({ harm, worker }) => harm === 'down' && isServer(worker)) ?? cutShort(problem);
  const back = lastDown ? backAt(lastDown.worker, lastDown.run, lastDown.end) : Infinity;
  const restarted = lastDown !== undefined && lastDown.worker.runs.at(-1) !== lastDown.run;
  // A cause that the batch lines show to have ended needs no waiting, and neither does a completed restart.
  const causeEnded =
    findings.some((each) => each.ruleId === root.ruleId && each.episode?.end && each.end >= end - SHORTEST_CALM) ||
    (restarted && back >= end && back < Infinity);

  // A fragment can hold a worker's failures without any of its batch lines, and then it cannot bear witness.
  const witnesses = (involved.length > 0 ? involved : servers(log))
    .map((worker) => (worker.work.length === 0 && firstNodeOf(log, worker)) || worker)
    .filter((worker) => worker.work.length > 0 || worker.runs.some(({ death }) => death));
  const successes =
    witnesses.length > 0
      ? witnesses.map((worker) => workAfter(worker, end)?.logLine)
      : [routerReplyAfter(problem, SHORTEST_CALM)];
  const [success] = successes;
  const staysDead = lastDown && (lastDown.run.death || lastDown.harm !== 'down') && back === Infinity;
  if (
    success &&
    successes.every(Boolean) &&
    !open &&
    !staysDead &&
    !stillFails(problem, involved) &&
    (causeEnded || calm >= calmNeeded(problem))
  ) {
    const time = back < Infinity ? Math.max(back, end) : end;
    return { state: 'recovered', recovery: { time: isoTime(time), restarted, evidence: toEvidence(success) } };
  }

  const lastRun = lastDown?.worker.runs.at(-1);
  const upAgain = restarted && lastRun?.ready && timeOf(lastRun.ready) >= end && !lastRun.death;
  const stillRestarting = restarted && lastRun !== undefined && !cameUp(lastRun) && !lastRun.stop && !lastRun.death;
  const continues = !upAgain && !causeEnded && calm <= Math.max(NEAR_THE_END, calmNeeded(problem));
  return { state: open || stillRestarting || continues ? 'ongoing' : 'unknown', recovery: null };
}
