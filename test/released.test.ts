// test/released/v1 holds what the first release wrote or accepted. Those files are never regenerated.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as library from '../src/index.js';
import { fixturePath, ROOT, scratch, sgltriage } from './support/cli.js';

const V1 = 'test/released/v1';
const MELTDOWN = fixturePath('queue-meltdown');
const surface = JSON.parse(readFileSync(`${ROOT}/${V1}/surface.json`, 'utf8'));

/** The path of every value. The keys of these three are data. */
const keysOf = (value: unknown, path = ''): string[] =>
  Array.isArray(value)
    ? value.flatMap((item) => keysOf(item, `${path}[]`))
    : value && typeof value === 'object' && !/\.(config|linesByRank|waits)$/.test(path)
      ? Object.entries(value).flatMap(([key, item]) => keysOf(item, `${path}.${key}`))
      : [path];

test('a config file opens, with its baseline, rules and waivers', async () => {
  const { status, stdout, stderr } = await sgltriage(['check', MELTDOWN, '-c', `${V1}/gate.yaml`, '-f', 'json']);
  expect([status, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout).results.map(({ id, status }) => `${id} ${status}`)).toEqual(
    expect.arrayContaining(['unbounded-queue waived', 'max-backlog passed', 'baseline-backlog passed']),
  );
});

test('a captured case passes', async () => {
  expect(await sgltriage(['test', `${V1}/case`])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 passed'),
  });
});

test('a rules file still fires', async () => {
  const input = '[2026-06-18 20:00:00 TP0] nfs: server store1 not responding, still trying\n';
  const { warnings } = JSON.parse((await sgltriage(['--rules', `${V1}/rules.yaml`, '-f', 'json'], { input })).stdout);
  expect(warnings).toMatchObject([{ id: 'nfs-stall', actions: [{ text: 'Page the storage team.' }] }]);
});

test('notes open, whole', async () => {
  const { stdout, stderr } = await sgltriage(['report', MELTDOWN, '--notes', `${V1}/notes.txt`]);
  expect(stderr).toBe('');
  for (const note of ['paged for time', 'has drained', 'A batch job sent', 'serving team', 'a limit of its own'])
    expect(stdout).toContain(note);
});

test.each(Object.entries<string[]>(surface.flags))('the flags of "%s" are still there', async (command, flags) => {
  const { stdout } = await sgltriage([...(command ? [command] : []), '--help']);
  expect(stdout.split(/[\s,]+/)).toEqual(expect.arrayContaining(flags));
});

test('every cause and step id can still be gated on', async () => {
  const ids = [...surface.ids, ...surface.steps];
  expect(await sgltriage(['check', MELTDOWN, '--fail-on', ids.join()])).toMatchObject({ status: 1, stderr: '' });
  const rules = `rules: [{ id: mine, pattern: x, advice: y, explains: [${surface.ids}] }]`;
  expect((await sgltriage(['explain', '--rules', `${scratch({ rules })}/rules`])).status).toBe(0);
});

test.each<{ args: string[]; keys: string[] }>(surface.json)('the JSON keys of $args are still there', async (call) => {
  // A key that was null or an empty list in that release may have keys below it now.
  const now = keysOf(JSON.parse((await sgltriage(call.args)).stdout));
  expect(
    call.keys.filter(
      (key) => !now.some((each) => each === key || each.startsWith(`${key}.`) || each.startsWith(`${key}[]`)),
    ),
  ).toEqual([]);
});

test('the exports and the CSV columns are still there', async () => {
  expect(Object.keys(library)).toEqual(expect.arrayContaining(surface.exports));
  expect((await sgltriage(['metrics', MELTDOWN, '-f', 'csv'])).stdout.startsWith(surface.csvHeader)).toBe(true);
});
