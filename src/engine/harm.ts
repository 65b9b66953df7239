import { timeOf } from '../model/entry.js';
import type { Match, LogState } from '../model/observed.js';
import type { Harm, Finding, Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countLostRequests, outageStart, matchesOf } from '../rules/findings/findings.js';
import { endsProgram } from '../track/errors/authors.js';
import { LAST_WORDS, servers, workAfter } from '../track/history/history.js';
import { sum } from '../util/sum.js';
import type { CausalGroup } from './link.js';
import { WORKED_ON } from './windows.js';

/** Fewer failures than this can be chance, when nothing shows why they failed. */
const MORE_THAN_CHANCE = 3;
/** With fewer routine cancels than this, their share of the requests is not known. */
const TELLING_CANCELS = 20;
/** A larger share than this is no routine, but time-outs whose cause was not found. */
const MOST_CANCELLED = 0.05;

function survived({ run, last, matcher }: Match): boolean {
  const { lastProgress, lastProbe, lastReply, ready, death } = run;
  const time = timeOf(last);
  if (lastProgress && lastProgress.order > last.order && (!death || timeOf(lastProgress) - time > WORKED_ON))
    return true;
  if (death) return false;
  // An idle server prints no batches, but it answers. So can one whose GPU is lost, hence not for a named fault.
  const answers =
    run.batches > 0 && [lastProbe, lastReply].some((answer) => answer && timeOf(answer) - time >= LAST_WORDS);
  return (
    (ready !== null && ready.order > last.order) ||
    (answers && (matcher.harm !== 'fault' || (matcher.strength ?? 'explicit') !== 'explicit'))
  );
}

/** What a line did, judged by what its process did next. */
export function harmOf(match: Match, log: LogState): Harm {
  const { matcher, exception, worker } = match;
  if (matcher.harm === 'stop') return 'none';
  if (matcher.harm === 'fatal' || exception?.fatal) return 'down';
  if (endsProgram(exception) && !survived(match)) return 'down';
  // Another line gave a better reason for each of its requests.
  if (matcher.countsAs && match.requests === 0) return 'none';
  if (matcher.harm !== 'fault' && matcher.harm !== 'disruption') return matcher.harm;
  // The kernel's word is harm by itself only when there is no server's log to show the effect.
  if (worker.role === 'host') return log.workers.some(({ recognised }) => recognised) ? 'none' : 'down';
  if (survived(match) || exception?.handled) return 'none';
  return matcher.harm === 'disruption' || (match.inRequest && !match.duringStart) ? 'failed' : 'down';
}

/** An error or a silence can put a server out of service. It is called down only when its process is seen to end. */
export function isSeenToEnd({ harm, worker, run, match }: Finding): boolean {
  if (harm !== 'down') return false;
  if (run.death || run.stop || run !== worker.runs.at(-1)) return true;
  if (!match) return false;
  const { exception, duringStart, matcher } = match;
  const inThread = /threading\.py:_bootstrap/.test(exception?.frames[0] ?? '');
  // The secondary matches that count as harm are a shell's or a supervisor's word of an exit, or a crash's last line.
  return (
    endsProgram(exception) ||
    (exception ? duringStart && !inThread : matcher.harm === 'fault' && matcher.strength === 'secondary')
  );
}

export function problemOf({ root, findings, excused }: CausalGroup, log: LogState): Problem {
  const counted = findings.filter(
    (finding) => finding === root || finding.episode || (finding.harm !== 'none' && !excused.has(finding)),
  );
  return {
    log,
    root,
    findings: findings.map((finding) => (excused.has(finding) ? { ...finding, harm: 'none' } : finding)),
    worker:
      root.worker.role === 'host'
        ? (findings.find(({ worker }) => worker.role !== 'host') ?? root).worker
        : root.worker,
    begin: root.harm === 'down' ? outageStart(root) : root.begin,
    end: counted.reduce((latest, { end }) => Math.max(latest, end), root.end),
  };
}

function requestsIn(findings: readonly Finding[], harm: Finding['harm']): number {
  return countLostRequests(findings.filter((finding) => finding.harm === harm));
}

/**
 * Nothing places the failures of a source without a clock, such as the Python balancer's log. With one problem that
 * could explain them, and no other, they are taken to be its own.
 */
