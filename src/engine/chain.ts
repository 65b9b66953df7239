import type { Step } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import type { Match } from '../model/observed.js';
import { STRENGTH_ORDER } from '../model/recognition.js';
import type { Finding, StepDraft, Problem } from '../model/finding.js';
import type { Rule } from '../model/rule.js';
import { countFailedRequests, matchesOf } from '../rules/findings/findings.js';
import { groupBy } from '../util/group-by.js';
import { compareScores } from '../util/scores.js';
import { describeRanks, plural } from '../text/wording.js';
import { isoTime } from '../time/zone.js';
import { changedFlags, describeChange } from '../track/history/config.js';
import { cameUp, lastGoodRun, quoteSettings } from '../track/history/history.js';
import { sentence, toEvidence } from './evidence.js';

/** The steps that any cause's chain can have. */
export const LIFECYCLE_STEPS = ['config-change', 'crash-loop'];
const MAX_EVIDENCE = 6;
const MAX_SUMMARY = 450;
const ROLE_ORDER: Record<Step['role'], number> = { trigger: 0, cause: 1, contributing: 2, effect: 3, symptom: 3 };

type Wording = Pick<Step, 'summary'> & Partial<Step['details']>;
type Draft = StepDraft & Wording & { worker?: string; matches?: readonly Match[] };

/** The finding that speaks for several of one kind: the worst, then the most telling, then the first. */
export function representative(findings: readonly Finding[]): Finding {
  const score = ({ level, match, strength, logLines: [logLine] }: Finding): number[] => [
    level,
    Math.sign(match?.requests ?? 0),
    STRENGTH_ORDER[strength],
    logLine ? -timeOf(logLine) : 0,
  ];
  return findings.reduce((best, finding) => (compareScores(score(finding), score(best)) > 0 ? finding : best));
}

/** One error on many ranks, or for many requests, is one step with a spread. */
export function withSpread(lead: Finding, findings: readonly Finding[]): Wording {
  const statement = sentence(lead.summary);
  const matches = matchesOf(findings);
  const requests = countFailedRequests(matches);
  if (requests > 0) return { summary: `${statement} (${plural(requests, 'request')})`, statement };
  const alike = matches.filter(({ matcher }) => matcher === lead.match?.matcher);
  const names = [...new Set(alike.flatMap(({ linesByRank }) => [...linesByRank.keys()].filter(Boolean)))];
  // PyTorch's `rank3` is another name for a rank that has a tag.
  const numbered = names.filter((name) => name.startsWith('rank')).length;
  const ranks = Math.max(numbered, names.length - numbered);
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
  const logLines = [lead, ...findings.slice(0, MAX_EVIDENCE)].flatMap((finding) => finding.logLines);
  const wording = (lead.episode && lead.asOf?.(firstFailure)) ?? withSpread(lead, findings);
  const draft = { id, role, basis: lead.basis, logLines, worker: lead.worker.name };
  return { ...draft, matches: [...new Set(matchesOf(findings))], ...wording };
}

export function failedStarts({ findings, worker }: Problem): Set<Finding['run']> {
  return new Set(
    findings.filter((finding) => finding.harm === 'down' && finding.worker === worker).map(({ run }) => run),
  );
}

function lifecycleDrafts(problem: Problem): Draft[] {
  const { root, worker } = problem;
  const drafts: Draft[] = [];
  const before = root.worker === worker && !cameUp(root.run) ? lastGoodRun(worker, root.run)?.config : undefined;
  const changes = before && root.run.config ? changedFlags(before, root.run.config) : [];
  if (changes.length > 0) {
    const logLines = quoteSettings(
      root.run,
      changes.map(({ key }) => key),
    );
    drafts.push({
      id: 'config-change',
      role: 'trigger',
      summary: `restarted with changed flags: ${changes.map(describeChange).join(', ')}`,
      logLines,
    });
  }
  const runs = [...failedStarts(problem)];
  const counter = runs.reduce((most, { restartCounter }) => Math.max(most, restartCounter), 0);
  const starts = runs.reduce((sum, { repeats }) => sum + 1 + repeats, 0);
  if (starts > 1 || (counter > 1 && !cameUp(root.run))) {
    const restarts = counter > 0 ? `, restart counter at ${counter}` : '';
    const counted = runs.find(({ restartCounter }) => restartCounter === counter)?.restartCounterLine;
    // A run's death is dated at its traceback's header, which does not say what failed.
    const failures = runs
      .slice(runs.length > 1 ? 1 : 0)
      .flatMap(
        (run) =>
          problem.findings.find((each) => each.run === run && each.harm === 'down')?.logLines[0] ??
          run.death ??
          run.launch ??
          [],
      );
    const logLines = counted ? [counted, ...failures] : failures;
    drafts.push({
      id: 'crash-loop',
      role: 'effect',
      summary: `crash loop: ${plural(starts, 'start fails', 'starts fail')}${restarts}`,
      logLines,
    });
  }
  return drafts;
}

