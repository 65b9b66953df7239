import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import { SourceReader } from '../input/source-reader.js';
import type { Rule } from '../model/rule.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { compileRule } from '../rules/own/compile.js';
import { ruleFileSchema, type OwnRule } from '../rules/own/schema.js';
import { describeError, UsageError } from '../text/errors.js';
import { printable } from '../text/safe-text.js';
import { suggestion } from '../text/suggest.js';
import { Session } from './session.js';
import { quoted, YamlFile } from './yaml-file.js';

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

/** A path can look the same, so an example that fires settles it. */
function refuseSlashes(file: YamlFile, index: number, { pattern = '', examples }: OwnRule, rule: Rule): void {
  const [, body, flags = ''] = /^\/((?:[^/\\]|\\.)+)\/([gimsux]*)$/.exec(pattern) ?? [];
  if (!body || examples?.fires?.some((example) => fires(rule, example))) return;
  throw file.error(
    ['rules', index, 'pattern'],
    `${pattern} would match its slashes too. Write ${quoted(`${flags.includes('i') ? '(?i)' : ''}${body}`)}, or begin with [/] if they are part of the text.`,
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

type RuleFile = z.output<typeof ruleFileSchema> & { file: YamlFile };

async function read(path: string): Promise<RuleFile> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new UsageError(`Cannot read the rule file ${path}: ${describeError(error)}`);
  });
  const file = new YamlFile(path, text);
  return { ...file.parse(ruleFileSchema), file };
}

function requireKnown(id: string, ids: readonly string[], file: YamlFile, path: (string | number)[]): void {
  if (!ids.includes(id))
    throw file.error(path, `unknown cause "${id}".${suggestion(id, ids)} sgltriage explain lists the ids.`);
}

function withTeamAdvice(rule: Rule, files: readonly RuleFile[]): Rule {
  // An incident that only a symptom explains has the root cause `unknown`.
  const ids = rule.kind === 'symptom' ? [rule.id, 'unknown'] : [rule.id];
  const attached = ids.flatMap((id) => files.toReversed().flatMap(({ causes }) => causes?.[id] ?? []))[0];
  if (!attached) return rule;
  const { advice, runbook } = attached;
  return {
    ...rule,
    team: {
      advice: advice ? printable(advice.trim().replace(/\s+/g, ' ')) : null,
      runbook: runbook ? printable(runbook) : null,
    },
  };
}

/** The built-in rules and those of users' files, with the files' advice. Inline examples are run every time. */
export async function loadRules(paths: readonly string[]): Promise<Rule[]> {
  const files: RuleFile[] = [];
  for (const path of paths) files.push(await read(path));
  const entries = files.flatMap(({ file, rules = [] }) => rules.map((own, index) => ({ file, index, own })));

  const ids: string[] = [...BUILT_IN_RULES.map(({ id }) => id), 'unknown'];
  for (const { file, index, own } of entries) {
    if (ids.includes(own.id)) throw file.error(['rules', index, 'id'], `the id "${own.id}" is taken. Choose another.`);
    ids.push(own.id);
  }
  for (const { file, causes = {} } of files)
    for (const id of Object.keys(causes)) requireKnown(id, ids, file, ['causes', id]);
  const ownRules = entries.map(({ file, index, own }) => {
    own.explains.forEach((effect, position) => requireKnown(effect, ids, file, ['rules', index, 'explains', position]));
    const rule = compileRule(own);
    refuseSlashes(file, index, own, rule);
    checkExamples(file, index, own, rule);
    return rule;
  });
  return [...ownRules, ...BUILT_IN_RULES].map((rule) => withTeamAdvice(rule, files));
}
