import { appendFileSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fixtureText, scratch, sgltriage } from '../support/cli.js';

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
  expect(await sgltriage([...command.split(' '), '-o', output, '--force'], { cwd })).toEqual({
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

test.each([
  ['check', 'a log, as after -o logs/*.log', FILES['before.log']],
  ['test', 'a log', FILES['before.log']],
  ['check', "another program's results", 'PASS  src/a.test.js\nFAIL  src/b.test.js\n'],
  ['check', "another program's JUnit", '<?xml version="1.0"?>\n<testsuites tests="1">\n  <testsuite name="pytest">'],
  ['check', 'a saved analysis', readFileSync('test/released/v1/baseline.json', 'utf8')],
])('%s replaces %s only with --force', async (command, _, text) => {
  const cwd = scratch({ ...FILES, mine: text });
  const args = [command, '-f', 'junit', '-o', 'mine', 'case'];
  expect(await sgltriage(args, { cwd })).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/mine already exists, and is not an earlier result.*--force/),
  });
  expect(readFileSync(`${cwd}/mine`, 'utf8')).toBe(text);
  await sgltriage([...args, '--force'], { cwd });
  expect(readFileSync(`${cwd}/mine`, 'utf8')).toContain(`name="sgltriage.${command}"`);
});

test.each(['text', 'json', 'junit', 'markdown', 'github'])(
  'an empty file and then a passing %s result are replaced',
  async (format) => {
    const cwd = scratch({ ...FILES, result: '' });
    const run = async () => await sgltriage(['test', 'case', '-f', format, '-o', 'result'], { cwd });
    for (const result of [await run(), await run()]) expect(result).toMatchObject({ status: 0, stderr: '' });
  },
);

test('a log that begins with a result is not a result', async () => {
  const cwd = scratch(FILES);
  await sgltriage(['check', 'case', '-o', 'job.log'], { cwd });
  appendFileSync(`${cwd}/job.log`, FILES['before.log']);
  expect((await sgltriage(['check', 'case', '-o', 'job.log'], { cwd })).status).toBe(2);
});

test('/dev/stdout gets the format and then the text', async () => {
  const { stdout } = await sgltriage(['test', 'case', '-f', 'junit', '-o', '/dev/stdout'], { cwd: scratch(FILES) });
  expect(stdout).toMatch(/^<\?xml[^]*<\/testsuites>\nPASS /);
});
