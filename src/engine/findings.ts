import { timeOf } from '../model/entry.js';
import type { LogState, Match } from '../model/observed.js';
import type { Finding, FindingBase, LineFinding } from '../model/finding.js';
import type { RuleId } from '../model/cause-id.js';
import type { Matcher, Rule } from '../model/rule.js';
import { makeFinding } from '../rules/findings/findings.js';
import { backAt, cameUp, LAST_WORDS } from '../track/history/history.js';
import { harmOf } from './harm.js';
import { KERNEL_REACH, LONGEST_OUTAGE } from './windows.js';

/** Start-ups print errors and carry on. One that the start got past, before the error that SGLang calls fatal, was such. */
function withoutStartUpNoise(findings: readonly Finding[]): Finding[] {
  const fatal = findings.filter(
    ({ match, strength }) => match?.exception?.fatal && (strength === 'explicit' || strength === 'generic'),
  );
  const firstFatal = new Map(fatal.reverse().map((finding) => [finding.run, finding]));
  return findings.map((finding) => {
    const { match, run, end } = finding;
    const later = firstFatal.get(run);
    if (!later || !match?.duringStart || match.exception?.fatal || match.matcher.harm === 'fatal' || later.begin < end)
      return finding;
    const gotPast =
      later.begin - end > LAST_WORDS ||
      (later.begin - end > 2000 && (run.lastProgress?.order ?? -1) > match.last.order);
    return gotPast ? { ...finding, harm: 'none', quiet: true, holdsUntil: -Infinity } : finding;
  });
}

/** A start that fails also answers for the outage since the last good run ended. */
function outageBegan({ worker, run }: Match): number {
  if (cameUp(run) || !run.launch) return Infinity;
  const previous = worker.runs.findLast(({ number }) => number < run.number);
  return timeOf(previous?.stop ?? run.launch);
}

function fromMatch(match: Match, log: LogState): LineFinding {
  const { worker, run, rank, first, last, text } = match;
  const ruleId = match.ruleId as RuleId;
  const matcher: Matcher = match.matcher;
  const harm = harmOf(match, log);
  const [begin, end] = [timeOf(first), timeOf(last)];
  const downUntil = harm === 'down' ? Math.min(backAt(worker, run, end), end + LONGEST_OUTAGE) : end;
  const finding = makeFinding({
    ruleId,
    stepId: matcher.stepId ?? ruleId,
    worker,
    run,
    rank,
    begin,
    end,
    explainsFrom: harm === 'down' ? Math.min(begin, outageBegan(match)) : begin,
    holdsUntil: worker.role === 'host' ? end + KERNEL_REACH : downUntil,
    strength: matcher.strength ?? 'explicit',
    harm,
    quiet:
      harm === 'none' &&
      (matcher.countsAs !== undefined || match.exception?.handled || (match.duringStart && cameUp(run))),
    probable: matcher.probable ?? false,
    summary: typeof matcher.summary === 'function' ? matcher.summary(match) : (matcher.summary ?? text.trim()),
    logLines: [first, ...(match.status?.support ?? [])],
    open: match.status?.stillDown ?? false,
  });
  return { ...finding, match };
}

/** Every finding that the rules make of the log. */
export function buildFindings(log: LogState, rules: ReadonlyMap<string, Rule>): Finding[] {
  const matched = log.matches.flatMap((match) => {
    const finding = fromMatch(match, log);
    const review = rules.get(match.ruleId)?.detector.review;
    const reviewed: Omit<FindingBase, 'ruleId'> | null = review ? review(finding, match, log) : finding;
    return reviewed ? { ...reviewed, ruleId: finding.ruleId, match } : [];
  });
  return [...withoutStartUpNoise(matched), ...[...rules.values()].flatMap((rule) => rule.detector.find?.(log) ?? [])];
}
