import { expect, test } from 'vitest';
import {
  at,
  decode,
  diagnose,
  diagnoseFiles,
  launch,
  outline,
  prefill,
  ready,
  serving,
  times,
  traceback,
  access,
  crash,
} from '../support/lines.js';

const HEALTHY = { verdict: 'healthy', incidents: [], warnings: [] };
const peakBacklog = async (log) => (await diagnose(log)).workers[0].peakBacklogSeconds?.value;
/** A line of a build before `#pending-token`. */
const older = (second: number, sequences: number, tokens: number, queue: number, rest = '') =>
  at(
    second,
    `Prefill batch, #new-seq: ${sequences}, #new-token: ${tokens}, #cached-token: 0, token usage: 0.10, #running-req: 0, #queue-req: ${queue}${rest}`,
  );

test('cached tokens are no work', async () => {
  const log = times(40, (n) => prefill(n, { tokens: 8000, cached: 392_000, queue: 4, pending: 1_600_000, rate: 8000 }));
  expect(await peakBacklog(log)).toBeCloseTo(4, 0);
});

test("a new queue is not priced at the pace of an earlier one's cached prompts", async () => {
  const cached = times(20, (n) => older(2 * n, 12, 600, 228 - 12 * n));
  const burst = times(5, (n) => older(200 + n, 5, 15_000, 20 - 5 * n));
  const { workers } = await diagnose([cached, burst], { since: '20:03' });
  expect(workers[0].peakBacklogSeconds?.value).toBeLessThan(5);
  const series = (await diagnose([cached, burst])).workers[0].series!;
  expect(Math.max(...series.backlogSeconds.slice(-5).map(Number))).toBeLessThan(5);
});

test('an estimate gives way to the drain that the log shows', async () => {
  // The first two passes are slow, so the queue looks like minutes of work. It is gone 14 s later.
  const log = [older(0, 1, 100, 61), older(3, 1, 100, 60), times(12, (n) => older(6 + n, 5, 500, 55 - 5 * n))];
  expect(await peakBacklog(log)).toBeCloseTo(17, -1);
  expect(outline(await diagnose(log))).toEqual(HEALTHY);
});

test("v0.5.9 and v0.5.10 divide the previous batch's tokens by this pass's time", async () => {
  const sizes = times(60, (n) => [8192, 2000, 8192, 8192, 1500][n % 5]);
  let second = 0;
  const log = sizes.map((tokens, n) => {
    const rate = (sizes[n - 1] ?? tokens) / (tokens / 10_000);
    return older(
      (second += tokens / 10_000),
      1,
      tokens,
      3,
      `, #prealloc-req: 0, #inflight-req: 1, cuda graph: False, input throughput (token/s): ${rate.toFixed(2)}`,
    );
  });
  const analysis = await diagnose(log);
  expect([outline(analysis), analysis.workers[0].busyPrefillThroughput]).toEqual([HEALTHY, expect.closeTo(10_000, -2)]);
});

test.each([
  ['max_running_requests=8', 0.1, 'request-slots-full'],
  ['', 0.1, 'request-slots-full'],
  ['max_running_requests=64', 0.8, 'kv-cache-exhausted'],
  ['max_running_requests=64', 0.1, 'unbounded-queue'],
])('a queue behind few running requests, with %s', async (settings, usage, id) => {
  const log = times(40, (n) => [
    older(2 + 3 * n, 1, 200, 40 - n).replace('#running-req: 0', '#running-req: 7'),
    decode(3 + 3 * n, { running: 8, queue: 40 - n, usage, pd: false, rank: '' }),
  ]);
  const { warnings } = await diagnose([launch(0, settings), ready(1), log]);
  expect(warnings).toMatchObject([{ id }]);
});

test.each([
  [0.2, 'request-slots-full', "decode's request slots are all taken"],
  [0.95, 'kv-cache-exhausted', 'waiting for room'],
])('a bootstrap queue beside an idle prefill, with decode at %f', async (usage, id, says) => {
  const waiting = (n: number) =>
    prefill(4 * n, { tokens: 1000, rate: 250 }).replace('#bootstrap-req: 0', `#bootstrap-req: ${30 - n}`);
  const { warnings } = await diagnoseFiles({
    'prefill.log': times(31, waiting),
    'decode.log': times(30, (n) => decode(4 * n + 1, { running: 8, prealloc: 30 - n, usage })),
  });
  expect(warnings).toMatchObject([{ id, summary: expect.stringContaining(says) }]);
});

