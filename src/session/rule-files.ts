import { resolve } from 'node:path';
import { readFile } from 'node:fs/promises';
import { RE2JS } from 're2js';
import type { z } from 'zod';
import { SourceReader } from '../input/source-reader.js';
import type { Rule } from '../model/rule.js';
import { BUILT_IN_RULES } from '../rules/index.js';
import { compileCause, compileMatch, type Compiler } from '../rules/format/compile.js';
import { exampleLog } from '../rules/format/examples.js';
import { pageOf } from '../rules/format/page.js';
import { requiredPhrases } from '../rules/format/required-phrases.js';
import { ruleFileSchema, type CauseData, type Example } from '../rules/format/schema.js';
import { anyOf } from '../util/any-of.js';
import { describeError, UsageError } from '../util/errors.js';
import { printable } from '../privacy/safe-text.js';
import { suggestion } from '../text/suggest.js';
import { Session } from './session.js';
import { quoted, YamlFile } from '../config/yaml-file.js';

/** RE2 runs in time linear in the line, whatever the pattern. It is slow, so it runs only where the pattern's words are. */
const OWN: Compiler = {
  pattern(source) {
    const regex = RE2JS.compile(source);
    const gate = anyOf(requiredPhrases(source) ?? []);
    return {
      test: (text) => gate.test(text) && regex.test(text),
      exec(text) {
        const found = regex.matcher(text);
        return found.find() ? Array.from({ length: found.groupCount() + 1 }, (_, group) => found.group(group)) : null;
      },
    };
  },
};

function fires(rule: Rule, example: Example): boolean {
  const session = new Session({ rules: [rule, ...BUILT_IN_RULES.filter(({ id }) => id !== rule.id)] });
  const reader = new SourceReader('example', session);
  reader.write(Buffer.from(exampleLog(example)));
  reader.end();
  session.clocks.align(session.tracker.traffic);
  const { matches, episodes } = session.tracker.observed();
  return matches.some(({ ruleId }) => ruleId === rule.id) || episodes.some(({ detectorId }) => detectorId === rule.id);
}

type KeyPath = (string | number)[];
type Tested = Partial<Pick<CauseData, 'pattern' | 'examples' | 'matches'>>;

/** A path can look the same, so an example that fires settles it. */
function refuseSlashes(file: YamlFile, path: KeyPath, { pattern = '', examples }: Tested, rule: Rule): void {
  const [, body, flags = ''] = /^\/((?:[^/\\]|\\.)+)\/([gimsux]*)$/.exec(pattern) ?? [];
  if (!body || examples?.fires?.some((example) => fires(rule, example))) return;
  throw file.error(
    [...path, 'pattern'],
    `${pattern} would match its slashes too. Write ${quoted(`${flags.includes('i') ? '(?i)' : ''}${body}`)}, or begin with [/] if they are part of the text.`,
  );
}

function check(file: YamlFile, path: KeyPath, tested: Tested, rule: Rule): void {
  const { examples, matches = [] } = tested;
  refuseSlashes(file, path, tested, rule);
  matches.forEach((match, index) => check(file, [...path, 'matches', index], match, rule));
  for (const kind of ['fires', 'silent'] as const) {
    examples?.[kind]?.forEach((example, position) => {
      if (fires(rule, example) === (kind === 'fires')) return;
      const problem =
        kind === 'fires' ? 'does not fire on this example' : 'fires on this example, but should stay silent';
      throw file.error([...path, 'examples', kind, position], `${rule.id} ${problem}. Mend the rule or the example.`);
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

function requireKnown(id: string, ids: readonly string[], file: YamlFile, path: KeyPath): void {
  if (!ids.includes(id))
    throw file.error(path, `unknown cause "${id}".${suggestion(id, ids)} sgltriage explain lists the ids.`);
}

function withMatches(rule: Rule, files: readonly RuleFile[]): Rule {
  const defaults = { harm: rule.matchers[0]?.harm ?? 'none', verify: `sgltriage no longer reports ${rule.id}.` };
  return files.reduce((before, { file, causes }) => {
    const { matches } = causes?.[rule.id] ?? {};
    if (!matches) return before;
    const added = matches.map((match) => compileMatch(match, defaults, OWN));
    const extended = { ...before, matchers: [...added, ...before.matchers] };
    check(file, ['causes', rule.id], { matches }, extended);
    return extended;
  }, rule);
}

function withTeamAdvice(rule: Rule, files: readonly RuleFile[]): Rule {
  // An incident that only a symptom explains has the root cause `unknown`.
  const ids = rule.kind === 'symptom' ? [rule.id, 'unknown'] : [rule.id];
  const attached = ids
    .flatMap((id) => files.toReversed().flatMap(({ causes }) => causes?.[id] ?? []))
    .find(({ advice, runbook }) => advice ?? runbook);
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
  // The environment, a config file and a flag may all name the same file.
  for (const path of new Map(paths.map((each) => [resolve(each), each])).values()) files.push(await read(path));
  const entries = files.flatMap(({ file, rules = [] }) => rules.map((own, index) => ({ file, index, own })));

  const ids: string[] = [...BUILT_IN_RULES.map(({ id }) => id), 'unknown'];
  for (const { file, index, own } of entries) {
    if (ids.includes(own.id))
      throw file.error(
        ['rules', index, 'id'],
        `the id "${own.id}" is taken. Choose another, or add matches to it under causes.`,
      );
    ids.push(own.id);
  }
  for (const { file, causes = {} } of files)
    for (const id of Object.keys(causes)) requireKnown(id, ids, file, ['causes', id]);
  const ownRules = entries.map(({ file, index, own }) => {
    own.explains.forEach((effect, position) => requireKnown(effect, ids, file, ['rules', index, 'explains', position]));
    own.lookalikes?.forEach((id, position) =>
      requireKnown(
        id,
        ids.filter((each) => each !== 'unknown'),
        file,
        ['rules', index, 'lookalikes', position],
      ),
    );
    const rule = { ...compileCause(own, OWN), page: pageOf(own) };
    check(file, ['rules', index], own, rule);
    return rule;
  });
  return [...ownRules, ...BUILT_IN_RULES].map((rule) => withTeamAdvice(withMatches(rule, files), files));
}
