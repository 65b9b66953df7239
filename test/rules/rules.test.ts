import * as list from '../../src/rules/list.js';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { causesPage } from '../../scripts/causes.js';
import { Session } from '../../src/analysis/session.js';
import { readSources } from '../../src/input/read-sources.js';
import { streamSource } from '../../src/input/sources/source.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { ROOT, sgltriage } from '../support/cli.js';
import { diagnose, outline, text, type Lines } from '../support/lines.js';
import type { RuleCases } from '../support/rule-cases.js';

const ids = BUILT_IN_RULES.map(({ id }) => id).sort();
const namesIn = (folder: string) =>
  readdirSync(`${ROOT}/${folder}`).flatMap((file) => /^(?!index|list|README)(.+)\.(?:ts|md)$/.exec(file)?.[1] ?? []);
const cases: Record<string, RuleCases> = Object.fromEntries(
  await Promise.all(namesIn('test/rules/cases').map(async (id) => [id, (await import(`./cases/${id}.ts`)).default])),
);

test('one id names each rule, its file, its page, a case that fires and a near miss', () => {
  expect(['src/rules', 'src/rules/symptoms', 'src/rules/warnings'].flatMap(namesIn).sort()).toEqual(ids);
  expect(namesIn('docs/causes').sort()).toEqual([...ids, 'unknown'].sort());
  expect(
    ids.filter((id) => Object.keys(cases[id]?.fires ?? {}).length > 0 && Object.keys(cases[id].nearMisses).length > 0),
  ).toEqual(ids);
  for (const id of namesIn('docs/causes')) {
    const headings = readFileSync(`${ROOT}/docs/causes/${id}.md`, 'utf8').match(/^#+ [^:\n]*/gm);
    expect(headings).toEqual([
      `# ${id}`,
      '## What it is',
      '## How it is recognised',
      '## What it is mistaken for',
      '## What to do',
    ]);
    expect(readFileSync(`${ROOT}/docs/causes/README.md`, 'utf8')).toContain(`(${id}.md)`);
  }
});

test('each rule is listed under its own id', () => {
  expect(Object.entries(list).filter(([id, rule]) => rule.id !== id)).toEqual([]);
});

test("the causes' index is current (node scripts/causes.js rewrites it)", async () => {
  expect(readFileSync(`${ROOT}/docs/causes/README.md`, 'utf8')).toBe(await causesPage(BUILT_IN_RULES));
});

async function fold(log: Lines, rules = BUILT_IN_RULES) {
  const session = new Session({ rules });
  const analysis = session.analysis(await readSources([streamSource('log', [text(log)])], session, {}));
  return { analysis, sightings: session.fold.observed().sightings };
}

describe.each(BUILT_IN_RULES.filter(({ id }) => cases[id]))('$id', ({ id, kind, matchers = [] }) => {
  const logs = [...Object.values(cases[id].fires).map(({ log }) => log), ...cases[id].examples];

  test('every matcher and phrase has an example, and every example is its own', async () => {
    const folded = await Promise.all(logs.map((log) => fold(log)));
    const own = folded.map(({ sightings }) => sightings.filter(({ ruleId }) => ruleId === id));
    expect(cases[id].examples.filter((example) => own[logs.indexOf(example)].length === 0)).toEqual([]);
    const unseen = matchers.flatMap((matcher, index) =>
      (matcher.phrases ?? ['']).flatMap((phrase) =>
        own.flat().some((each) => each.matcher === matcher && each.text.includes(phrase)) ? [] : `${index}: ${phrase}`,
      ),
    );
    expect(unseen).toEqual([]);
  });

  test('the order of the rules changes no answer', async () => {
    for (const log of logs)
      expect((await fold(log, BUILT_IN_RULES.toReversed())).analysis).toEqual((await fold(log)).analysis);
  });

  test.each(Object.entries(cases[id].fires))('fires on %s', async (_, { log, as, says, also = [], options }) => {
    const analysis = await diagnose(log, options);
    const { incidents, warnings } = outline(analysis);
    const isWarning = as === 'warning' || kind === 'warning';
    expect({ incidents, warnings: warnings.sort() }).toEqual({
      incidents: isWarning ? [] : [kind === 'symptom' ? 'unknown' : id],
      warnings: [...(isWarning ? [id] : []), ...also].sort(),
    });
    const found = isWarning ? analysis.warnings.find((warning) => warning.id === id)! : analysis.incidents[0];
    const steps = 'chain' in found ? found.chain : [found];
    expect(steps.map((step) => step.id)).toContain(id);
    expect(found.actions).not.toEqual([]);
    expect([...steps.map(({ summary }) => summary), ...found.actions.map(({ text }) => text)].join('\n')).toContain(
      says,
    );
  });

  test.each(Object.entries(cases[id].nearMisses))('stays silent on %s', async (_, { log, is, options }) => {
    const { incidents, warnings } = outline(await diagnose(log, options));
    expect(incidents).toEqual(is ? [is] : []);
    expect(warnings).not.toContain(id);
  });
});

describe('explain', () => {
  test('lists every cause', async () => {
    const { status, stdout } = await sgltriage(['explain']);
    expect([
      status,
      stdout
        .match(/^ {2}[a-z-]+/gm)
        ?.map((id) => id.trim())
        .sort(),
    ]).toEqual([0, [...ids, 'unknown'].sort()]);
  });

  test('shows the page that is in docs/', async () => {
    const { status, stdout } = await sgltriage(['explain', 'unbounded-queue']);
    const words = (text: string) => text.replace(/\]\(.*?\)/g, '').match(/\w+/g);
    expect([status, words(stdout)]).toEqual([0, words(readFileSync(`${ROOT}/docs/causes/unbounded-queue.md`, 'utf8'))]);
  });

  test('suggests an id for a mistyped one', async () => {
    expect(await sgltriage(['explain', 'gpu-omm'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean "gpu-oom"?'),
    });
  });
});