export function adoptTimeless(problems: readonly Problem[], rules: ReadonlyMap<string, Rule>): Problem[] {
  const isEcho = ({ root }: Problem): boolean => rules.get(root.ruleId)?.kind === 'symptom' && root.harm === 'failed';
  const timeless = problems.filter((problem) => problem.begin < 0 && isEcho(problem));
  const [owner, ...rivals] = problems.filter(
    ({ begin, root, findings }) =>
      begin >= 0 && root.match?.matcher.harm !== 'cancelled' && findings.some(({ harm }) => harm !== 'none'),
  );
  if (timeless.length === 0 || !owner || rivals.length > 0) return [...problems];
  const adopted = timeless.flatMap(({ findings }) =>
    findings.map((finding) => ({ ...finding, begin: owner.end, end: owner.end })),
  );
  return problems.flatMap((problem) =>
    problem === owner
      ? { ...owner, findings: [...owner.findings, ...adopted] }
      : timeless.includes(problem)
        ? []
        : problem,
  );
}

const isRoutine = ({ root }: Problem): boolean => root.match?.matcher.harm === 'cancelled';

/**
 * A busy server always has callers who cancel, and more of them when more come. The problem behind no more than that
 * has done no harm by them. `duration` is that of all the problems' log.
 */
export function withoutUsualCancels(problems: readonly Problem[], duration: number): Problem[] {
  const routine = sum(problems.filter(isRoutine), ({ findings }) => requestsIn(findings, 'cancelled'));
  const startedIn = ({ worker, begin, end }: Problem): number =>
    sum(worker.accounts, (account) => sum(account.slices(begin, end), ({ started }) => started));
  const requests = sum(problems[0] ? servers(problems[0].log) : [], ({ role, stats }) =>
    role === 'prefill' ? 0 : stats.requests,
  );
  return problems.map((problem) => {
    const { root, findings, begin, end } = problem;
    const cancelled = requestsIn(findings, 'cancelled');
    if (
      isRoutine(problem) ||
      (cancelled < MORE_THAN_CHANCE && (!root.episode || routine < MORE_THAN_CHANCE)) ||
      findings.some(({ harm }) => harm === 'down' || harm === 'failed')
    )
      return problem;
    const started = root.episode && routine >= TELLING_CANCELS ? startedIn(problem) : 0;
    const share = requests > started ? Math.min(routine / (requests - started), MOST_CANCELLED) : 0;
    const usual = Math.max((MORE_THAN_CHANCE * routine * (end - begin)) / Math.max(duration, 1), 2 * share * started);
    if (cancelled >= Math.max(usual, MORE_THAN_CHANCE)) return problem;
    return {
      ...problem,
      hasUsualCancels: true,
      findings: findings.map((each) => (each.harm === 'none' ? each : { ...each, harm: 'none' })),
    };
  });
}

/** An incident needs harm. Pressure without it, a routine cancel or a stray error reply is a warning. */
export function didHarm(problem: Problem, rule: Rule): boolean {
  const { root, findings, end, worker } = problem;
  if (rule.kind === 'warning') return false;
  if (findings.some(({ harm }) => harm === 'down')) return true;
  // Peers complain whenever a server is stopped. That is harm only if requests were lost.
  if (root.match?.matcher.harm === 'stop') return requestsIn(findings, 'failed') > 0;
  if (findings.some(({ harm }) => harm === 'failed')) {
    const explained =
      rule.kind === 'cause' &&
      findings.some(
        (finding) => finding.harm === 'failed' && (finding.match?.matcher.strength !== 'secondary' || !root.episode),
      );
    const wentOn =
      worker.role === 'router'
        ? worker.stats.requests + worker.stats.skippedRequests > 10 * worker.stats.failedResponses
        : workAfter(worker, end) !== null;
    // A limiter that turns away the odd request is doing its job.
    const refusedOnly =
      requestsIn(findings, 'failed') > 0 &&
      matchesOf(findings).every(({ matcher: { countsAs } }) => !countsAs || countsAs === 'refusal');
    if ((explained && !refusedOnly) || !wentOn || requestsIn(findings, 'failed') >= MORE_THAN_CHANCE) return true;
  }
  return !isRoutine(problem) && requestsIn(findings, 'cancelled') >= MORE_THAN_CHANCE;
}
