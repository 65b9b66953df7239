import path from 'node:path';
import { Writable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readBatchRows } from '../../../src/commands/metrics/rows.js';
import { analyse } from '../../../src/index.js';
import { fixturePath, fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { at, decode, prefill, routerReply, access, iso, launch, ready, text, times } from '../../support/lines.js';
import { eventually, jsonLines, startSgltriage } from '../../support/running.js';

const MELTDOWN = fixturePath('queue-meltdown');
const rowsOf = async (args: string[], options = {}) =>
  jsonLines((await sgltriage(['metrics', '-f', 'jsonl', ...args], options)).stdout);

test('the reference line is one row under stable names', async () => {
  expect(await rowsOf([fixturePath('reference-line')])).toMatchObject([
    {
      time: '2026-06-18T20:08:02.000Z',
      rank: 'TP0',
      phase: 'prefill',
      queue: 19,
      pending_tokens: 220_815,
      throughput: 3349.51,
      backlog_seconds: 65.92,
      accept_length: null,
      line: 1,
    },
  ]);
});

test('a file and a pipe give the same row for each batch line, and CSV has the same columns', async () => {
  const rows = await rowsOf([MELTDOWN]);
  expect(rows).toHaveLength(136 + 379);
  expect(new Set(rows.map(({ worker }) => worker))).toEqual(new Set(['sglang-dsv4-prefill', 'sglang-dsv4-decode']));
  expect(await rowsOf([], { input: fixtureText('queue-meltdown') })).toEqual(
    rows.map((row) => ({ ...row, source: '-' })),
  );
  const csv = (await sgltriage(['metrics', MELTDOWN, '--format', 'csv'])).stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  expect(csv[0]).toEqual(Object.keys(rows[0]));
  expect(csv.map((cells) => cells.length)).toEqual(times(rows.length + 1, () => csv[0].length));
});

test('dialects share columns, and unknown fields are kept', async () => {
  const input = text([
    at(0, 'Prefill batch. #new-seq: 1, #new-token: 9, #unbootstrapped-req: 4, #queue-req: 2, #transferring-req: 5'),
    at(1, 'Decode batch, #running-req: 1, accept len: 2.50, #retracted-req: 6, brand new: 7, #queue-req: 0'),
  ]);
  expect(await rowsOf([], { input })).toMatchObject([
    { worker: 'prefill', handshake_queue: 4, transfer_queue: 5 },
    { accept_length: 2.5, retracted_queue: 6, other: { 'brand new': '7' } },
  ]);
});

test('in files, what only later lines show applies from the first row', async () => {
  const offset = 8 * 3600;
  const cwd = scratch({
    'both.log': text([prefill(offset), decode(offset + 1), access(offset + 2), access(offset + 60)]),
    'router.log': text([routerReply(2), routerReply(60)]),
  });
  expect(await rowsOf(['.'], { cwd })).toMatchObject([
    { worker: 'both/prefill', time: iso(0) },
    { worker: 'both/decode', time: iso(1) },
  ]);
});

test('a name cannot become a formula or a second cell', async () => {
  const cwd = scratch({ '=1+1,"x".log': text(prefill(0)) });
  const [, row] = (await sgltriage(['metrics', '-f', 'csv', '=1+1,"x".log'], { cwd })).stdout.split('\n');
  expect(row).toMatch(/^[^,]+,"'=1\+1,""x""",TP0,.*,"'=1\+1,""x"".log",1,$/);
});

test('--every sums tokens, keeps peaks and averages speeds, across a rotation', async () => {
  const cwd = scratch({
    'server.log.1': text([prefill(1, { tokens: 100, queue: 7, rate: 10 }), prefill(4, { tokens: 200, rate: 20 })]),
    'server.log': text([prefill(9, { tokens: 300, rate: 60 }), prefill(31, { tokens: 5 })]),
  });
  expect(await rowsOf(['.', '--every', '10s'], { cwd })).toMatchObject([
    { time: iso(0), batches: 3, new_tokens: 600, queue: 7, throughput: 30, used_tokens: null },
    { time: iso(30), batches: 1, new_tokens: 5 },
  ]);
});

test('with no format it prints percentiles', async () => {
  const { stdout, status } = await sgltriage(['metrics'], {
    input: text(times(100, (n) => prefill(n, { queue: n + 1, pending: 1234 * (n + 1) }))),
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^prefill: 100 prefill batches\n +p50 +p90 +p99 +max\n +queue +50 +90 +99 +100\n/);
  expect(stdout).toMatch(/pending_tokens +61,700 +111,000 +122,000 +123,400\n/);
});

test('rows come out while the pipe is still open', async () => {
  const { child, output } = startSgltriage(['metrics', '-f', 'jsonl']);
  child.stdin.write(text(times(30, (second) => prefill(second))));
  await eventually(() => expect(jsonLines(output.stdout)).toHaveLength(30));
});

test('a slow export of rows shows its progress on a terminal', async () => {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  Object.assign(Writable.prototype, { isTTY: true });
  onTestFinished(() => {
    vi.restoreAllMocks();
    Reflect.deleteProperty(Writable.prototype, 'isTTY');
  });
  const input = text(times(30, (second) => prefill(second)));
  const { stdout, stderr } = await sgltriage(['metrics', '-f', 'jsonl', '-'], { input });
  expect([jsonLines(stdout).length, stderr]).toEqual([30, expect.stringContaining('MB. Ctrl-C gives the result')]);
});

test('nothing more is read while the consumer is busy', async () => {
  let [read, written, lead] = [0, 0, 0];
  function* stream() {
    for (; read < 200; read++) yield text(prefill(read));
  }
  const afterChunk = async () => {
    await new Promise(setImmediate);
    if (written > 50) lead = Math.max(lead, read - written);
  };
  await readBatchRows([{ name: '-', stream: stream() }], { afterChunk }, () => written++);
  expect({ written, lead }).toEqual({ written: 200, lead: 0 });
});

test.each([
  [[], 'hello\n', 3, 'No Prefill or Decode batch line'],
  [['missing.log'], '', 2, 'Cannot read missing.log'],
  [['--every', '0'], '', 2, 'a second or more'],
  [['--every', '10s'], 'Prefill batch. #new-seq: 1, #new-token: 9\n', 2, '--every needs times'],
])('metrics %j says what is wrong', async (args, input, status, message) => {
  expect(await sgltriage(['metrics', ...args], { input })).toEqual({
    status,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test.each(['kv', 'pd-slots', 'ramp'])('the backlog of recorded/%s peaks where the diagnosis says', async (name) => {
  const logs = path.join(ROOT, 'fixtures/recorded', name);
  const [rows, { workers }] = await Promise.all([rowsOf([logs]), analyse(logs)]);
  const { name: worker, peakBacklogSeconds } = workers.find((each) => each.peakBacklogSeconds)!;
  const peak = Math.max(...rows.filter((row) => row.worker === worker).map((row) => row.backlog_seconds));
  expect(peak).toBeCloseTo(peakBacklogSeconds!.value, 1);
});

test('time per token counts a stall and no idle time, and an interval weighs it by tokens', async () => {
  // 40 steps a line: 25 ms each, then a second of prefill in between, then after ten idle minutes.
  const step = (second: number, running: number, seconds: number) =>
    decode(second, { running, rate: (40 * running) / seconds, pd: false });
  const input = text([
    times(4, (second) => step(second, 10, 1)),
    prefill(4, { pd: false }).replace('#running-req: 0', '#running-req: 10'),
    step(5, 10, 2),
    prefill(604, { pd: false }),
    step(605, 10, 600),
  ]);
  const perToken = (await rowsOf([], { input })).map((row) => row.ms_per_token);
  expect(perToken.slice(1)).toEqual([25, 25, 25, null, 50, null, 25]);

  // 400 tokens at 25 ms, and after a restart 1,200 at 50 ms.
  const unequal = text([step(0, 10, 1), step(1, 10, 1), launch(10), ready(11), step(20, 30, 2), step(22, 30, 2)]);
  expect((await rowsOf([], { input: unequal })).map((row) => row.ms_per_token)).toEqual([null, 25, null, 50]);
  expect(await rowsOf(['--every', '1m'], { input: unequal })).toMatchObject([{ ms_per_token: 43.75 }]);
});
