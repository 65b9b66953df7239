// One set of tests for each file of src/causes/, from its own examples. Logs too long for that are in cases/ID.ts.
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exampleLog, readCauses } from '../../src/config/cause-files.js';
import { Session } from '../../src/session/session.js';
import { readSources } from '../../src/input/read-sources.js';
import { streamSource } from '../../src/sources/source.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';
import { ROOT, sgltriage } from '../support/cli.js';
import { diagnose, outline, text } from '../support/lines.js';
import type { RuleCases } from '../support/rule-cases.js';

async function tracker(log, rules = BUILT_IN_RULES) {
  const session = new Session({ rules });
  const analysis = session.analysis(await readSources([streamSource('log', [text(log)])], session, {}));
  return { analysis, matches: session.tracker.observed().matches };
}

const named = (cases = {}) => Object.entries<object>(cases).map(([name, each]) => ({ name, ...each }));

async function examplesOf(cause) {
  const file = `${ROOT}/test/rules/cases/${cause.id}.ts`;
  const long: RuleCases = existsSync(file) ? (await import(file)).default : {};
  const written = (kind: string) =>
    [cause, ...(cause.matches ?? [])].flatMap(({ examples }, index) =>
      (examples?.[kind] ?? []).map((example) => {
        const log = exampleLog(example);
        return { name: log.slice(-70), ...(typeof example === 'object' && example), log, match: index - 1 };
      }),
    );
  return {
    ...cause,
    fires: [...written('fires'), ...named(long.fires), ...(long.examples ?? []).map((log) => ({ log }))],
    silent: [...written('silent'), ...named(long.nearMisses)],
  };
}

const causes = await Promise.all(readCauses(`${ROOT}/src/causes`).map(({ cause }) => examplesOf(cause)));

describe.each(causes)('$id', ({ id, kind, metric, fires, silent }) => {
  const { matchers } = BUILT_IN_RULES.find((rule) => rule.id === id)!;

  test('it has an example and a near miss', () => {
    expect(fires).not.toEqual([]);
    expect(silent).not.toEqual([]);
  });

  test('each example is taken by its match in any order of the causes, and each phrase has one', async () => {
    const seen = [];
    for (const { log, match = -1, says } of fires) {
      const { analysis, matches } = await tracker(log);
      const own = matches.filter(({ ruleId }) => ruleId === id);
      seen.push(...own);
      if (match >= 0)
        expect(
          own.map(({ matcher }) => matchers.indexOf(matcher)),
          text(log),
        ).toContain(match);
      else if (says === undefined && !metric) expect(own, text(log)).not.toEqual([]);
      if (matches.length > 0) expect((await tracker(log, BUILT_IN_RULES.toReversed())).analysis).toEqual(analysis);
    }
    const unseen = matchers.flatMap((matcher, index) =>
      (matcher.phrases ?? ['']).flatMap((phrase) =>
        seen.some((each) => each.matcher === matcher && each.text.includes(phrase)) ? [] : `${index}: ${phrase}`,
      ),
    );
    expect(unseen).toEqual([]);
  });

  test.each(fires.filter(({ says }) => says !== undefined))('fires on $name', async (example) => {
    const { log, as, says, also = [], options } = example;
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

  test.each(silent)('stays silent on $name', async ({ log, is, options }) => {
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
    ]).toEqual([0, [...BUILT_IN_RULES.map(({ id }) => id), 'unknown'].sort()]);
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
