import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { DUMMY_KEY, fixtureText, scratch, sgltriage } from '../../support/cli.js';
import { ENVELOPES } from '../../support/envelopes.js';
import { at, crash, launch, ready, routerReply, serving, text, times } from '../../support/lines.js';
import { recordsOf } from '../../support/records.js';
import { sample } from '../../support/sample.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const CRASH = text([launch(0), ready(1), serving(2, 600), crash(603, OOM)]);

/** Captures into `case`, and shows that the case replays. */
async function capture(
  args: string[],
  { input = '' as string | Buffer, files = {} as Record<string, string | Buffer> },
) {
  const cwd = scratch({ ...files, 'tmp/.keep': '' });
  const { status, stderr } = await sgltriage(['capture', ...args, '-o', 'case'], {
    input,
    cwd,
    env: { TMPDIR: path.join(cwd, 'tmp') },
  });
  expect([status, stderr]).toEqual([0, '']);
  expect(readdirSync(path.join(cwd, 'tmp'))).toEqual(['.keep']);
  expect((await sgltriage(['test', 'case'], { cwd })).status).toBe(0);
  const read = (name: string) => readFileSync(path.join(cwd, 'case', name), 'utf8');
  const names = readdirSync(path.join(cwd, 'case')).sort();
  const expected = parse(read('expected.yaml'));
  const causes = expected.incidents.map(({ cause }: { cause: string }) => cause);
  return {
    names,
    expected,
    causes,
    logs: names
      .filter((name) => name.endsWith('.log'))
      .map(read)
      .join(''),
  };
}

test.each([
  ['queue-meltdown', ['unbounded-queue']],
  ['prefill-slows-down', ['throughput-collapse']],
  ['host-oom-kill', ['host-oom']],
  ['meltdown-then-bad-fix', ['invalid-config', 'unbounded-queue']],
  ['planned-restart', []],
])('%s is trimmed and redacted, and keeps its diagnosis', async (name, wanted) => {
  const input = fixtureText(name);
  const { logs, causes } = await capture([], { input });
  expect(causes).toEqual(wanted);
  expect(logs.split('\n').length).toBeLessThan(0.6 * input.split('\n').length);
  for (const secret of [DUMMY_KEY, 'gpu01'])
    expect([input.includes(secret), logs.includes(secret)]).toEqual([true, false]);
  expect(logs).toContain('tp_size=4');
});

test.each(sample(Object.entries(ENVELOPES), 6))('%s can be captured', async (_, carry) => {
  const { logs, expected } = await capture([], { input: text(carry(recordsOf('queue-meltdown'))) });
  expect(expected.incidents).toMatchObject([{ cause: 'unbounded-queue', state: 'recovered', failedRequests: 22 }]);
  expect(logs).not.toMatch(new RegExp(`${DUMMY_KEY}|gpu01|10\\.0\\.0\\.`));
});

test('keys, prompts and token ids are gone, wherever they stood', async () => {
  const messages = [
    launch(0),
    ready(1),
    serving(2),
    at(22, "Receive: obj=GenerateReqInput(text='SECRET one', input_ids=[77701, 77702])"),
    at(22, "Receive: obj=GenerateReqInput(text='a prompt that the journal split"),
    "SECRET two, the rest of it with an error inside')",
    at(23, 'Error: the caller sent hunter2-key from 10.1.2.3 as /home/someone/app'),
    at(23, `Error in decoding [${times(40, () => 77703).join(', ')}]`, 'TP0'),
    at(23, "self.cur_batch.reqs=[Req(rid=1, input_ids=[77704], text='SECRET three')]", 'TP0'),
    at(23, "Validation error: {'messages': [{'content': 'SECRET four'}]}"),
    'SECRET five, which a chat template printed',
    crash(24, OOM),
  ];
  const records = messages
    .flat()
    .map((MESSAGE) => JSON.stringify({ MESSAGE, _PID: '7', _COMM: 'python3', _CMDLINE: 'serve SECRET' }));
  const { logs, causes } = await capture([], { input: text(records) });
  expect(causes).toEqual(['gpu-oom']);
  expect(logs).toContain('the caller sent *** from 198.18.0.');
  expect(logs).not.toMatch(/SECRET|7770\d|hunter2|10\.1\.2\.3|someone/);
});

