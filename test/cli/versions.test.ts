import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../support/cli.js';
import { diagnose, serving, text } from '../support/lines.js';

const LOG = text(serving(0));
const FILES = [
  ['gate.yaml', 'maxQueue: 5', ['check', 'case/server.log', '-c', 'gate.yaml']],
  ['rules.yaml', 'rules: [{ id: mine, pattern: never, advice: x }]', ['case/server.log', '--rules', 'rules.yaml']],
  ['case/expected.yaml', 'verdict: healthy', ['test', 'case']],
] as const;

test.each(FILES)('%s may quote its version, and only a later one is told to upgrade', async (name, body, args) => {
  const run = async (version: string) => {
    const cwd = scratch({ 'case/server.log': LOG, [name]: `version: ${version}\n${body}` });
    const { status, stderr } = await sgltriage([...args], { cwd });
    return [status, stderr];
  };
  for (const version of ['1', '"1"', "'1.0'"]) expect(await run(version)).toEqual([0, '']);
  expect(await run('"2"')).toEqual([2, expect.stringContaining('Upgrade')]);
  expect(await run('one')).toEqual([2, `sgltriage: ${name}:1: version: expected 1.\n`]);
});

test.each(FILES)('%s is refused when it is empty', async (name, _, args) => {
  for (const content of ['', '\ufeff\r\n', '# maxQueue: 5\n', '---\n']) {
    const cwd = scratch({ 'case/server.log': LOG, [name]: content });
    expect(await sgltriage([...args], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is empty'),
    });
  }
});

test('a saved baseline may quote its version', async () => {
  const cwd = scratch({ saved: JSON.stringify({ ...(await diagnose(LOG)), schemaVersion: '1' }) });
  expect(await sgltriage(['check', '--baseline', 'saved'], { cwd, input: LOG })).toMatchObject({
    status: 0,
    stderr: '',
  });
});
