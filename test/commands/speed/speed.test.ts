import { describe, expect, test } from 'vitest';
import { speedSchema } from '../../../src/commands/speed/schema.js';
import { recording, sgltriage } from '../../support/cli.js';
import { at, decode, iso, launch, prefill, ready, text, times } from '../../support/lines.js';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { IN_PART } from '../../support/sample.js';

const run = (lines: string[], ...args: string[]) => sgltriage(['speed', ...args], { input: text(lines) });
const json = async (lines: string[], ...args: string[]) =>
  speedSchema.parse(JSON.parse((await run(lines, '-f', 'json', ...args)).stdout));
const near = (value: number) => expect.toSatisfy((found: number) => Math.abs(found / value - 1) < 0.03);

/** A line for every 40 steps of `ms` each. */
const steady = (
  from: number,
  lines: number,
  { running = 16, ms = 25, ...rest }: Parameters<typeof decode>[1] & { ms?: number } = {},
) =>
  times(lines, (index) =>
    decode(from + ((index + 1) * 40 * ms) / 1000, { running, rate: (1000 * running) / ms, pd: false, ...rest }),
  );
const burst = (second: number, requests = 16) => times(requests, () => prefill(second, { tokens: 100, pd: false }));

describe('what callers got', () => {
  test('is counted once where several TP ranks print each line', async () => {
    const lines = steady(0, 100).flatMap((line) => [line, line.replace('TP0', 'TP1')]);
    expect(await json(lines)).toMatchObject({ tpotMs: near(25), outputTokensPerSecond: near(640), limit: 'none' });
  });

  test('includes the stalls that prefill causes', async () => {
    const lines = times(50, (index) => [
      ...steady(3 * index, 1),
      prefill(3 * index + 1, { pd: false }).replace('#running-req: 0', '#running-req: 16'),
      decode(3 * index + 3, { running: 16, rate: 320, pd: false }),
    ]);
    const { tpotMs, time } = await json(lines);
    expect([tpotMs, time?.prefill]).toEqual([near(37.5), near(0.33)]);
  });

  test('leaves idle time out of the time of a token, and splits a benchmark into its runs', async () => {
    const lines = [
      ...burst(0),
      ...steady(0, 60),
      ...burst(100),
      decode(102, { running: 64, rate: (64 * 40) / 42, pd: false }),
      ...steady(102, 60, { running: 64, ms: 50 }),
    ];
    expect((await json(lines)).parts).toMatchObject([
      { begins: 'start', peakRunning: 16, tpotMs: near(25) },
      { begins: 'pause', peakRunning: 64, tpotMs: near(50), outputTokensPerSecond: near(1280) },
    ]);
    expect(await json(lines, '--until', iso(70))).toMatchObject({ tpotMs: near(25), parts: [] });
  });

  test('does not count requests that had ended as stalled', async () => {
    const pass = (index: number) =>
      prefill(11 + index, { pd: false, usage: 0.01 }).replace('#running-req: 0', '#running-req: 16');
    const lines = [
      ...steady(0, 10, { usage: 0.9 }),
      ...times(19, pass),
      decode(30, { running: 16, rate: 32, pd: false }),
      ...steady(30, 10),
    ];
    expect((await json(lines)).tpotMs).toBeLessThan(28);
  });

  test('takes lulls in light traffic for no benchmark runs', async () => {
    const lines = times(8, (index) => [...burst(60 * index), ...steady(60 * index, 15)]);
    expect(await json(lines)).toMatchObject({ tpotMs: near(25), parts: [] });
  });

  test('has no rates and no wait without a clock', async () => {
    const lines = [...burst(0), ...steady(0, 50)].map((line) => line.replace(/^\[.*?\] /, ''));
    expect(await json(lines)).toMatchObject({ tpotMs: near(25), outputTokensPerSecond: null, queueSeconds: null });
  });

  test('counts the tokens that come out of mixed passes', async () => {
    const pass = (second: number) => prefill(second, { pd: false }).replace('#running-req: 0', '#running-req: 16');
    const lines = times(100, (index) => [...times(4, () => pass(index + 1)), ...steady(index + 1, 1)]);
    const { outputTokensPerSecond } = await json([launch(0, 'enable_mixed_chunk=True'), ready(1), ...lines]);
    expect(outputTokensPerSecond).toEqual(near(16 * 44));
  });

  test('counts the tokens of speculative decoding', async () => {
    const lines = steady(0, 100, { rate: 1920 }).map((line) => line.replace('gen thr', 'accept len: 3.00, gen thr'));
    expect(await json(lines)).toMatchObject({
      tpotMs: near(25 / 3),
      outputTokensPerSecond: near(1920),
      acceptLength: 3,
    });
  });

  test('leaves out the time between two lives of a server', async () => {
    const life = (from: number) => [launch(from), ready(from + 1), ...steady(from + 1, 100)];
    expect(await json([...life(0), ...life(5000)])).toMatchObject({
      outputTokensPerSecond: near(640),
      parts: [{ begins: 'start' }, { begins: 'restart' }],
    });
  });

  test.skipIf(IN_PART)('covers all of a log that is longer than what is kept in detail', async () => {
    const lines = [...steady(0, 3000, { running: 8, ms: 1000 }), ...steady(120_000, 6000, { running: 32, ms: 1000 })];
    expect(await json(lines)).toMatchObject({ tpotMs: near(1000), outputTokensPerSecond: near(24) });
  });
});

