import type { Warning } from '../model/analysis.js';
import type { Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countFailedRequests, matchesOf } from '../rules/findings/findings.js';
import { groupBy } from '../util/group-by.js';
import { compareScores } from '../util/scores.js';
import { plural } from '../text/wording.js';
import { isoTime } from '../time/zone.js';
import { representative, withSpread } from './chain.js';
import { actionsFor, toEvidence } from './evidence.js';

const MAX_EVIDENCE = 4;

function isWorthSaying({ findings, root }: Problem): boolean {
  return (
    !root.quiet || findings.some(({ harm, quiet, ruleId }) => harm !== 'none' || (!quiet && ruleId === root.ruleId))
  );
}

function merge(problems: readonly Problem[], rule: Rule): { warning: Warning; weight: number[] } {
  const findings = problems.flatMap((problem) => problem.findings);
  const own = findings.filter(({ ruleId }) => ruleId === rule.id);
  const lead = representative(own.some(({ quiet }) => !quiet) ? own.filter(({ quiet }) => !quiet) : own);
  const problem = problems.find((each) => each.findings.includes(lead)) as Problem;
  const requests = countFailedRequests(
    matchesOf(problems.flatMap((each) => (each.hasUsualCancels ? [] : each.findings))),
  );
  const others =
    requests > 0 && countFailedRequests(matchesOf(own)) === 0
      ? `; ${plural(requests, 'request')} failed meanwhile`
      : '';
  const open = own.some((finding) => finding.open && !finding.quiet);
  return {
    weight: [
      Number(rule.kind !== 'warning'),
      requests,
      Number(rule.kind === 'cause'),
      Number(open),
      Number(!lead.probable),
    ],
    warning: {
      id: rule.id,
      title: rule.title,
      explanation: rule.explanation,
      worker: problem.worker.name,
      summary: withSpread(lead, own).summary + others,
      start: isoTime(problems.reduce((first, { begin }) => Math.min(first, begin), Infinity)),
      end: isoTime(problems.reduce((last, { end }) => Math.max(last, end), -Infinity)),
      open,
      occurrences: problems.length,
      plan: rule.detector.replay?.({ ...problem, root: lead })?.plan ?? [],
      evidence: [...new Set([lead, ...own.slice(0, MAX_EVIDENCE)].flatMap(({ logLines }) => logLines))]
        .slice(0, MAX_EVIDENCE)
        .map(toEvidence),
      actions: actionsFor({ ...problem, root: lead }, rule),
      team: rule.team ?? null,
    },
  };
}

/** One warning for each rule and worker, worst first. */
export function describeWarnings(problems: readonly Problem[], rules: ReadonlyMap<string, Rule>): Warning[] {
  const groups = groupBy(problems.filter(isWorthSaying), ({ root, worker }) => `${root.ruleId}\n${worker.name}`);
  return [...groups.values()]
    .map((group) => merge(group, rules.get((group[0] as Problem).root.ruleId) as Rule))
    .sort((a, b) => compareScores(b.weight, a.weight))
    .map(({ warning }) => warning);
}