export function buildChain(problem: Problem, rules: ReadonlyMap<string, Rule>): Step[] {
  const { root, findings } = problem;
  const rule = rules.get(root.ruleId) as Rule;
  const groups = groupBy(findings, (finding) => {
    const repeatsRoot =
      finding.ruleId === root.ruleId && (finding.stepId === root.stepId || finding.stepId === root.ruleId);
    // Refused requests are others than those that failed, and often another worker's at another time.
    return repeatsRoot ? '' : `${finding.stepId}${finding.match?.matcher.countsAs === 'refusal' ? ' refused' : ''}`;
  });

  const firstFailure = findings.find(({ harm }) => harm === 'cancelled' || harm === 'failed')?.begin ?? root.begin;
  const narrated = rule.detector.narrate?.(problem) ?? [];
  const drafts: Draft[] = [...narrated, ...lifecycleDrafts(problem)];
  for (const [key, group] of groups) {
    const lead = key === '' && root.level === 0 ? root : representative(group);
    const isSymptom =
      rules.get(lead.ruleId)?.kind === 'symptom' ||
      lead.strength === 'secondary' ||
      matchesOf(group).some(({ matcher }) => matcher.countsAs);
    if (key !== '') drafts.push(draftOf(lead.stepId, isSymptom ? 'symptom' : 'effect', lead, group, firstFailure));
    else if (!narrated.some(({ role }) => role === 'cause'))
      drafts.unshift(draftOf(root.ruleId, rule.kind === 'cause' ? 'cause' : 'symptom', lead, group, firstFailure));
    // The rule has dated the cause from other lines, so the line that reported it is a later sign of it.
    else if (lead.match) drafts.push(draftOf(`${root.ruleId}-reported`, 'symptom', lead, group, firstFailure));
  }

  // An inferred effect has no time of its own. It belongs just before the first request that failed.
  const timeFor = ({ logLines: [logLine] }: Draft): number => (logLine ? timeOf(logLine) : firstFailure - 1);
  // Two rules can read one line the same way.
  const distinct = groupBy(drafts, ({ summary, logLines: [logLine] }) => `${logLine?.order} ${summary}`);
  return [...distinct.values()]
    .flatMap(([first]) => first ?? [])
    .sort(
      (a, b) =>
        ROLE_ORDER[a.role] - ROLE_ORDER[b.role] ||
        timeFor(a) - timeFor(b) ||
        (a.logLines[0]?.order ?? 0) - (b.logLines[0]?.order ?? 0),
    )
    .map(({ id, role, summary, basis, logLines, worker = problem.worker.name, matches = [], ...parts }) => ({
      id,
      role,
      basis: basis ?? (logLines.length > 0 ? 'observed' : 'inferred'),
      time: logLines[0] ? isoTime(timeOf(logLines[0])) : null,
      worker,
      otherWorkers: [...new Set(matches.map((each) => each.worker.name))].filter((name) => name !== worker),
      summary: sentence(summary, MAX_SUMMARY),
      evidence: logLines
        .filter((logLine, index) => logLines.findIndex(({ order }) => order === logLine.order) === index)
        .slice(0, MAX_EVIDENCE)
        .map(toEvidence),
      lines: Math.max(
        new Set(logLines.map(({ order }) => order)).size,
        matches.reduce((sum, { lines }) => sum + lines, 0),
      ),
      details: {
        statement: parts.statement ?? sentence(summary, MAX_SUMMARY),
        ranks: parts.ranks ?? 0,
        firstRank: parts.firstRank ?? null,
        burst: parts.burst ?? false,
      },
    }));
}
