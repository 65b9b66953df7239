import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { analyse, plan } from '../../../src/index.js';
import { CLIENTS, fixturePath, recording, ROOT, sgltriage } from '../../support/cli.js';
import { arrivalsIn, simulate, type Cluster } from '../../support/cluster.js';
import { prefill, serving, text, times } from '../../support/lines.js';

const MELTDOWN = fixturePath('queue-meltdown');
const json = async (args: string[], call = {}) =>
  JSON.parse((await sgltriage(['plan', '-f', 'json', ...args], call)).stdout);
const screen = async (args: string[], call = {}) => {
  const { status, stdout } = await sgltriage(['plan', ...args], call);
  return { status, lines: stdout.trimEnd().split('\n').length, text: stdout.replace(/\s+/g, ' ') };
};
const isNear = (figure: number, truth: number) => Math.abs(figure - truth) <= Math.max(0.25 * truth, 6);

test.each<{ log: string; args: string[]; timedOut: number; refused: number }>(CLIENTS.underChange)(
  '$log with $args ends as it did on the real server',
  async ({ log, args, timedOut, refused }) => {
    const { status, outcome } = await json([...recording(log), ...args]);
    expect([status, isNear(outcome.timedOut, timedOut), isNear(outcome.refused, refused)]).toEqual([
      args.includes('10m') ? 'healthy' : 'overloaded',
      true,
      true,
    ]);
  },
);

describe.each<Pick<Cluster, 'tokensPerSecond' | 'patience' | 'dialect'>>([
  { tokensPerSecond: 3000, patience: 60, dialect: '2026' },
  { tokensPerSecond: 12_000, patience: 30, dialect: '2026' },
  { tokensPerSecond: 6000, patience: 40, dialect: 'late 2025' },
])('a simulated overload that lasts, at $tokensPerSecond tokens/s in the dialect of $dialect', (cluster) => {
  const sustained: Cluster = { ...cluster, trouble: 'sustained', ranks: 1, chunk: 8192, seed: 5 };
  const lines = simulate(sustained);
  const arrivals = arrivalsIn(sustained).length;
  const aborts = lines.filter((line) => line.includes('failed for request'));

  test.each([
    ['with its aborts', lines],
    ['with no line for those who left', lines.filter((line) => !aborts.includes(line))],
  ])('is rebuilt %s', async (_, log) => {
    const { outcome } = await plan({ name: 'log', stream: [text(log)] }, { timeoutSeconds: cluster.patience });
    expect(aborts.length).toBeGreaterThan(30);
    expect(Math.abs(outcome!.requests - arrivals)).toBeLessThan(0.25 * aborts.length);
  });
});

test('one screen has demand, capacity, the cures, the fit and the assumptions', async () => {
  const { status, lines, text } = await screen(recording('pd-burst-long-answers'));
  expect([status, lines <= 24]).toEqual([0, true]);
  for (const claim of [
    'The whole run of prefill',
    'CAPACITY 2,967 tokens/s',
    'as logged 83 39 0 12 75 s',
    '* 11 in flight of 4,000+ tokens 91 0 31 0',
    '3 prefill workers 122 0 0 0',
    '39 (log: at least 30) timed out',
    'Callers wait 75 s',
  ])
    expect(text).toContain(claim);
});

test.each(['burst', 'pd-burst', 'pd-burst-impatient', 'pd-burst-long-answers'])(
  'the diagnosis of %s gives the same cure',
  async (name) => {
    const [{ rows, recommended }, { incidents }] = [await plan(recording(name)), await analyse(recording(name))];
    expect(incidents[0].plan).toEqual(rows);
    expect(incidents[0].actions[0].changes[0].value).toBe(String(recommended!.maxInFlight ?? recommended!.maxQueued));
    expect(recommended!.outcome.timedOut).toBe(0);
  },
);

test('the JSON follows its schema', async () => {
  const schema = z.fromJSONSchema(JSON.parse(readFileSync(`${ROOT}/schemas/plan.json`, 'utf8')));
  const result = await json([MELTDOWN]);
  expect(schema.safeParse(result).error).toBeUndefined();
  expect(result.recommended).toMatchObject({
    maxInFlight: 9,
    longPromptTokens: null,
    maxQueued: null,
    prefillWorkers: null,
  });
});

test('--max-queued changes nothing in PD mode, and says so', async () => {
  const { outcome, rows, assumptions } = await json([MELTDOWN, '--max-queued', '2']);
  expect([outcome, assumptions[0]]).toEqual([rows[0].outcome, expect.stringContaining('no effect in PD mode')]);
});

test('a healthy log has headroom, and more load than that has a plan', async () => {
  expect((await screen(recording('pd-busy'))).text).toContain('HEADROOM At least 1.25 times this load');
  expect(await json([...recording('pd-busy'), '--load', '3x'])).toMatchObject({
    status: 'overloaded',
    outcome: { requests: 330 },
  });
});

test('--wait tightens the limit', async () => {
  const { recommended } = await json([...recording('pd-burst'), '--wait', '15s']);
  expect(recommended.outcome.worstWaitSeconds).toBeLessThanOrEqual(15);
});

test('of a long log, the overload or the busiest stretch is planned', async () => {
  const calm = (from: number) =>
    times(20, (n) =>
      serving(from + 200 * n, 100).map((line) =>
        line.replace('#new-token: 300', '#new-token: 600').replace('150.00', '300.00'),
      ),
    );
  expect((await json([], { input: text(calm(0)) })).stretch.kind).toBe('busiest');
  const long = simulate({
    trouble: 'burst',
    ranks: 1,
    tokensPerSecond: 3000,
    chunk: 8192,
    patience: 240,
    dialect: '2026',
    seed: 1,
  });
  expect((await json([], { input: text(long) })).stretch.kind).toBe('overload');
});

