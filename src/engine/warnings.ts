import type { Warning } from '../model/analysis.js';
import type { Story } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countFailedRequests, sightingsOf } from '../rules/shared/findings.js';
import { groupBy } from '../text/group-by.js';
import { compareScores } from '../text/scores.js';
import { plural } from '../text/wording.js';
import { isoTime } from '../text/zone.js';
import { spokesman, withSpread } from './chain.js';
import { actionsFor, toEvidence } from './evidence.js';

const MAX_EVIDENCE = 4;

function isWorthSaying({ findings, root }: Story): boolean {
  return (
    !root.quiet || findings.some(({ harm, quiet, ruleId }) => harm !== 'none' || (!quiet && ruleId === root.ruleId))
  );
}

function merge(stories: readonly Story[], rule: Rule): { warning: Warning; weight: number[] } {
  const findings = stories.flatMap((story) => story.findings);
  const own = findings.filter(({ ruleId }) => ruleId === rule.id);
  const lead = spokesman(own.some(({ quiet }) => !quiet) ? own.filter(({ quiet }) => !quiet) : own);
  const story = stories.find((each) => each.findings.includes(lead)) as Story;
  const requests = countFailedRequests(sightingsOf(findings));
  const others =
    requests > 0 && countFailedRequests(sightingsOf(own)) === 0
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
      worker: story.worker.name,
      summary: withSpread(lead, own).summary + others,
      start: isoTime(stories.reduce((first, { begin }) => Math.min(first, begin), Infinity)),
      end: isoTime(stories.reduce((last, { end }) => Math.max(last, end), -Infinity)),
      open,
      occurrences: stories.length,
      plan: rule.detector.replay?.({ ...story, root: lead })?.plan ?? [],
      evidence: [...new Set([lead, ...own.slice(0, MAX_EVIDENCE)].flatMap(({ marks }) => marks))]
        .slice(0, MAX_EVIDENCE)
        .map(toEvidence),
      actions: actionsFor({ ...story, root: lead }, rule),
      team: rule.team ?? null,
    },
  };
}

/** One warning for each rule and worker, worst first. */
export function describeWarnings(stories: readonly Story[], rules: ReadonlyMap<string, Rule>): Warning[] {
  const groups = groupBy(stories.filter(isWorthSaying), ({ root, worker }) => `${root.ruleId}\n${worker.name}`);
  return [...groups.values()]
    .map((group) => merge(group, rules.get((group[0] as Story).root.ruleId) as Rule))
    .sort((a, b) => compareScores(b.weight, a.weight))
    .map(({ warning }) => warning);
}
