import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fixtureText, scratch, sgltriage } from '../../support/cli.js';

const FILES = {
  'case/a.log': fixtureText('queue-meltdown'),
  'case/expected.yaml': 'verdict: incident\n',
  'before.log': fixtureText('planned-restart'),
  'gate.yaml': 'baseline: before.log\n',
};

test.each([
  ['check case/a.log', 'case/a.log'],
  ['check case/a.log', 'link'],
  ['check case', 'case/a.log'],
  ['check case --baseline before.log', 'before.log'],
  ['check before.log --baseline case', 'case/a.log'],
  ['check case -c gate.yaml', 'gate.yaml'],
  ['check case -c gate.yaml', 'before.log'],
  ['test case', 'case/a.log'],
  ['test case --update', 'case/expected.yaml'],
])('%s does not overwrite %s', async (command, output) => {
  const cwd = scratch(FILES);
  symlinkSync('case/a.log', path.join(cwd, 'link'));
  expect(await sgltriage([...command.split(' '), '-o', output], { cwd })).toEqual({
    status: 2,
    stdout: '',
    stderr: `sgltriage: ${output} is one of the inputs. Choose another name for the output.\n`,
  });
  for (const [name, text] of Object.entries(FILES)) expect(readFileSync(path.join(cwd, name), 'utf8')).toBe(text);
});

test.each(['text', 'json', 'junit', 'markdown', 'github'])(
  'an earlier %s result is overwritten, even among the logs',
  async (format) => {
    const cwd = scratch(FILES);
    const run = async () => await sgltriage(['check', 'case', '-f', format, '-o', 'case/result'], { cwd });
    for (const result of [await run(), await run()]) expect(result).toMatchObject({ status: 1, stderr: '' });
  },
);
