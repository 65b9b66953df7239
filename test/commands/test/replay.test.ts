import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';

const MELTDOWN = fixtureText('queue-meltdown');
const oneCase = (expected: string, log = MELTDOWN) =>
  scratch({ 'case/journal.log': log, 'case/expected.yaml': expected });
const expectedIn = (cwd: string) => readFileSync(path.join(cwd, 'case/expected.yaml'), 'utf8');
const replay = async (cwd: string, ...flags: string[]) => await sgltriage(['test', '.', ...flags], { cwd });

test("the project's fixtures replay", async () => {
  const { status, stdout } = await sgltriage(['test', 'fixtures']);
  const cases = readdirSync(path.join(ROOT, 'fixtures'), { recursive: true }).filter((file) =>
    file.includes('expected.yaml'),
  );
  expect(stdout).toContain(`PASSED (${cases.length} passed)`);
  expect(status).toBe(0);
});

test.each([
  ['verdict: healthy', 'verdict'],
  ['incidents: []', 'incidents'],
  ['incidents: [{ cause: gpu-oom }]', 'incidents'],
  ['incidents: [{ cause: unbounded-queue, state: ongoing }]', 'incidents[0].state'],
  ['incidents: [{ cause: unbounded-queue, chain: [transfer-aborted, unbounded-queue] }]', 'incidents[0].chain'],
  ['incidents: [{ cause: unbounded-queue, failedRequests: 0 }]', 'incidents[0].failedRequests'],
  ['verdict: incident\nwarnings: [client-abort]', 'warnings'],
  ['verdict: incident\nabsent: [gpu-oom, unbounded-queue]', 'unbounded-queue'],
  ['verdict: incident\ntotals: { peakQueue: 23, failedTransfers: 1 }', 'totals.failedTransfers'],
])('%j differs, and is not rewritten', async (expected, key) => {
  const cwd = oneCase(expected);
  const { status, stdout } = await replay(cwd, '--format', 'json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).results[0].differences).toEqual([expect.objectContaining({ key })]);
  expect(expectedIn(cwd)).toBe(expected);
});

test('the diff is readable in each format', async () => {
  const cwd = oneCase('incidents: [{ cause: gpu-oom }]');
  for (const format of ['text', 'markdown', 'junit'])
    expect((await replay(cwd, '-f', format)).stdout).toMatch(
      /- incidents: \[gpu-oom\]\n *\+ incidents: \[unbounded-queue\]/,
    );
  expect((await sgltriage(['test', '.', '-f', 'github'], { cwd, env: { GITHUB_STEP_SUMMARY: '' } })).stdout).toMatch(
    /^::error file=case\/expected.yaml,title=FAIL case::.*%0A- incidents/,
  );
});

test('a chain may leave steps out, and --update leaves a passing case alone', async () => {
  const expected = 'incidents: [{ cause: unbounded-queue, chain: [load-rise, transfer-aborted] }]';
  const cwd = oneCase(expected);
  expect((await replay(cwd, '--update')).status).toBe(0);
  expect(expectedIn(cwd)).toBe(expected);
});

test('--update rewrites the diagnosis and keeps the rest', async () => {
  const cwd = oneCase('# The June overload.\nverdict: healthy # or so\nabsent: [gpu-oom] # the first guess\n');
  expect(await replay(cwd, '--update')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('+ verdict: incident'),
  });
  expect(expectedIn(cwd)).toContain(
    '# The June overload.\nverdict: incident # or so\nabsent: [gpu-oom] # the first guess\n',
  );
  expect((await replay(cwd)).status).toBe(0);
});

test('--update cannot make a forbidden cause pass', async () => {
  expect((await replay(oneCase('verdict: incident\nabsent: [unbounded-queue]'), '--update')).status).toBe(1);
});

test('logs without an expectation are not a pass, until --update writes one', async () => {
  const cwd = scratch({ 'case/journal.log.gz': gzipSync(MELTDOWN) });
  expect((await replay(cwd)).status).toBe(3);
  expect(existsSync(path.join(cwd, 'case/expected.yaml'))).toBe(false);
  expect((await replay(cwd, '--update')).status).toBe(0);
  expect(expectedIn(cwd)).toMatch(/^version: 1\nverdict: incident\nincidents:\n {2}- cause: unbounded-queue/);
});

test.each([
  ['no log', {}],
  ['an empty log', { 'case/a.log': '' }],
  ['a foreign log', { 'case/a.log': 'version 1 of a large-file pointer\n' }],
])('%s does not meet "no incidents", even with --update', async (_, logs) => {
  const cwd = scratch({ 'case/expected.yaml': 'incidents: []', ...logs });
  expect((await replay(cwd, '--update')).status).toBe(3);
  expect(expectedIn(cwd)).toBe('incidents: []');
});

test('a case can expect to be inconclusive', async () => {
  expect((await replay(oneCase('verdict: inconclusive', 'hello\n'))).status).toBe(0);
});

test.each<[Record<string, string>, RegExp]>([
  [{ 'notes.md': '' }, /No cases under \./],
  [{ 'expected.yaml': 'version: 1' }, /expects nothing/],
  [{ 'expected.yaml': 'version: 2\nverdict: healthy' }, /reads version 1/],
  [
    { 'expected.yaml': 'verdict: healthy\nwarning: []' },
    /expected.yaml:2: warning: unknown key. Did you mean "warnings"/,
  ],
  [{ 'expected.yaml': 'verdict: healthy\nabsent: [gpu-om]' }, /expected.yaml:2: absent\[0\]: .* "gpu-oom"/],
])('a wrong call is exit 2: %j', async (files, message) => {
  expect(await replay(scratch(files))).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});
