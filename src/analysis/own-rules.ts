import { readFile } from 'node:fs/promises';
import { SourceReader } from '../input/source-reader.js';
import type { Rule } from '../model/rule.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { compileRule } from '../rules/own/compile.js';
import { ruleFileSchema, type OwnRule } from '../rules/own/schema.js';
import { describeError, UsageError } from '../text/errors.js';
import { suggestion } from '../text/suggest.js';
import { Session } from './session.js';
import { YamlFile } from './yaml-file.js';

function fires(rule: Rule, example: string): boolean {
  const session = new Session({ rules: [rule, ...BUILT_IN_RULES] });
  const reader = new SourceReader('example', session);
  reader.write(Buffer.from(example));
  reader.end();
  session.clocks.align(session.fold.traffic);
  const { sightings, episodes } = session.fold.observed();
  return (
    sightings.some(({ ruleId }) => ruleId === rule.id) || episodes.some(({ detectorId }) => detectorId === rule.id)
  );
}

function checkExamples(file: YamlFile, index: number, { examples }: OwnRule, rule: Rule): void {
  for (const kind of ['fires', 'silent'] as const) {
    examples?.[kind]?.forEach((example, position) => {
      if (fires(rule, example) === (kind === 'fires')) return;
      const problem =
        kind === 'fires' ? 'does not fire on this example' : 'fires on this example, but should stay silent';
      throw file.error(
        ['rules', index, 'examples', kind, position],
        `${rule.id} ${problem}. Mend the rule or the example.`,
      );
    });
  }
}

/** Reads, checks and compiles users' rule files. Their inline examples are run every time. */
export async function loadOwnRules(paths: readonly string[]): Promise<Rule[]> {
  const entries: { file: YamlFile; index: number; own: OwnRule }[] = [];
  for (const path of paths) {
    const text = await readFile(path, 'utf8').catch((error: unknown) => {
      throw new UsageError(`Cannot read the rule file ${path}: ${describeError(error)}`);
    });
    const file = new YamlFile(path, text);
    entries.push(...file.parse(ruleFileSchema).rules.map((own, index) => ({ file, index, own })));
  }

  const ids: string[] = [...BUILT_IN_RULES.map(({ id }) => id), 'unknown'];
  for (const { file, index, own } of entries) {
    if (ids.includes(own.id)) throw file.error(['rules', index, 'id'], `the id "${own.id}" is taken. Choose another.`);
    ids.push(own.id);
  }
  return entries.map(({ file, index, own }) => {
    own.explains.forEach((effect, position) => {
      if (ids.includes(effect)) return;
      throw file.error(
        ['rules', index, 'explains', position],
        `unknown cause "${effect}".${suggestion(effect, ids)} sgltriage explain lists the ids.`,
      );
    });
    const rule = compileRule(own);
    checkExamples(file, index, own, rule);
    return rule;
  });
}
