// Overloads in PD mode, where one side's shortage shows on the other.
import { expect, test } from 'vitest';
import { simulate } from '../support/cluster.js';
import { at, decode, diagnose, diagnoseFiles, launch, prefill, ready, times } from '../support/lines.js';

const start = (mode: string, second = 0) => [
  launch(second, `disaggregation_mode='${mode}', max_running_requests=600`),
  ready(second + 1),
];
const left = (second: number, name = 'r') =>
  at(second, `Received output for rid='${name}${Math.round(second)}' but the state was deleted in TokenizerManager.`);
/** A small pass each second. From `from` to `to`, 90 requests wait for decode. */
const handshakes = (from: number, to: number) =>
  times(230, (n) =>
    prefill(2 + n, { tokens: 500, rate: 500 }).replace(
      '#bootstrap-req: 0',
      `#bootstrap-req: ${n < from || n > to ? 0 : 90}`,
    ),
  );

/** Its running set climbs after a minute, until the slots are full and callers leave. */
function saturating(name: string, now: number) {
  const sets = [...times(60, () => 20), ...times(14, (n) => 60 + 40 * n), ...times(12, () => 600)];
  return sets.map((running) => {
    const stepMs = 20 + 0.3 * running;
    now += (40 * stepMs) / 1000;
    const line = decode(now, { running, rate: (1000 * running) / stepMs, prealloc: running === 600 ? 90 : 0 });
    return running === 600 ? [line, left(now, name)] : line;
  });
}

test('saturated decode behind handshakes on prefill gets one cap for all decode workers', async () => {
  const { incidents } = await diagnoseFiles({
    'prefill.log': [start('prefill'), handshakes(140, Infinity)],
    'decode-a.log': [start('decode'), saturating('a', 2)],
    'decode-b.log': [start('decode', 2), saturating('b', 4)],
  });
  expect(incidents[0].rootCause.id).toBe('decode-saturated');
  expect(incidents[0].actions[0].text).toMatch(/^Cap requests in flight at about 300, in a proxy before the router/);
});

test("decode's saturation that follows a queue on prefill is of the same incident", async () => {
  const queue = times(34, (n) => [
    prefill(10 + 2 * n, { queue: n < 33 ? 40 - n : 0, pending: n < 33 ? 8192 * (40 - n) : 0 }),
  ]);
  const { incidents } = await diagnoseFiles({
    'prefill.log': [start('prefill'), queue, times(5, (n) => left(77 + n / 2, `p${n}-`))],
    'decode.log': [
      start('decode'),
      saturating('a', 2).map((lines) =>
        [lines].flat().map((line) => line.replace('#prealloc-req: 90', '#prealloc-req: 0')),
      ),
    ],
  });
  expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['unbounded-queue']);
});

test.each([
  [180, 'kv-cache-exhausted'],
  [500, 'request-slots-full'],
])('with a pool three quarters full and %i of 600 slots running, handshakes are %s', async (running, id) => {
  const steps = times(12, (n) => {
    const prealloc = n === 6 || n === 7 ? 90 : 0;
    const line = decode(20 * n + 5, { running, usage: 0.75, rate: 2 * running, prealloc });
    return n === 7 ? [line, ...times(5, (index) => left(146 + index))] : line;
  });
  const { incidents } = await diagnoseFiles({
    'prefill.log': [start('prefill'), handshakes(110, 155)],
    'decode.log': [start('decode'), steps],
  });
  expect(incidents[0].rootCause.id).toBe(id);
});

const CLUSTER = { ranks: 1, tokensPerSecond: 12_000, chunk: 8192, patience: 30, dialect: '2026', seed: 1 } as const;
const isAbort = (line: string) => line.includes('AbortReq');

/** The log up to the middle one of its aborts. */
function untilHalfHaveLeft(trouble: 'burst' | 'sustained') {
  const lines = simulate({ ...CLUSTER, trouble });
  const aborts = lines.filter(isAbort);
  return lines.slice(0, lines.indexOf(aborts[aborts.length >> 1]));
}
const impactOf = async (lines: string[]) => (await diagnose(lines)).incidents[0].impact;

test('callers who would leave only after the end of the log are not in the estimate', async () => {
  expect(await impactOf(untilHalfHaveLeft('burst'))).toMatchObject({
    failedRequests: 8,
    estimatedFailedRequests: null,
  });
});

test('no estimate is given that is far above the count of a build that names all who leave', async () => {
  const all = untilHalfHaveLeft('sustained');
  const named = all.filter(isAbort).slice(0, 5);
  const lines = all.filter((line) => !isAbort(line) || named.includes(line));
  expect((await impactOf(lines)).estimatedFailedRequests).toBeGreaterThanOrEqual(20);
  const withOrphan = lines.toSpliced(lines.indexOf(named[0]), 0, left(440));
  expect((await impactOf(withOrphan)).estimatedFailedRequests).toBeNull();
});