test('rotated and compressed files become one, and namesakes stay apart', async () => {
  const files = {
    'logs/a/server.log.1.gz': gzipSync(text([launch(0), ready(1), serving(2, 100)])),
    'logs/a/server.log': text([serving(102), crash(123, OOM)]),
    'logs/b/server.log': text([launch(3), ready(4), serving(5, 120)]),
  };
  const { names, causes } = await capture(['logs'], { files });
  expect(names).toEqual(['expected.yaml', 'server-2.log', 'server.log']);
  expect(causes).toEqual(['gpu-oom']);
});

test('the case carries the rules and the zone that it needs', async () => {
  const files = {
    'own.yaml': 'rules:\n  - { id: disk-gone, pattern: disk is gone, harm: crash, advice: Replace it. }',
    'server.log': text([launch(0), ready(1), serving(2), at(30, 'the disk is gone', 'TP0')]),
    'router.log': text(times(10, (index) => routerReply(3 + 2 * index - 8 * 3600))),
  };
  const { expected, causes } = await capture(['server.log', 'router.log', '--rules', 'own.yaml'], { files });
  expect(causes).toEqual(['disk-gone']);
  expect(expected).toMatchObject({ rules: ['rules-1.yaml'], tz: '+08:00' });
});

test('--until leaves a later incident out, and --since keeps the arguments', async () => {
  const { logs, expected } = await capture(['--since', '20:01', '--until', '20:05'], { input: CRASH });
  expect(expected.verdict).toBe('healthy');
  expect(logs).toContain('server_args=');
  expect(logs).not.toContain('fired up');
});

test('nothing is written for junk, or when redaction changes the diagnosis', async () => {
  const cwd = scratch({
    'own.yaml': 'rules:\n  - { id: bad-peer, pattern: peer 10.9.9.9, harm: crash, advice: Drain it. }',
  });
  expect((await sgltriage(['capture', '-o', 'case'], { cwd, input: 'hello\n' })).status).toBe(3);
  const input = text([serving(0), at(30, 'lost peer 10.9.9.9', 'TP0')]);
  const { status, stderr } = await sgltriage(['capture', '-o', 'case', '--rules', 'own.yaml'], { cwd, input });
  expect([status, stderr]).toEqual([1, expect.stringContaining('- incidents: [bad-peer]\n+ incidents: []')]);
  expect((await sgltriage(['capture', '-', 'gone.log', '-o', 'case'], { cwd, input: CRASH })).status).toBe(2);
  expect(existsSync(path.join(cwd, 'case'))).toBe(false);
});

test('only --force replaces a case, and it removes nothing but that case', async () => {
  const cwd = scratch({
    'case/old.log': CRASH,
    'case/expected.yaml': 'old',
    'case/notes.md': '',
    'logs/real.log': CRASH,
  });
  const run = async (...args: string[]) => await sgltriage(['capture', ...args], { cwd, input: CRASH });
  expect(await run('-o', 'case')).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
  expect(await run('-o', 'logs', '--force')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not a case'),
  });
  expect(await run('case', '-o', 'case', '--force')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the input itself'),
  });
  expect(readFileSync(path.join(cwd, 'case/expected.yaml'), 'utf8')).toBe('old');
  expect((await run('-o', 'case', '--force')).status).toBe(0);
  expect(readdirSync(path.join(cwd, 'case')).sort()).toEqual(['expected.yaml', 'notes.md', 'server.log']);
});

test('a frame of SGLang pasted into a prompt is left out with the prompt', async () => {
  const input = text([
    launch(0),
    ready(1),
    serving(2),
    at(22, "Validation error: {'messages': [{'content': 'why does this fail?"),
    '  File "/opt/sglang/srt/managers/scheduler.py", line 12, in SECRET_name',
    crash(24, OOM),
  ]);
  const { logs } = await capture([], { input });
  expect(logs).toContain('CUDA out of memory');
  expect(logs).not.toContain('SECRET');
});
