import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, chmodSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, fixtureText, scratch, sgltriage } from '../support/cli.js';
import { crash, serving, text } from '../support/lines.js';
import { eventually, startSgltriage } from '../support/running.js';

const LOG = fixtureText('queue-meltdown');
const SMALL = text([serving(0, 2), crash(3, 'torch.OutOfMemoryError: CUDA out of memory.')]);
const PADDING = `# ${'x'.repeat(5000)}\n`;
const RULES = `${PADDING}rules: [{ id: mine, pattern: never, advice: x }]`;

/** Every file with its content, and every folder. */
const snapshot = (folder: string) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
      const file = path.join(folder, name);
      return [name, statSync(file).isFile() ? readFileSync(file, 'utf8') : null];
    }),
  );

describe('when a write fails part of the way', () => {
  const OLD_CASE = { 'case/old.log': SMALL, 'case/expected.yaml': `${PADDING}verdict: healthy\n` };
  const MANY = Array.from({ length: 12 }, () => 'case');

  test.each([
    [['report', 'big.log', '-o', 'old.md', '--force']],
    [['report', 'big.log', '-o', 'new.html']],
    [['test', ...MANY, '-f', 'junit', '-o', 'old.md', '--force']],
    [['test', ...MANY, '-f', 'json', '-o', 'new/folder/gate.json']],
    [['test', ...MANY, '-f', 'github']],
    [['test', 'case', '--update']],
    [['capture', 'small.log', '--rules', 'rules', '-o', 'case', '--force']],
    [['capture', 'small.log', '--rules', 'rules', '-o', 'new/folder/case']],
    [['capture', 'big.log', '-o', 'new']],
  ])('%j changes nothing', (args) => {
    const cwd = scratch({
      ...OLD_CASE,
      'big.log': LOG,
      'small.log': SMALL,
      'old.md': 'good',
      rules: RULES,
      'tmp/.keep': '',
    });
    const before = snapshot(cwd);
    // No file may grow past 2 KB, which fails a write as a full disk does.
    const { status, stderr } = spawnSync(
      'bash',
      ['-c', 'ulimit -f 2; exec "$@"', 'bash', process.execPath, CLI, ...args],
      {
        cwd,
        encoding: 'utf8',
        env: { ...process.env, TMPDIR: `${cwd}/tmp`, GITHUB_STEP_SUMMARY: `${cwd}/old.md` },
      },
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^sgltriage: Cannot write .*too large/)]);
    expect(snapshot(cwd)).toEqual(before);
  });
});

test.each(['SIGINT', 'SIGKILL'] as const)('a capture that %s ends leaves nothing', async (signal) => {
  const folder = scratch();
  const { child, status } = startSgltriage(['capture', '-o', `${folder}/case`], { TMPDIR: folder });
  // A pipe holds far less than this, so once it is written the capture is under way.
  let written = false;
  child.stdin.write(LOG.repeat(8), () => (written = true));
  await eventually(() => expect(written).toBe(true));
  child.kill(signal);
  expect([await status, readdirSync(folder)]).toEqual([null, []]);
});

test('a case that cannot be put in place leaves the old one', async () => {
  const cwd = scratch({
    'case/old.log': SMALL,
    'case/expected.yaml': 'old',
    'case/rules-1.yaml/mine': '',
    rules: RULES,
  });
  const before = snapshot(cwd);
  const { status } = await sgltriage(['capture', '--rules', 'rules', '-o', 'case', '--force'], { cwd, input: SMALL });
  expect([status, snapshot(cwd)]).toEqual([2, before]);
});

test('a replaced file keeps its mode and the link to it, and a pipe is written to as it is', async () => {
  const cwd = scratch({ 'real.md': 'old' });
  chmodSync(`${cwd}/real.md`, 0o600);
  symlinkSync('real.md', `${cwd}/link.md`);
  expect((await sgltriage(['report', '-o', 'link.md', '--force'], { cwd, input: SMALL })).status).toBe(0);
  expect([lstatSync(`${cwd}/link.md`).isSymbolicLink(), statSync(`${cwd}/real.md`).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
  expect(snapshot(cwd)['real.md']).toMatch(/^# Postmortem/);

  const script = 'mkfifo pipe; cat pipe & "$@" report -o pipe < real.log; wait; test -p pipe';
  const piped = spawnSync('bash', ['-c', script, 'bash', process.execPath, CLI], {
    cwd: scratch({ 'real.log': SMALL }),
    encoding: 'utf8',
  });
  expect(piped).toMatchObject({ status: 0, stdout: expect.stringMatching(/^# Postmortem/) });
});

test.each(['< case/old.log', 'new.log --rules case/rules-1.yaml'])('capture %s --force keeps its input', (rest) => {
  const cwd = scratch({
    'new.log': SMALL,
    'case/old.log': SMALL,
    'case/expected.yaml': '',
    'case/rules-1.yaml': RULES,
  });
  const before = snapshot(cwd);
  const script = `"$@" capture -o case --force ${rest}`;
  const { status, stderr } = spawnSync('bash', ['-c', script, 'bash', process.execPath, CLI], {
    cwd,
    encoding: 'utf8',
  });
  expect([status, stderr, snapshot(cwd)]).toEqual([2, expect.stringContaining('holds the input itself'), before]);
});
