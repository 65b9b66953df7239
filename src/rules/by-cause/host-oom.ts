import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { LogState, Match } from '../../model/observed.js';
import type { Finding, Problem } from '../../model/finding.js';
import type { Subject } from '../../model/recognition.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber } from '../../text/wording.js';
import { matchesIn } from '../../track/history/lookup.js';
import { isFurtherNode } from '../../track/history/nodes.js';
import type { Situation } from '../advice/situation.js';
import { toStart, verifiedBy } from '../advice/wording.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { hasKernelLog, diedOfSomethingElse, KERNEL_LINES, sameProcessServed } from '../findings/exclusions.js';
import { scaleHicache } from '../advice/hicache.js';
import { KILLED_CHILD, killedAllAtOnce } from '../errors/kills.js';
import { factOf } from '../errors/pods.js';

const cure = verifiedBy('free -g and numastat -m keep headroom under the same load.');

/** HiCache is by far the largest use of RAM that one flag controls. */
function relieve({ findings, root }: Problem, otherwise: string, first = ''): Advice[] {
  const { worker, run } = findings.find((finding) => finding.run.config) ?? root;
  const deployment = deploymentOf(worker, run);
  const general = `${otherwise}. This is not GPU memory`;
  const numa = cure("If the server is bound to one NUMA node, it has only that node's share: check numastat -m.");
  if (deployment.flags.get('--enable-hierarchical-cache') !== true) return [cure(`${first}${general}.`), numa];
  const { text, change } = scaleHicache(deployment, 0.6);
  const each = `HiCache takes that much RAM on each of ${deployment.parallel.localRanks} ranks`;
  return [cure(`${first}${text}: ${each}.`, change), cure(`${general}.`), numa];
}

const RAISE_LIMIT = 'Raise the memory limit of the container, unit or job, or add RAM';
const ADD_RAM = 'Free or add host RAM, or raise the memory limit';

export const relieveHostMemory = ({ incident, argument }: Situation): Advice[] =>
  relieve(incident, argument || ADD_RAM);

export const raiseMemoryLimit = ({ incident }: Situation): Advice[] => relieve(incident, RAISE_LIMIT);

export function relieveAfterOomKill({ incident, match }: Situation): Advice[] {
  return relieve(incident, match.text.includes('cgroup') ? RAISE_LIMIT : ADD_RAM);
}

export function confirmHostOom({ incident }: Situation): Advice[] {
  return relieve(incident, ADD_RAM, 'Confirm it: journalctl -k | grep -i oom, or kubectl describe pod. ');
}

export function raisePodMemoryLimit({ incident, match }: Situation): Advice[] {
  const { memoryLimit } = factOf(match);
  const howFar = memoryLimit ? ` above ${memoryLimit}` : ", or with no limit free the node's RAM";
  return relieve(
    incident,
    `Raise the container's resources.limits.memory${howFar}. A /dev/shm with medium: Memory counts against the limit`,
  );
}

export function pinLessHostMemory({ deployment }: Situation): Advice {
  const { text, change } = scaleHicache(deployment, 0.6);
  return toStart(`${text}: every rank pins a pool of that size in host RAM. This is not GPU memory.`, change);
}

export const reportsKilledChild = ({ text }: Subject): boolean => KILLED_CHILD.test(text);

/** After a sigquit, "Killed" is SGLang ending its own process tree. */
export const startingAndAlive = ({ duringStart, hasDied }: Subject): boolean => duringStart && !hasDied;

export function describeOomKill(match: Match): string {
  const [pid, name] = figures(match, /process (\d+) \(([^)]{1,40})\)/);
  const [kilobytes] = figures(match, /anon-rss:(\d+)kB/);
  const who = match.text.includes('cgroup') ? "the cgroup's memory limit" : 'the kernel OOM killer';
  return `${who} ends ${name} (pid ${pid})${kilobytes ? `, which held ${formatNumber(Number(kilobytes) / 1e6)} GB` : ''}`;
}

/** Kubernetes dates the container's end, and freeing much memory takes a while after the kill. */
const FREEING = 120_000;

/** It began with the first sign of the kill in the log. An error of the server's own before that keeps its place. */
function reviewOomKilled(finding: Finding, { run }: Match, log: LogState): Finding {
  const isNear = (time: number): boolean => time <= finding.begin && time >= finding.begin - FREEING;
  const errors = matchesIn(log, run).filter((other) => !other.status && /^fa(?:tal|ult)$/.test(other.matcher.harm));
  if (errors.some(({ matcher, first }) => matcher.strength !== 'secondary' && isNear(timeOf(first)))) return finding;
  const begin = Math.min(finding.begin, ...errors.map(({ first }) => timeOf(first)).filter(isNear));
  const silentFrom = Math.max(run.lastProgress ? timeOf(run.lastProgress) : -Infinity, begin - FREEING);
  return { ...finding, begin, causedBy: begin, explainsFrom: Math.min(finding.explainsFrom, begin, silentFrom) };
}

function reviewKill(finding: Finding, match: Match, log: LogState): Finding | null {
  if (match.status) return reviewOomKilled(finding, match, log);
  if (match.worker.role === 'host') {
    // dmesg counts from boot, but the pid ties its line to the server's own report of the death.
    const [pid] = figures(match, /process (\d+)/);
    const report =
      finding.begin < 0
        ? log.matches.find(({ text }) => KILLED_CHILD.test(text) && new RegExp(`pid=${pid}\\b`).test(text))
        : undefined;
    const time = report ? timeOf(report.first) : finding.begin;
    const harm = /\(sglang/.test(match.text) ? 'down' : finding.harm;
    const end = time + finding.end - finding.begin;
    return { ...finding, harm, begin: time, end, explainsFrom: time, causedBy: time, holdsUntil: end + 60_000 };
  }
  return killedAllAtOnce(match) ? null : finding;
}

export const hostOomDetector = defineDetector({
  review: reviewKill,
  // Without the first node's log, a further node of an older release never shows that it came up.
  restart: ({ root: { run }, findings }) =>
    isFurtherNode(run) && !run.ready && findings.some(({ harm }) => harm === 'down')
      ? { answer: 'unknown', reason: 'only if it had been serving, and then all its nodes must restart together' }
      : null,
  ruleOut(problem) {
    const { root, findings } = problem;
    if (root.harm === 'down' && root.strength !== 'secondary' && root.ruleId !== 'nccl-failure') {
      const killed = findings.some(({ match }) => /9\/KILL|code:? -9\b|Killed/.test(match?.text ?? ''));
      if (killed) return { reason: 'the SIGKILL is only the teardown after the failure' };
      if (root.match?.exception) return diedOfSomethingElse(problem);
    }
    return (
      sameProcessServed(problem) ??
      (hasKernelLog(problem) ? { reason: 'the kernel lines show no OOM kill' } : { needs: KERNEL_LINES })
    );
  },
});
