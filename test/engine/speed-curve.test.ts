import { describe, expect, test } from 'vitest';
import { compareRunSpeeds } from '../../src/speed/compare.js';
import { scratch, sgltriage } from '../support/cli.js';
import { at, diagnose, iso, launch, prefill, ready, text, times } from '../support/lines.js';

/** Decode lines, one every `every` seconds, whose steps take `ms`. */
const steps = (
  from: number,
  count: number,
  size: number,
  ms: number,
  { every = 5, accept = 0, context = 500, rank = 'TP0' } = {},
) =>
  times(count, (index) =>
    at(
      from + index * every,
      `Decode batch, #running-req: ${size}, #token: ${size * context}, token usage: 0.10, ${accept ? `accept len: ${accept}, ` : ''}cuda graph: ${size > 100 ? 'False' : 'True'}, gen throughput (token/s): ${((1000 * size * (accept || 1)) / ms).toFixed(2)}, #queue-req: 0`,
      rank,
    ),
  );
const start = (second: number, settings = '') => [launch(second, settings), ready(second + 1)];
type Log = Parameters<typeof diagnose>[0];
const compare = async (before: Log, after: Log) => compareRunSpeeds(await diagnose(before), await diagnose(after));
const slowdowns = async (log: Log) => (await diagnose(log)).warnings.filter(({ id }) => id === 'slower-than-before');

describe('the curve', () => {
  test('has the steps that nothing interrupted', async () => {
    const interrupted = times(30, (n) => [prefill(300 + 5 * n, { pd: false }), ...steps(301 + 5 * n, 1, 16, 90)]);
    const { workers } = await diagnose([steps(0, 21, 16, 25), steps(110, 21, 128, 50), interrupted]);
    expect(workers[0]?.speed?.decode).toMatchObject([
      { size: 16, ms: 25, lines: 20, inGraph: true },
      { size: 128, ms: 50, lines: 20, inGraph: false },
    ]);
  });

  test('is that of the window', async () => {
    const input = text([steps(0, 60, 16, 25), steps(300, 20, 16, 40)]);
    const { stdout } = await sgltriage(['--format', 'json', '--since', iso(300)], { input });
    expect(JSON.parse(stdout).workers[0].speed.decode).toMatchObject([{ ms: 40, lines: 20 }]);
  });
});

describe('two runs', () => {
  const base = [steps(0, 40, 16, 25), steps(200, 40, 64, 40)];
  const twoSpeeds = (slow: number) => [steps(0, 80 - slow, 16, 25), steps(400, slow, 16, 70)];

  test.each<[string, string, Log, Log]>([
    ['another mix of load', 'same', base, [steps(0, 200, 16, 25.5), steps(1000, 12, 64, 41)]],
    ['one size that slowed', 'slower', base, [steps(0, 40, 16, 25), steps(200, 40, 64, 60)]],
    ['quicker steps', 'faster', base, steps(0, 40, 16, 20)],
    ['no size in common', 'unknown', base, steps(0, 40, 256, 90)],
    ['far longer contexts', 'unknown', base, steps(0, 40, 16, 35, { context: 30_000 })],
    ['longer steps that yield more tokens', 'faster', base, steps(0, 40, 16, 40, { accept: 2.5 })],
    ['a median that moves within the scatter', 'same', twoSpeeds(35), twoSpeeds(45)],
    [
      'the same total on four ranks',
      'same',
      base,
      times(4, (n) => steps(0, 40, 16, 40, { rank: `DP${n} TP${n}` })).sort(),
    ],
  ])('%s: %s', async (_, verdict, before, after) => expect((await compare(before, after)).verdict).toBe(verdict));

  test("one node's ranks are not another layout", async () => {
    const ranks = times(2, (n) =>
      [steps(0, 40, 16, 25, { rank: `DP${n} TP${n}` }), steps(200, 40, 32, 40, { rank: `DP${n} TP${n}` })].flat(),
    ).sort();
    expect((await compare([start(-9, 'dp_size=4'), ranks], ranks)).verdict).toBe('same');
  });

  test('a mount path is not another model', async () => {
    const moved = (path: string) => text([start(-9, 'page_size=64'), base]).replace('/models/tiny', path);
    const before = [start(-9, 'page_size=1'), base];
    expect((await compare(before, moved('/data/tiny/'))).changes).toEqual([
      { what: '--page-size', before: 1, after: 64 },
    ]);
    expect((await compare(before, moved('/models/big'))).changes[0]).toEqual({
      what: 'model',
      before: 'tiny',
      after: 'big',
    });
  });

  test('check passes a lighter mix, and fails a slower size with a line of that size', async () => {
    const check = async (after: Log) => {
      const cwd = scratch({ before: text(base) });
      const { status, stdout } = await sgltriage(['check', '--baseline', 'before', '--format', 'json'], {
        cwd,
        input: text(after),
      });
      return { status, result: JSON.parse(stdout).results.find(({ id }: { id: string }) => id.includes('decode')) };
    };
    expect((await check(steps(0, 40, 16, 25))).status).toBe(0);
    expect(await check([steps(0, 40, 16, 25), steps(200, 40, 64, 80)])).toMatchObject({
      status: 1,
      result: {
        observed: 800,
        limit: expect.closeTo(1440, 0),
        evidence: [{ text: expect.stringContaining('#running-req: 64') }],
      },
    });
  });
});

describe('slower-than-before', () => {
  const restarted = (ms: number) => [
    start(0, 'page_size=1'),
    steps(10, 40, 16, 25),
    start(300, 'page_size=64'),
    steps(310, 40, 16, ms),
  ];

  test('names the time and what a restart changed', async () => {
    expect(await slowdowns(restarted(32))).toMatchObject([
      {
        start: iso(310),
        open: true,
        summary:
          'it slowed after a restart that changed --page-size 1 → 64: a decode step at batch size 16 takes 32 ms, against 25 ms before',
      },
    ]);
    expect((await sgltriage([], { input: text(restarted(32)) })).stdout).toMatch(/from\s+20:05:10/);
  });

  test('keeps the time of a change in a week-long log', async () => {
    const [warning] = await slowdowns([
      steps(0, 3000, 16, 25, { every: 100 }),
      steps(300_000, 3000, 16, 35, { every: 100 }),
    ]);
    expect(Math.abs(Date.parse(warning?.start ?? '') - Date.parse(iso(300_000)))).toBeLessThan(20 * 60_000);
  });

  test.each<[string, Log]>([
    ['less than a fifth', restarted(28)],
    ['another model', text(restarted(50)).replace('/models/tiny', '/models/tinier')],
    ['a passing minute', [steps(0, 60, 16, 25), steps(300, 12, 16, 40), steps(360, 60, 16, 25)]],
    ['a collapse, which has its own warning', [steps(0, 60, 16, 25), steps(300, 60, 16, 120)]],
  ])('is silent on %s', async (_, log) => expect(await slowdowns(log)).toEqual([]));
});
