// What check must not pass, for want of evidence.
import { describe, expect, test } from 'vitest';
import type { GateReport } from '../../../src/gate/report.js';
import { fixtureText, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { access, at, crash, diagnose, launch, prefill, ready, serving, text, times } from '../../support/lines.js';

const HEALTHY = text([launch(0), ready(5), serving(10, 60)]);
const NO_CONTAINER = 'Error response from daemon: No such container: decode\n';

async function check(files: Record<string, string>, args: string[]) {
  const { status, stdout } = await sgltriage(['check', ...args, '-f', 'json'], { cwd: scratch(files) });
  const unmet = (JSON.parse(stdout) as GateReport).results.filter((result) => result.status !== 'passed');
  return { outline: [status, ...unmet.map(({ status, id }) => `${status} ${id}`)], message: unmet[0]?.message };
}

describe('an input that gave nothing', () => {
  test.each([
    [NO_CONTAINER, 'holds no SGLang line. It begins "Error response from daemon: No such container: decode"'],
    ['', 'is empty'],
    ['-- No entries --\n', 'is empty'],
    ['Traceback (most recent call last):\n  File "collect.py", line 1, in f\nKeyError: 1\n', 'holds no SGLang line'],
    ['Jun 18 20:00:00 h systemd[1]: Started cron.service - Cron.\n', 'holds no SGLang line'],
  ])('%j', async (content, words) => {
    const files = { 'logs/a.log': HEALTHY, 'logs/b.log': content, named: content };
    for (const [args, name] of [
      [['logs'], 'logs/b.log'],
      [['logs/a.log', 'named'], 'named'],
    ] as const)
      expect(await check(files, [...args])).toEqual({
        outline: [3, 'inconclusive input'],
        message: expect.stringContaining(`${name} ${words}`),
      });
  });

  test.each<[string, Record<string, string>]>([
    ['the kernel alone', { 'logs/host.log': 'Jun 18 20:00:30 h kernel: eth0: link up\n' }],
    ['a quiet kernel', { 'logs/kernel.log': '-- No entries --\n' }],
    ['a log that was just rotated', { 'logs/b.log': '', 'logs/b.log.1': text(serving(100)) }],
    ['a second copy', { 'logs/a.log': HEALTHY + HEALTHY, 'logs/b.log': HEALTHY }],
    ["a server's standard output", { 'logs/b.log': 'INFO:     10.0.0.7:5 - "POST /generate HTTP/1.1" 200 OK\n' }],
    ['another file in the folder', { 'logs/results.txt': 'Successful requests: 30\n' }],
  ])('%s is no gap', async (_, files) => {
    expect((await check({ 'logs/a.log': HEALTHY, ...files }, ['logs'])).outline).toEqual([0]);
  });

  test('a file outside the window is no gap, nor is a bare error that was diagnosed', async () => {
    const files = { a: HEALTHY, b: text(serving(-600)), c: 'torch.OutOfMemoryError: CUDA out of memory.\n' };
    expect((await check(files, ['a', 'b', '--since', '2026-06-18 20:00'])).outline).toEqual([0]);
    expect((await check(files, ['a', 'c'])).outline).toEqual([1, 'failed gpu-oom']);
  });

  test.each([(line: string) => `e m="${line}"`, (line: string) => `e text="${line}"`])(
    'batch lines in an unknown wrapping, alone or after others: %#',
    async (wrap) => {
      const wrapped = text(times(3, (n) => wrap(prefill(80 + n, { queue: 90 }))));
      for (const [content, line] of [
        [wrapped, 1],
        [text(serving(0, 2)) + wrapped, 4],
      ] as const)
        expect(await check({ a: HEALTHY, b: content }, ['a', 'b', '--max-queue', '5'])).toEqual({
          outline: [3, 'inconclusive unknown-wrapping', ...(line === 1 ? ['inconclusive input'] : [])],
          message: expect.stringContaining(
            `b has 3 SGLang lines in a wrapping that was not understood, from line ${line}.`,
          ),
        });
    },
  );

  test('a batch line that a caller quotes is no unknown wrapping', async () => {
    const quoting = text(at(80, `Error in template: prompt='${prefill(1)}'`));
    expect((await check({ a: HEALTHY + quoting }, ['a'])).outline).toEqual([0]);
  });
});

describe('lines that journald suppressed', () => {
  const LOG = [
    ...HEALTHY.trimEnd()
      .split('\n')
      .map((line) => `Jun 18 ${line.slice(12, 20)} h sglang[5]: ${line}`),
    'Jun 18 20:01:10 h systemd-journald[2]: Suppressed 1200 messages from sglang.service',
  ];

  test.each([
    [
      ['--max-failed-requests', '1200'],
      [3, 'inconclusive suppressed-messages'],
    ],
    [
      ['--min-requests', '20'],
      [3, 'inconclusive suppressed-messages'],
    ],
    [
      ['--max-kv-usage', '1%'],
      [1, 'failed max-kv-usage', 'inconclusive suppressed-messages'],
    ],
  ])('%j', async (flags, outline) => expect((await check({ a: text(LOG) }, ['a', ...flags])).outline).toEqual(outline));
});

describe('a lighter load than the baseline', () => {
  const MELTDOWN = fixtureText('queue-meltdown');
  const load = (perSecond: number, tokens: number, cached = 0) =>
    text(times(120 * perSecond, (n) => [prefill(n / perSecond, { tokens, cached, pd: false }), access(n / perSecond)]));
  const against = (before: string, after: string, more = {}, flags: string[] = []) =>
    check({ before, after, ...more }, ['after', '--baseline', 'before', ...flags]);

  test('the same traffic without its burst shows no fix, against a log or a saved analysis', async () => {
    for (const before of [MELTDOWN, JSON.stringify(await diagnose(MELTDOWN))]) {
      expect(await against(before, fixtureText('planned-restart'))).toEqual({
        outline: [3, 'inconclusive baseline-load'],
        message: expect.stringMatching(/lighter load .* cannot show that a fix worked: [\d,]+ prompt tokens/),
      });
      expect((await against(before, fixtureText('burst-that-drains'))).outline).toEqual([0]);
    }
  });

  test('under half the requests is lighter, and more cache hits are not', async () => {
    const saved = JSON.stringify(await diagnose(load(3, 300)));
    expect((await against(saved, load(1, 300))).message).toContain('nothing got worse: 60 requests');
    expect((await against(saved, load(2, 300))).outline).toEqual([0]);
    expect((await against(load(2, 300), load(2, 30, 270))).outline).toEqual([0]);
  });

  test('a waiver accepts it, as when a proxy now sheds the load', async () => {
    const gate = 'waivers: [{ id: baseline-load, reason: the proxy refuses the excess }]';
    expect((await against(load(3, 300), load(1, 300), { gate }, ['-c', 'gate'])).outline).toEqual([
      0,
      'waived baseline-load',
    ]);
  });
});

describe('output for a pull request', () => {
  const cases = (exception: string) =>
    scratch(
      Object.fromEntries(
        times(45, (n) => n).flatMap((n) => [
          [
            `cases/${'@'.repeat(exception.length > 100 ? 200 : 1)}${n}/a.log`,
            text([serving(0, 2), crash(3, exception)]),
          ],
          [
            `cases/${'@'.repeat(exception.length > 100 ? 200 : 1)}${n}/expected.yaml`,
            `verdict: ${n < 40 ? 'healthy' : 'incident'}`,
          ],
        ]),
      ),
    );

  test('is capped, worst first, and counts the rest', async () => {
    const cwd = cases('RuntimeError: x');
    const output = async (format: string) =>
      (await sgltriage(['test', 'cases', '-f', format], { cwd, env: { GITHUB_STEP_SUMMARY: undefined } })).stdout;
    const markdown = await output('markdown');
    expect([markdown.match(/^\| FAIL/gm)?.length, markdown.match(/^```diff/gm)?.length]).toEqual([30, 10]);
    expect(markdown).toMatch(/40 failed, 5 passed[^]*And 15 more \(10 failed, 5 passed\)[^]*details of 20 more/);
    const errors = (await output('github')).match(/^::error.*/gm)!;
    expect([errors.length, errors.at(-1)]).toEqual([10, expect.stringContaining('And 31 more (31 failed)')]);
    expect((await output('junit')).match(/<testcase/g)).toHaveLength(45);
  });

  test('fits a comment, however much escaping adds', async () => {
    const { stdout } = await sgltriage(['test', 'cases', '-f', 'markdown'], {
      cwd: cases(`RuntimeError: ${'x '.repeat(300)}`),
    });
    expect(stdout.length).toBeLessThan(65_536);
    expect(stdout).toMatch(/^\| FAIL[^]*And \d+ more \(/m);
  });
});

test("the server's own warm-up is no load", async () => {
  const warmUp = [prefill(4, { tokens: 6, pd: false }), access(4, 200, 'POST /generate'), ready(5)];
  for (const log of [[launch(0), warmUp], warmUp])
    expect(await check({ log: text(log) }, ['log'])).toMatchObject({ outline: [3, 'inconclusive evidence'] });
});

test('requests that were rejected are failures, and no load', async () => {
  const log = HEALTHY + text(times(600, (n) => access(80 + n / 10, 401)));
  expect((await check({ log }, ['log', '--min-requests', '500', '--max-failed-requests', '0'])).outline).toEqual([
    1,
    'failed requests-rejected',
    'failed max-failed-requests',
    'failed min-requests',
  ]);
});

test('a count that is only a lower bound can fail a budget, but not pass one', async () => {
  const gate = (limit: string) =>
    check({}, [`${ROOT}/fixtures/recorded/burst`, '--fail-on', 'none', '--max-failed-requests', limit]);
  expect((await gate('10')).outline).toEqual([1, 'failed max-failed-requests']);
  expect((await gate('40')).outline).toEqual([3, 'inconclusive max-failed-requests']);
});
