import { expect, test } from 'vitest';
import { analysisSchema } from '../../../src/index.js';
import { DUMMY_KEY, fixturePath, fixtureText, sgltriage } from '../../support/cli.js';
import { crash, text } from '../../support/lines.js';
import { JOURNALS } from '../../support/records.js';

const oneLine = (output: string) => output.replace(/ +line \d+$/gm, '').replace(/\s+/g, ' ');

test('the meltdown fits one screen and tells the whole story', async () => {
  const { status, stdout } = await sgltriage([], { input: fixtureText('queue-meltdown') });
  expect([status, stdout.trimEnd().split('\n').length <= 24]).toEqual([1, true]);
  for (const claim of [
    'Unbounded prefill queue on sglang-dsv4-prefill unbounded-queue',
    'Recovered by itself at 20:09:11 UTC, after 1m 27s',
    '22 requests failed (100 error lines from 4 ranks)',
    'cause 30 queued (22 + 8 for a handshake), about',
    'effect callers time out after about 60 s inferred',
    'RESTART No: it is over',
    'symptom KVTransferError: Aborted by AbortReq',
    'Cap requests at 9 in flight, in a proxy before the router',
    'the same process served throughout',
    'batches never paused',
    'usage peaked at 0.23',
    'prefill held 3,291 tokens/s',
    'no kernel lines',
  ]) {
    expect(oneLine(stdout)).toContain(claim);
  }
});

test('the crash loop shows its error once, the restarts, the changed flags and the cure', async () => {
  const { stdout } = await sgltriage([fixturePath('hicache-crash-loop')]);
  const output = oneLine(stdout);
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(24);
  expect(output.match(/does not support --hicache-size/g)).toHaveLength(1);
  for (const claim of [
    '--max-queued-requests 32, --enable-hierarchical-cache, --hicache-size 150',
    '3 starts fail, restart counter at 3',
    'Replace --hicache-size with --hicache-ratio',
    '--max-queued-requests 32 has no effect in PD mode',
  ]) {
    expect(output).toContain(claim);
  }
});

test.each(JOURNALS)('%s fits the width, and never shows the key', async (name) => {
  for (const [width, flags] of [
    [80, []],
    [50, ['--verbose']],
  ] as const) {
    const { stdout } = await sgltriage([fixturePath(name), ...flags], { env: { COLUMNS: String(width) } });
    expect(stdout.split('\n').filter(({ length }) => length > width)).toEqual([]);
    expect(stdout).toMatch(/^READ /m);
    expect(stdout).not.toContain(DUMMY_KEY);
  }
});

test('--verbose quotes the evidence', async () => {
  expect(oneLine((await sgltriage([fixturePath('queue-meltdown'), '-v'])).stdout)).toContain(
    'line 731: [2026-06-18 20:08:11 TP0] Prefill batch',
  );
});

test('colour is off in a pipe, can be forced, and yields to NO_COLOR', async () => {
  const coloured = async (env: object) =>
    (await sgltriage([fixturePath('queue-meltdown')], { env })).stdout.includes('\x1b[');
  expect(await Promise.all([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(coloured))).toEqual([
    false,
    true,
    false,
  ]);
});

test('control characters in a log never reach the terminal', async () => {
  const input = text(
    crash(0, 'KeyError: \x1b]0;title\x07 \x1bc \x9b2J \u202e \x08').map((line) =>
      JSON.stringify({ message: line, host: 'evil\x1b[2J' }),
    ),
  );
  const { stdout } = await sgltriage(['-v'], { input });
  expect([stdout.includes('KeyError'), stdout.match(/[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]/g)]).toEqual([true, null]);
});

test.each([
  ['planned-restart', 'healthy', 0],
  ['burst-that-drains', 'degraded', 0],
  ['host-oom-kill', 'incident', 1],
])('--format json for %s follows the schema, with verdict %s and status %i', async (name, verdict, code) => {
  const { status, stdout, stderr } = await sgltriage([fixturePath(name), '--format', 'json']);
  expect([analysisSchema.parse(JSON.parse(stdout)).verdict, status, stderr]).toEqual([verdict, code, '']);
});

test.each([[['--format', 'xml']], [['--frobnicate']], [['--host-memory', 'lots']]])(
  'the wrong call %j exits 2 with no stack',
  async (args) => {
    const { status, stdout, stderr } = await sgltriage(args);
    expect([status, stdout, stderr.includes(args[0]), /\n\s+at /.test(stderr)]).toEqual([2, '', true, false]);
  },
);

test("every command's help has examples", async () => {
  const { stdout } = await sgltriage(['--help']);
  const commands = [
    ...stdout
      .split('Commands:')[1]
      .split('\n\n')[0]
      .matchAll(/^ {2}(?!help)([a-z]+)/gm),
  ].map(([, name]) => name);
  expect(commands).toContain('explain');
  for (const help of [
    stdout,
    ...(await Promise.all(commands.map(async (name) => (await sgltriage([name, '--help'])).stdout))),
  ])
    expect(help).toMatch(/Examples:\n.*sgltriage/);
});
