import type { Step } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import type { Sighting } from '../model/observed.js';
import { STRENGTH_ORDER } from '../model/recognition.js';
import type { Finding, StepDraft, Story } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countFailedRequests, sightingsOf } from '../rules/shared/findings.js';
import { groupBy } from '../text/group-by.js';
import { compareScores } from '../text/scores.js';
import { describeRanks, plural } from '../text/wording.js';
import { isoTime } from '../text/zone.js';
import { changedFlags, describeChange } from '../track/config.js';
import { cameUp, lastGoodRun, quoteSettings } from '../track/history.js';
import { sentence, toEvidence } from './evidence.js';

/** The steps that any cause's chain can have. */
export const LIFECYCLE_STEPS = ['config-change', 'crash-loop'];
const MAX_EVIDENCE = 6;
const MAX_SUMMARY = 450;
const ROLE_ORDER: Record<Step['role'], number> = { trigger: 0, cause: 1, contributing: 2, effect: 3, symptom: 3 };

type Wording = Pick<Step, 'summary'> & Partial<Step['details']>;
type Draft = StepDraft & Wording & { worker?: string; sightings?: readonly Sighting[] };

/** The finding that speaks for several of one kind: the worst, then the most telling, then the first. */
export function spokesman(findings: readonly Finding[]): Finding {
  const score = ({ level, sighting, strength, marks: [mark] }: Finding): number[] => [
    level,
    Math.sign(sighting?.requests ?? 0),
    STRENGTH_ORDER[strength],
    mark ? -timeOf(mark) : 0,
  ];
  return findings.reduce((best, finding) => (compareScores(score(finding), score(best)) > 0 ? finding : best));
}

/** One error on many ranks, or for many requests, is one step with a spread. */
export function withSpread(lead: Finding, findings: readonly Finding[]): Wording {
  const statement = sentence(lead.summary);
  const sightings = sightingsOf(findings);
  const requests = countFailedRequests(sightings);
  if (requests > 0) return { summary: `${statement} (${plural(requests, 'request')})`, statement };
  const alike = sightings.filter(({ matcher }) => matcher === lead.sighting?.matcher);
  const ranks = new Set(alike.flatMap(({ linesByRank }) => [...linesByRank.keys()].filter(Boolean))).size;
  if (ranks <= 1) return { summary: statement };
  const firstRank = lead.rank || null;
  return { summary: `${statement} (${describeRanks(ranks, firstRank)})`, statement, ranks, firstRank };
}

function draftOf(
  id: string,
  role: Step['role'],
  lead: Finding,
  findings: readonly Finding[],
  firstFailure: number,
): Draft {
  const marks = [lead, ...findings.slice(0, MAX_EVIDENCE)].flatMap((finding) => finding.marks);
  const wording = (lead.episode && lead.asOf?.(firstFailure)) ?? withSpread(lead, findings);
  const draft = { id, role, basis: lead.basis, marks, worker: lead.worker.name };
  return { ...draft, sightings: [...new Set(sightingsOf(findings))], ...wording };
}

export function failedStarts({ findings, worker }: Story): Set<Finding['run']> {
  return new Set(
    findings.filter((finding) => finding.harm === 'down' && finding.worker === worker).map(({ run }) => run),
  );
}

function lifecycleDrafts(story: Story): Draft[] {
  const { root, worker } = story;
  const drafts: Draft[] = [];
  const before = root.worker === worker && !cameUp(root.run) ? lastGoodRun(worker, root.run)?.config : undefined;
  const changes = before && root.run.config ? changedFlags(before, root.run.config) : [];
  if (changes.length > 0) {
    const marks = quoteSettings(
      root.run,
      changes.map(({ key }) => key),
    );
    drafts.push({
      id: 'config-change',
      role: 'trigger',
      summary: `restarted with changed flags: ${changes.map(describeChange).join(', ')}`,
      marks,
    });
  }
  const runs = [...failedStarts(story)];
  const counter = runs.reduce((most, { restartCounter }) => Math.max(most, restartCounter), 0);
  const starts = runs.reduce((sum, { repeats }) => sum + 1 + repeats, 0);
  if (starts > 1 || (counter > 1 && !cameUp(root.run))) {
    const restarts = counter > 0 ? `, restart counter at ${counter}` : '';
    const marks = runs.slice(runs.length > 1 ? 1 : 0).flatMap(({ death, launch }) => death ?? launch ?? []);
    drafts.push({
      id: 'crash-loop',
      role: 'effect',
      summary: `crash loop: ${plural(starts, 'start fails', 'starts fail')}${restarts}`,
      marks,
    });
  }
  return drafts;
}

