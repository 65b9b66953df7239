import { timeOf } from '../model/entry.js';
import type { Observed, Sighting } from '../model/observed.js';
import type { Finding, FindingBase, LineFinding } from '../model/finding.js';
import type { RuleId } from '../model/cause-id.js';
import type { Matcher, Rule } from '../model/rule.js';
import { makeFinding } from '../rules/shared/findings.js';
import { backAt, cameUp, LAST_WORDS } from '../track/history.js';
import { harmOf } from './harm.js';
import { KERNEL_REACH, LONGEST_OUTAGE } from './windows.js';

/** Start-ups print errors and carry on. One that the start got past, before the error that SGLang calls fatal, was such. */
function withoutStartUpNoise(findings: readonly Finding[]): Finding[] {
  const fatal = findings.filter(
    ({ sighting, strength }) => sighting?.exception?.fatal && (strength === 'named' || strength === 'generic'),
  );
  const firstFatal = new Map(fatal.reverse().map((finding) => [finding.run, finding]));
  return findings.map((finding) => {
    const { sighting, run, end } = finding;
    const later = firstFatal.get(run);
    if (
      !later ||
      !sighting?.duringStart ||
      sighting.exception?.fatal ||
      sighting.matcher.harm === 'fatal' ||
      later.begin < end
    )
      return finding;
    const gotPast =
      later.begin - end > LAST_WORDS ||
      (later.begin - end > 2000 && (run.lastProgress?.order ?? -1) > sighting.last.order);
    return gotPast ? { ...finding, harm: 'none', quiet: true, holdsUntil: -Infinity } : finding;
  });
}

/** A start that fails also answers for the outage since the last good run ended. */
function outageBegan({ worker, run }: Sighting): number {
  if (cameUp(run) || !run.launch) return Infinity;
  const previous = worker.runs.findLast(({ number }) => number < run.number);
  return timeOf(previous?.stop ?? run.launch);
}

function fromSighting(sighting: Sighting, log: Observed): LineFinding {
  const { worker, run, rank, first, last, text } = sighting;
  const ruleId = sighting.ruleId as RuleId;
  const matcher: Matcher = sighting.matcher;
  const harm = harmOf(sighting, log);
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
    explainsFrom: harm === 'down' ? Math.min(begin, outageBegan(sighting)) : begin,
    holdsUntil: worker.role === 'host' ? end + KERNEL_REACH : downUntil,
    strength: matcher.strength ?? 'named',
    harm,
    quiet:
      harm === 'none' &&
      (matcher.ledger !== undefined || sighting.exception?.handled || (sighting.duringStart && cameUp(run))),
    probable: matcher.probable ?? false,
    summary: typeof matcher.summary === 'function' ? matcher.summary(sighting) : (matcher.summary ?? text.trim()),
    marks: [first, ...(sighting.status?.support ?? [])],
    open: sighting.status?.stillDown ?? false,
  });
  return { ...finding, sighting };
}

/** Every finding that the rules make of the log. */
export function nominate(log: Observed, rules: ReadonlyMap<string, Rule>): Finding[] {
  const sighted = log.sightings.flatMap((sighting) => {
    const finding = fromSighting(sighting, log);
    const review = rules.get(sighting.ruleId)?.detector.review;
    const reviewed: Omit<FindingBase, 'ruleId'> | null = review ? review(finding, sighting, log) : finding;
    return reviewed ? { ...reviewed, ruleId: finding.ruleId, sighting } : [];
  });
  return [...withoutStartUpNoise(sighted), ...[...rules.values()].flatMap((rule) => rule.detector.find?.(log) ?? [])];
}
