import { readFile } from 'node:fs/promises';
import { packageFile } from '../util/package-files.js';
import type { Rule } from '../model/rule.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { UsageError } from '../util/errors.js';
import { suggestion } from '../text/suggest.js';
import { compareNames, listed } from '../text/wording.js';
import { STEP_CAUSES } from './steps.js';

type Listed = Pick<Rule, 'team' | 'title' | 'kind' | 'page'> & { id: string };

const UNKNOWN: Listed = { id: 'unknown', title: 'Harm that the log does not explain', kind: 'cause' };

export async function listCauses(ruleFiles: readonly string[]): Promise<Listed[]> {
  const rules = ruleFiles.length > 0 ? await (await import('./rule-files.js')).loadRules(ruleFiles) : BUILT_IN_RULES;
  return [...rules.toSorted((a, b) => compareNames(a.id, b.id)), UNKNOWN];
}

/** For the ids that the output shows but that have no page. */
function signpost(id: string): string | null {
  if (id === 'worker-silent')
    return `# ${id}\n\nA warning of \`sgltriage watch\` only: a worker's last batch line showed a queue, and no other has come for \`--silence\`. See \`sgltriage explain scheduler-hang\`.\n`;
  const causes = STEP_CAUSES.get(id)?.map((cause) => `\`sgltriage explain ${cause}\``);
  if (!causes) return null;
  const where =
    causes.length > 0 ? `See ${listed(causes)}.` : "Any failed start can have it: look up the incident's root cause.";
  return `# ${id}\n\nA step in an incident's chain, not a cause. ${where}\n`;
}

/** The Markdown of a cause's page. The built-in ones are the very files in docs/causes. */
export async function causePage(id: string, ruleFiles: readonly string[]): Promise<string> {
  const causes = await listCauses(ruleFiles);
  const cause = causes.find((each) => each.id === id);
  if (!cause) {
    const page = signpost(id);
    if (page) return page;
    const ids = causes.map((each) => each.id);
    throw new UsageError(`Unknown cause "${id}".${suggestion(id, ids)} sgltriage explain lists them all.`);
  }
  const page = cause.page ?? (await readFile(packageFile(`docs/causes/${id}.md`), 'utf8'));
  const { team } = cause;
  return team ? `${page}\n## From your team\n\n${team.advice ?? ''}\n\n${team.runbook ?? ''}\n` : page;
}