export function buildChain(story: Story, rules: ReadonlyMap<string, Rule>): Step[] {
  const { root, findings } = story;
  const rule = rules.get(root.ruleId) as Rule;
  const groups = groupBy(findings, (finding) => {
    const repeatsRoot =
      finding.ruleId === root.ruleId && (finding.stepId === root.stepId || finding.stepId === root.ruleId);
    // Refused requests are others than those that failed, and often another worker's at another time.
    return repeatsRoot ? '' : `${finding.stepId}${finding.sighting?.matcher.ledger === 'refusal' ? ' refused' : ''}`;
  });

  const firstFailure = findings.find(({ harm }) => harm === 'cancelled' || harm === 'failed')?.begin ?? root.begin;
  const narrated = rule.detector.narrate?.(story) ?? [];
  const drafts: Draft[] = [...narrated, ...lifecycleDrafts(story)];
  for (const [key, group] of groups) {
    const lead = key === '' && root.level === 0 ? root : spokesman(group);
    const isSymptom =
      rules.get(lead.ruleId)?.kind === 'symptom' ||
      lead.strength === 'echo' ||
      sightingsOf(group).some(({ matcher }) => matcher.ledger);
    if (key !== '') drafts.push(draftOf(lead.stepId, isSymptom ? 'symptom' : 'effect', lead, group, firstFailure));
    else if (!narrated.some(({ role }) => role === 'cause'))
      drafts.unshift(draftOf(root.ruleId, rule.kind === 'cause' ? 'cause' : 'symptom', lead, group, firstFailure));
    // The rule has dated the cause from other lines, so the line that reported it is a later sign of it.
    else if (lead.sighting) drafts.push(draftOf(`${root.ruleId}-reported`, 'symptom', lead, group, firstFailure));
  }

  // An inferred effect has no time of its own. It belongs just before the first request that failed.
  const timeFor = ({ marks: [mark] }: Draft): number => (mark ? timeOf(mark) : firstFailure - 1);
  // Two rules can read one line the same way.
  const distinct = groupBy(drafts, ({ summary, marks: [mark] }) => `${mark?.order} ${summary}`);
  return [...distinct.values()]
    .flatMap(([first]) => first ?? [])
    .sort(
      (a, b) =>
        ROLE_ORDER[a.role] - ROLE_ORDER[b.role] ||
        timeFor(a) - timeFor(b) ||
        (a.marks[0]?.order ?? 0) - (b.marks[0]?.order ?? 0),
    )
    .map(({ id, role, summary, basis, marks, worker = story.worker.name, sightings = [], ...parts }) => ({
      id,
      role,
      basis: basis ?? (marks.length > 0 ? 'observed' : 'inferred'),
      time: marks[0] ? isoTime(timeOf(marks[0])) : null,
      worker,
      otherWorkers: [...new Set(sightings.map((each) => each.worker.name))].filter((name) => name !== worker),
      summary: sentence(summary, MAX_SUMMARY),
      evidence: marks
        .filter((mark, index) => marks.findIndex(({ order }) => order === mark.order) === index)
        .slice(0, MAX_EVIDENCE)
        .map(toEvidence),
      lines: Math.max(
        new Set(marks.map(({ order }) => order)).size,
        sightings.reduce((sum, { lines }) => sum + lines, 0),
      ),
      details: {
        statement: parts.statement ?? sentence(summary, MAX_SUMMARY),
        ranks: parts.ranks ?? 0,
        firstRank: parts.firstRank ?? null,
        burst: parts.burst ?? false,
      },
    }));
}