test.each([
  ['reference-line', 'too thin to replay'],
  ['prefill-slows-down', 'The model does not fit this log'],
])('%s gets no plan', async (name, why) => {
  const { status, text } = await screen([fixturePath(name)]);
  expect([status, text.includes(why), text.includes('in flight')]).toEqual([3, true, false]);
  expect(await sgltriage(['plan', fixturePath(name), '--emit', 'nginx'])).toMatchObject({ status: 3, stdout: '' });
});

test("the responders' flags draw all three objections", async () => {
  const flags = '--flags=--max-queued-requests 32 --enable-hierarchical-cache --hicache-size 150';
  const { status, text } = await screen([MELTDOWN, '--host-memory', '480G', flags]);
  expect([status, text.match(/OBJECTION/g)?.length]).toEqual([1, 3]);
  for (const claim of ['PD mode', '--hicache-ratio', '600 GB']) expect(text).toContain(claim);
  expect(await screen([MELTDOWN, '--flags=--watchdog-timeout 600'])).toMatchObject({
    status: 0,
    text: expect.stringContaining('No objection'),
  });
  expect((await screen([fixturePath('reference-line'), '--flags=--watchdog-timeout 600'])).status).toBe(3);
});

test.each([
  [['--long-prompt', '4000'], '--max-in-flight'],
  [['--max-in-flight', '0'], 'whole number'],
  [['--load', 'double'], '2x'],
  [['--load', '1000x'], 'at most 32x'],
  [['--upstream', '127.0.0.1:1'], '--emit'],
  [['--emit', 'nginx', '--listen', 'a;b:1'], 'host and a port'],
  [["--flags=--model-path 'a"], 'quote'],
])('%j is a wrong call', async (args, cure) => {
  expect(await sgltriage(['plan', MELTDOWN, ...args])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cure),
  });
});

test('a limit is not pressed on callers who were all served', async () => {
  const advice = async (name: string) =>
    (await sgltriage(['plan', ...recording(name)], { env: { COLUMNS: '200' } })).stdout;
  expect(await advice('benchmark')).toMatch(/DO +Nothing failed, so change nothing/);
  expect(await advice('burst')).toMatch(/DO +\* /);
});

test('a garbled count is an unreadable line, and a queue too deep to replay is named', async () => {
  const withQueue = (queue: number) =>
    text([serving(0), times(40, (step) => prefill(20 + 2 * step, { queue, pending: 900_000 }))]);
  const garbled = withQueue(100).replace('#new-seq: 1,', '#new-seq: 120260618,');
  const { notes, verdict } = JSON.parse((await sgltriage(['-f', 'json'], { input: garbled })).stdout);
  expect([verdict, notes.map(({ id }) => id)]).toEqual(['inconclusive', ['unparsed-batches']]);
  expect(await screen([], { input: withQueue(900_000) })).toMatchObject({
    status: 3,
    text: expect.stringContaining('A queue of more than 20,000 requests cannot be replayed'),
  });
});

test.each(['detokenizer-frozen', 'pd-prefill-killed'])('%s is an outage, and gets no headroom', async (name) => {
  const { status, text } = await screen(recording(name));
  expect([status, text]).toEqual([3, expect.stringContaining('but the log has an incident')]);
  expect(text).not.toContain('HEADROOM');
});

test('a limit that serves no more says what is gained', async () => {
  const { text, status } = await screen([...recording('benchmark'), '--wait', '20s']);
  expect([status, text]).toEqual([0, expect.stringContaining('first token in time, but no more are served')]);
  expect((await screen(recording('pd-burst'))).text).not.toContain('no more are served');
});

// The ranges are those under which the recorded server served most.
test.each([
  ['slots', 'maxRunning', 16, 32],
  ['pd-slots', 'maxRunning', 14, 32],
  ['kv', 'kvTokens', 15_000, 60_000],
  ['saturate', 'maxInFlight', 18, 46],
  ['ramp', 'maxInFlight', 3, 10],
])('%s is cured with %s, and the diagnosis quotes it', async (name, key, least, most) => {
  const [{ recommended }, { incidents }] = [await plan(recording(name)), await analyse(recording(name))];
  expect(recommended[key]).toBeGreaterThanOrEqual(least);
  expect(recommended[key]).toBeLessThanOrEqual(most);
  expect([recommended.outcome.timedOut, incidents[0].actions[0].text]).toEqual([0, recommended.advice]);
});

test('a second decode worker doubles the slots, and retries count as attempts', async () => {
  const [logs, timeoutSeconds] = [recording('pd-slots'), 40];
  const { outcome, rows } = await plan(logs, { timeoutSeconds, decodeWorkers: 4 });
  expect([rows[0].outcome.timedOut > 20, outcome.timedOut]).toEqual([true, 0]);
  const retried = await plan(logs, { timeoutSeconds, retries: 2 });
  expect(retried.outcome.requests).toBeGreaterThan(outcome.requests + rows[0].outcome.timedOut);
});

test('a burst has one size, near the 40 prompts of 9,000 to 14,000 tokens that were sent', async () => {
  const logs = recording('pd-burst');
  expect((await screen(logs)).text).toContain('38 of them beyond the normal traffic, of about 12,000 tokens');
  expect((await analyse(logs)).incidents[0].chain[0].summary).toBe(
    'a burst of about 38 prompts, averaging 12,000 tokens',
  );
});

test('a multiple of the load is not called the logged one', async () => {
  expect((await json([...recording('pd-burst'), '--load', '2x'])).rows[0].label).toBe('unchanged, at 2x the load');
});
