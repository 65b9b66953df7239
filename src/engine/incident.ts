import type { Incident } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import type { Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { struckAtStart } from '../rules/errors/exceptions.js';
import { isoTime } from '../time/zone.js';
import { cameUp } from '../track/history/history.js';
import { buildChain } from './chain.js';
import { actionsFor, earliestTemplates, toEvidence } from './evidence.js';
import { backlogAround, measureImpact } from './impact.js';
import { leadUp } from './lead-up.js';
import { shouldRestart } from './restart.js';
import { assessState } from './state.js';
import { LOOK_BACK } from './windows.js';

function exclusions(
  problem: Problem,
  rule: Rule,
  rules: ReadonlyMap<string, Rule>,
): Pick<Incident, 'ruledOut' | 'unchecked'> {
  const result: Pick<Incident, 'ruledOut' | 'unchecked'> = { ruledOut: [], unchecked: [] };
  for (const id of rule.lookalikes ?? []) {
    const { title, detector } = rules.get(id) as Rule;
    const inChain = problem.findings.some((finding) => finding.ruleId === id && finding.strength !== 'secondary');
    const exclusion = inChain ? null : detector.ruleOut?.(problem);
    if (exclusion && 'reason' in exclusion)
      result.ruledOut.push({
        id,
        title,
        reason: exclusion.reason,
        evidence: exclusion.logLines?.map((line) => toEvidence(line)),
      });
    else if (exclusion) result.unchecked.push({ id, title, ...exclusion });
  }
  return result;
}

export function describeIncident(problem: Problem, rules: ReadonlyMap<string, Rule>): Incident {
  const { root, findings, worker, log, begin, end } = problem;
  const rule = rules.get(root.ruleId) as Rule;
  const known = rule.kind === 'cause';
  const { state, recovery } = assessState(problem);
  const replay = rule.detector.replay?.(problem);
  const nearby = known
    ? []
    : log.templates.filter(({ first, last }) => timeOf(last) >= begin - LOOK_BACK && timeOf(first) <= end);
  return {
    number: 0,
    rootCause: {
      id: known ? rule.id : 'unknown',
      title: known
        ? rule.title
        : `Unknown (${rule.title.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase())})`,
      explanation: rule.explanation,
      worker: worker.name,
      rank: (rule.detector.blame?.(problem) ?? root.rank) || null,
      atStart: !cameUp(root.run) && (root.match ? struckAtStart(root.match) : root.run.launch !== null),
      confidence: !known ? 'none' : root.probable ? 'probable' : 'firm',
    },
    state,
    start: isoTime(begin),
    end: isoTime(end),
    firstFailure: isoTime(Math.max(findings.find(({ harm }) => harm !== 'none')?.begin ?? begin, begin)),
    recovery,
    impact: measureImpact(problem, replay ?? undefined),
    restart: shouldRestart(problem, rule, state),
    chain: buildChain(problem, rules),
    leadUp: leadUp(problem),
    ...exclusions(problem, rule, rules),
    actions: actionsFor(problem, rule),
    team: rule.team ?? null,
    plan: replay?.plan ?? [],
    backlog: backlogAround(problem),
    unexplained: earliestTemplates(nearby),
  };
}
