import { expect, test } from 'vitest';
import { arrivalsIn } from '../../src/replay/arrivals.js';
import { slicesOf, total } from '../support/account.js';
import { access, at, decode, diagnose, launch, outline, prefill, ready, START, times } from '../support/lines.js';

const receive = (second: number, rid = 'a1', rank = '') =>
  at(second, `Receive: obj=GenerateReqInput(rid='${rid}', text='Finish: obj= output_len=7')`, rank);
const finish = (second: number, tokens: number, rid = 'a1') =>
  at(
    second,
    `Finish: obj=GenerateReqInput(rid='${rid}'), out={'text': "'completion_tokens': 999", 'meta_info': {'completion_tokens': ${tokens}}}`,
  );
const timeStats = (second: number, tokens: number, rid = 'a1') =>
  at(second, `ReqTimeStats(rid=${rid}, input_len=9, output_len=${tokens}, type=unified): queue_duration=1.00ms`);
const json = (second: number, event: string, rest = '') =>
  at(second, `{"timestamp": "2026-06-18T20:00:00", "event": "request.${event}", "rid": "a1"${rest}}`);
const short = (second: number, queue = 0) => prefill(second, { tokens: 500, rate: 500, queue, pending: 500 * queue });
const warmUp = [launch(0), receive(1), short(1), finish(1, 8), ready(2)];
const counts = (log) => Promise.all(['arrived', 'finished', 'finishedTokens'].map((field) => total(log, field)));
const arrivals = async (log, rate = 500) =>
  arrivalsIn(await slicesOf(log), rate, 60).map(({ at, waited, startedIn }) => ({
    second: (at - START) / 1000,
    waited: waited / 1000,
    started: startedIn !== null,
  }));

test('the request log counts callers, and not the warm-up, probes or the second line of a request', async () => {
  const probe = [receive(3, 'HEALTH_CHECK_1'), finish(3, 1, 'HEALTH_CHECK_1')];
  const text = [at(4, "Receive OpenAI: obj={'messages': []}"), receive(4), finish(5, 40)];
  const asJson = [
    json(6, 'received.openai'),
    json(6, 'received'),
    json(7, 'finished', ', "out": {"meta_info": {"completion_tokens": 60}}'),
  ];
  expect(await counts([warmUp, probe, text, asJson])).toEqual([2, 2, 100]);
});

test('an answer in both the time stats and the request log is one, and a request aborted in the queue is none', async () => {
  const older = at(6, 'Req Time Stats(rid=b2, input len=9, output len=5, type=unified): queue_duration=1.00ms');
  expect(await counts([warmUp, timeStats(4, 40), finish(4, 40), timeStats(5, 0), older])).toEqual([0, 2, 45]);
});

test('logged arrivals belong to no DP rank, and need a stamp of their own', async () => {
  expect(await total([prefill(0, { rank: 'DP0 TP0' }), receive(1)], 'arrived')).toBe(0);
  expect(await total([short(0), receive(1).slice(22)], 'arrived')).toBe(0);
});

test('logged arrivals keep their times, and a refused one is left out', async () => {
  const come = [receive(10), receive(10), receive(11), receive(12), access(12, 503)];
  const log = [warmUp, come, short(15, 2), short(16, 1), short(17)];
  expect(await arrivals(log)).toEqual([
    { second: 10, waited: 4, started: true },
    { second: 10, waited: 5, started: true },
    { second: 11, waited: 5, started: true },
  ]);
});

test('a stream that is answered and never queued was refused, and one that the queue loses has left', async () => {
  const full = (second: number, queue: number) => decode(second, { queue, pd: false });
  const log = [
    warmUp,
    receive(10),
    receive(11),
    access(11),
    times(30, (n) => full(12 + 2 * n, 1)),
    full(72, 0),
    full(74, 0),
  ];
  expect(await arrivals(log)).toEqual([{ second: 10, waited: 62, started: false }]);
});

test('a batch after a pause had not arrived before it', async () => {
  const pass = (second: number, pending: number) => prefill(second, { rate: 30_000, pending });
  const found = await arrivals([short(0), pass(25, 9000), pass(25, 0)], 30_000);
  expect(found).toHaveLength(2);
  expect(found[1].second).toBeGreaterThan(24);
});

test('a queue whose callers left does not wait through the idle time', async () => {
  const found = await arrivals([short(0, 3), short(100, 1), short(101)]);
  expect(found.filter(({ started }) => started).map(({ second }) => Math.round(second))).toEqual([-1, 99, 100]);
  expect(Math.max(...found.map(({ waited }) => waited))).toBeLessThan(2);
});

test('a queue that grows between two decode lines grew then', async () => {
  const lines = times(10, (n) => decode(2 * n + 2, { queue: n < 9 ? 1 : 2, pd: false }));
  expect((await arrivals([short(0, 1), lines])).at(-1)?.second).toBe(19);
});

test('idle time is no part of a backlog', async () => {
  const burst = (from: number, count: number) => times(count, (n) => short(from + n, 19 - n));
  const { workers } = await diagnose([burst(0, 8), prefill(100, { tokens: 500, rate: 5.38 }), burst(101, 20)]);
  expect(workers[0].peakBacklogSeconds?.value).toBeLessThan(25);
});

test('a full pass after a queue was abandoned does not lower the speed', async () => {
  const pass = (second: number, queue: number, rate = 8192) => prefill(second, { queue, pending: 8192 * queue, rate });
  const log = [times(6, (n) => pass(n, 5)), pass(65, 0, 8192 / 60)];
  expect(await total(log, 'fullSeconds')).toBeCloseTo(5);
});

test.each([
  ['share the experts', 8192, []],
  ['slow down together', 2048, ['throughput-collapse']],
])('DP ranks that %s', async (_, rate, warnings) => {
  const pass = (second: number, rank: number, speed: number) =>
    prefill(second, { queue: 1, pending: 8192, rate: speed, rank: `DP${rank} TP${rank}` });
  // Two ranks take turns, and the stamps show more of the gap than the printed speed does.
  const alone = times(6, (n) => times(2, () => pass(n + 2, n % 2, 32_768)));
  const together = times(8, (n) => times(4, (rank) => pass(7 + ((n + 1) * 8192) / rate, rank, rate)));
  expect(outline(await diagnose([alone, together])).warnings).toEqual(warnings);
});

test('callers who leave do not make a backlog of compute smaller', async () => {
  const pass = (second: number, queue: number) =>
    prefill(second, { tokens: 8000, queue, pending: 8000 * queue, rate: 8000 });
  // Of 40 that wait, 10 leave.
  const log = times(31, (n) => pass(n, n < 2 ? 39 + n : n < 20 ? 41 - n : 30 - n));
  expect((await diagnose(log)).workers[0].peakBacklogSeconds?.value).toBeCloseTo(40, 0);
});