test('handshakes that hang while decode has room are no backlog', async () => {
  const stuck = times(40, (n) =>
    prefill(5 * n, { tokens: 1000, rate: 200 }).replace('#bootstrap-req: 0', '#bootstrap-req: 12'),
  );
  expect(outline(await diagnoseFiles({ 'prefill.log': stuck, 'decode.log': times(40, (n) => decode(5 * n)) }))).toEqual(
    HEALTHY,
  );
});

const queueOf = (levels: number[], seconds = (n: number) => 2 * n) =>
  levels.map((queue, n) => prefill(seconds(n), { queue, pending: 8192 * queue, pd: false }));
const held = times(15, (n) => 45 - n);

test.each([
  ['over several lines is callers leaving', queueOf([...held, 24, 16, 8, 0, 0]), ['unbounded-queue']],
  ['at once is a client that was stopped', queueOf([...held, 0, 0, 0]), []],
  [
    'across lines that are missing shows nothing',
    queueOf([...held, 24, 16, 8, 0, 0], (n) => (n < 15 ? 2 * n : 16 * n - 196)),
    [],
  ],
  ['again and again is two servers in one file', queueOf(times(40, (n) => (n % 4 < 2 ? 40 : 10))), []],
])('a queue that goes %s', async (_, log, incidents) => {
  expect(outline(await diagnose(log)).incidents).toEqual(incidents);
});

test('a line with no word for an error is listed, as it stands, when it repeats while requests fail', async () => {
  const odd = (second: number) => at(second, `lease ${second} of shard 7 was not renewed`, 'TP0');
  const { incidents } = await diagnose([serving(0), times(5, (n) => [access(21 + n, 500), odd(21 + n)])]);
  expect(incidents[0].unexplained).toMatchObject([{ template: 'lease 21 of shard 7 was not renewed', count: 5 }]);
  expect((await diagnose([serving(0), times(5, (n) => odd(21 + n))])).unexplained).toEqual([]);
});

const by = (writer: string, second: number) => (line: string) => `Jun 18 20:00:${second} gpu01 ${writer}: ${line}`;
const server = (from: number) => serving(from).map((line) => by('python3[4000]', Number(line.slice(18, 20)))(line));
const OOM = traceback(
  ['train/run.py:<module>'],
  'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB',
);
const xid = (pid: number) =>
  by('kernel', 30)(`NVRM: Xid (PCI:0000:c1:00): 31, pid=${pid}, name=python3, Ch 00000008, MMU Fault`);

test.each([
  ['a training job', OOM.map(by('train.sh[777]', 30))],
  ['a training job of the same name', OOM.map(by('python3[777]', 30))],
  ['the kernel, about another process', [xid(777)]],
])('an error of %s is left out, with a note', async (_, lines) => {
  const analysis = await diagnose([server(10), lines]);
  expect([outline(analysis), analysis.notes.map(({ id }) => id)]).toEqual([HEALTHY, ['other-programs']]);
});

test("an Xid of one of the server's children counts", async () => {
  expect(outline(await diagnose([server(10), xid(4090)])).warnings).toEqual(['cuda-fault']);
});

test.each([
  ['Jun 18 20:00:25 gpu01', 'ruledOut'],
  ['Jun 18 20:00:25 gpu02', 'unchecked'],
  ['Jun 10 03:00:00 gpu01', 'unchecked'],
])('a kernel line of %s leaves the hardware %s', async (head, list) => {
  const { incidents } = await diagnoseFiles({
    'server.log': [server(10), crash(30, 'torch.OutOfMemoryError: CUDA out of memory.').map(by('python3[4000]', 30))],
    'kernel.log': `${head} kernel: NVRM: loading NVIDIA UNIX x86_64 Kernel Module`,
  });
  expect(incidents[0][list].map(({ id }) => id)).toContain('gpu-hardware');
});
