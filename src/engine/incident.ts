import type { Incident } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import type { Story } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { struckAtStart } from '../rules/shared/exceptions.js';
import { isoTime } from '../text/zone.js';
import { cameUp } from '../track/history.js';
import { buildChain } from './chain.js';
import { actionsFor, earliestTemplates } from './evidence.js';
import { backlogAround, measureImpact } from './impact.js';
import { shouldRestart } from './restart.js';
import { assessState } from './state.js';
import { LOOK_BACK } from './windows.js';

function exclusions(
  story: Story,
  rule: Rule,
  rules: ReadonlyMap<string, Rule>,
): Pick<Incident, 'ruledOut' | 'unchecked'> {
  const result: Pick<Incident, 'ruledOut' | 'unchecked'> = { ruledOut: [], unchecked: [] };
  for (const id of rule.lookalikes ?? []) {
    const { title, detector } = rules.get(id) as Rule;
    const inChain = story.findings.some((finding) => finding.ruleId === id && finding.strength !== 'echo');
    const exclusion = inChain ? null : detector.ruleOut?.(story);
    if (exclusion && 'reason' in exclusion) result.ruledOut.push({ id, title, ...exclusion });
    else if (exclusion) result.unchecked.push({ id, title, ...exclusion });
  }
  return result;
}

export function describeIncident(story: Story, rules: ReadonlyMap<string, Rule>): Incident {
  const { root, findings, worker, log, begin, end } = story;
  const rule = rules.get(root.ruleId) as Rule;
  const known = rule.kind === 'cause';
  const { state, recovery } = assessState(story);
  const replay = rule.detector.replay?.(story);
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
      rank: (rule.detector.blame?.(story) ?? root.rank) || null,
      atStart: !cameUp(root.run) && (root.sighting ? struckAtStart(root.sighting) : root.run.launch !== null),
      confidence: !known ? 'none' : root.probable ? 'probable' : 'firm',
    },
    state,
    start: isoTime(begin),
    end: isoTime(end),
    firstFailure: isoTime(Math.max(findings.find(({ harm }) => harm !== 'none')?.begin ?? begin, begin)),
    recovery,
    impact: measureImpact(story, replay?.failed),
    restart: shouldRestart(story, rule, state),
    chain: buildChain(story, rules),
    ...exclusions(story, rule, rules),
    actions: actionsFor(story, rule),
    team: rule.team ?? null,
    plan: replay?.plan ?? [],
    backlog: backlogAround(story),
    unexplained: earliestTemplates(nearby),
  };
}
