import type { Action, Evidence, Unexplained } from '../model/analysis.js';
import { timeOf, type LogLine } from '../model/entry.js';
import type { ErrorTemplate } from '../model/observed.js';
import type { Problem } from '../model/finding.js';
import type { Advice, Matcher, Rule } from '../model/rule.js';
import { printable, safeText } from '../privacy/safe-text.js';
import { clip, compareNames } from '../text/wording.js';
import { isoTime } from '../time/zone.js';

const MAX_TEMPLATES = 20;

export function toEvidence(logLine: LogLine): Evidence {
  const { source, line, documentId, query } = logLine;
  const evidence = { source, line, text: safeText(logLine.text).slice(0, 600), time: isoTime(timeOf(logLine)) };
  return { ...evidence, ...(documentId !== undefined && { documentId }), ...(query && { query: printable(query) }) };
}

/** What a sentence quotes of the log was masked before any rule saw it. The rest is ours, and must stay whole. */
export function sentence(text: string, length = 400): string {
  return clip(printable(text).trim(), length);
}

function teamAction({ id, team }: Rule): Advice[] {
  const text = [team?.advice, team?.runbook && `Runbook: ${team.runbook}`].filter(Boolean).join(' ');
  return text ? [{ text, verify: `sgltriage no longer reports ${id}.` }] : [];
}

function crashDumpAction({ root: { run, harm } }: Problem): Advice[] {
  if (!run.crashDump || harm !== 'down') return [];
  const text = `The requests that were running are saved in ${run.crashDump}. Replay them on a spare server with SGLang's scripts/playground/replay_request_dump.py. The dump holds callers' prompts.`;
  return [{ text, verify: 'The replay sets off the same error.' }];
}

export function actionsFor(problem: Problem, rule: Rule): Action[] {
  const { match } = problem.root;
  const { advice }: Partial<Matcher> = match?.ruleId === rule.id ? match.matcher : {};
  const specific = match && advice?.(match, problem);
  return [specific ?? [], rule.advise?.(problem) ?? [], crashDumpAction(problem), teamAction(rule)]
    .flat()
    .map(({ text, verify, changes = [] }) => ({
      text: sentence(text, 2000),
      verify: sentence(verify, 2000),
      changes,
    }));
}

export function earliestTemplates(templates: readonly ErrorTemplate[]): Unexplained[] {
  return [...templates]
    .sort(
      (a, b) =>
        Number(b.severe) - Number(a.severe) || timeOf(a.first) - timeOf(b.first) || a.first.order - b.first.order,
    )
    .slice(0, MAX_TEMPLATES)
    .sort((a, b) => timeOf(a.first) - timeOf(b.first) || a.first.order - b.first.order)
    .map(({ template, worker, count, ranks, first }) => ({
      template,
      worker: worker.name,
      count,
      ranks: [...ranks].sort(compareNames),
      evidence: toEvidence(first),
    }));
}