describe('DP ranks', () => {
  const ranks = (...running: number[]) =>
    times(100, (second) =>
      running.flatMap((each, rank) => steady(second + 1, 1, { running: each, rank: `DP${rank} TP${rank}` })),
    );

  test('are added up, and unequal ones are named', async () => {
    expect(await json(ranks(16, 16))).toMatchObject({ outputTokensPerSecond: near(1280), unequalRanks: [] });
    expect((await json(ranks(8, 32))).unequalRanks).toMatchObject([
      { what: 'load', least: { rank: 'DP0' }, most: { rank: 'DP1' } },
    ]);
  });

  test('with unequal pools are named', async () => {
    const pool = (line: string) =>
      line.replace(
        /#token: \d+, token usage: [\d.]+/,
        `#token: 5000, token usage: ${line.includes('DP0') ? '0.25' : '0.50'}`,
      );
    expect((await json(ranks(16, 16).map(pool))).unequalRanks).toMatchObject([
      { what: 'pool', least: { rank: 'DP1', tokens: 10_000 }, most: { rank: 'DP0', tokens: 20_000 } },
    ]);
  });

  test('on a node whose log is missing are counted, and it says so', async () => {
    const lines = [launch(0, 'tp_size=4, dp_size=4, nnodes=2, enable_dp_attention=True'), ready(1), ...ranks(16, 16)];
    expect(await json(lines)).toMatchObject({ outputTokensPerSecond: near(2560), missingRanks: [{ seen: 2, of: 4 }] });
    expect((await run(lines)).stdout).toContain('Only 2 of the 4 DP ranks');
  });
});

test.each([
  ['pd-busy', 'none', undefined],
  ['ramp', 'prefill', undefined],
  ['saturate', 'decode', undefined],
  ['slots', 'slots', '--max-running-requests'],
  ['pd-slots', 'slots', '--max-running-requests'],
  ['kv', 'kv-pool', '--max-total-tokens'],
])('the recording %s is limited by: %s', async (name, expected, setting) => {
  const { limit, action, evidence } = JSON.parse((await sgltriage(['speed', '-f', 'json', ...recording(name)])).stdout);
  expect([limit, action?.changes[0].setting, evidence !== null]).toEqual([expected, setting, expected !== 'none']);
});

test('the table of step times shows where the batch outgrows the CUDA graphs', async () => {
  const graph = (on: string) => (line: string) => line.replace(/cuda graph: \w+/, `cuda graph: ${on}`);
  const lines = [...steady(0, 50).map(graph('True')), ...steady(50, 50, { running: 64, ms: 100 }).map(graph('False'))];
  const screen = (await run(lines)).stdout.replace(/\s+/g, ' ');
  expect(screen).toContain('batch 16 64 ms 25.0 100 The batch outgrows the CUDA graphs between 16 and 64.');
});

test('a baseline, as a log or as a saved analysis, is compared at like batch size', async () => {
  const night = (ms: number) => [...steady(0, 60, { running: 8 }), ...steady(60, 60, { running: 32, ms })];
  const folder = mkdtempSync(path.join(tmpdir(), 'speed-'));
  try {
    const [log, saved] = [path.join(folder, 'old.log'), path.join(folder, 'old.json')];
    writeFileSync(log, text(night(50)));
    writeFileSync(saved, (await sgltriage([log, '-f', 'json'])).stdout);
    for (const baseline of [log, saved]) {
      const { status, stdout } = await run(night(100), '--baseline', baseline);
      expect(status).toBe(0);
      expect(stdout.replace(/\s+/g, ' ')).toMatch(/^SLOWER .* batch 8 32 .* same 2\.00x/);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.each([
  [steady(0, 2), 'there are 2'],
  [times(30, (second) => prefill(second)), "add the decode worker's log"],
  [[at(0, 'Nothing of note')], 'there are 0'],
])('with too few decode lines it says what it needs (%#)', async (lines, needs) => {
  const { status, stdout } = await run(lines);
  expect([status, stdout.replace(/\s+/g, ' ')]).toEqual([3, expect.stringContaining(needs)]);
});
