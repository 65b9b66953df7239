import { readFile } from 'node:fs/promises';
import { UsageError } from '../model/errors.js';
import type { Rule } from '../model/rule.js';
import { suggestion } from '../model/suggest.js';
import { compareNames } from '../model/wording.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { packageFile } from './package-files.js';

type Listed = Pick<Rule, 'id' | 'title' | 'kind' | 'page'>;

const UNKNOWN: Listed = { id: 'unknown', title: 'Harm that the log does not explain', kind: 'cause' };

export async function listCauses(ruleFiles: readonly string[]): Promise<Listed[]> {
  const own = ruleFiles.length > 0 ? await (await import('./own-rules.js')).loadOwnRules(ruleFiles) : [];
  return [...[...BUILT_IN_RULES, ...own].sort((a, b) => compareNames(a.id, b.id)), UNKNOWN];
}

/** The Markdown of a cause's page. The built-in ones are the very files in docs/causes. */
export async function causePage(id: string, ruleFiles: readonly string[]): Promise<string> {
  const causes = await listCauses(ruleFiles);
  const cause = causes.find((each) => each.id === id);
  if (!cause) {
    const ids = causes.map((each) => each.id);
    throw new UsageError(`Unknown cause "${id}".${suggestion(id, ids)} sgltriage explain lists them all.`);
  }
  return cause.page ?? readFile(packageFile(`docs/causes/${id}.md`), 'utf8');
}
