import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { GateReport } from '../../../src/gate/report.js';
import { fixturePath, fixtureText, scratch, sgltriage } from '../../support/cli.js';
import { access, at, crash, decode, launch, prefill, ready, serving, text, times } from '../../support/lines.js';

const MELTDOWN = fixturePath('queue-meltdown');
const DRAINS = fixturePath('burst-that-drains');
const HEALTHY = text([launch(0), ready(5), serving(10, 60)]);
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

async function check(args: string[], options: Parameters<typeof sgltriage>[1] = {}) {
  const { status, stdout } = await sgltriage(['check', ...args, '--format', 'json'], options);
  const report: GateReport = JSON.parse(stdout);
  const unmet = report.results.filter((result) => result.status !== 'passed');
  return { ...report, outline: [status, ...unmet.map((result) => `${result.status} ${result.id}`)] };
}

/** A prefill server that works through a steady queue. */
const busy = ({ rate = 4096, pending = 8192, settings = 'tp_size=4' } = {}) =>
  text([
    launch(0, settings),
    ready(1),
    times(20, (index) => [
      prefill(10 + (index * 8192) / rate, { queue: 1, pending, rate }),
      access(10 + (index * 8192) / rate),
    ]),
  ]);

describe('causes', () => {
  test.each([
    [MELTDOWN, [], [1, 'failed unbounded-queue']],
    [DRAINS, [], [0]],
    [DRAINS, ['--fail-on', 'warning'], [1, 'failed unbounded-queue']],
    [DRAINS, ['--fail-on', 'gpu-oom', '--fail-on', 'host-oom,unbounded-queue'], [1, 'failed unbounded-queue']],
    [MELTDOWN, ['--fail-on', 'warning'], [1, 'failed unbounded-queue']],
    [fixturePath('hicache-crash-loop'), ['--fail-on', 'process-died'], [1, 'failed process-died']],
  ])('%s %j', async (log, flags, outline) => expect((await check([log, ...flags])).outline).toEqual(outline));

  test('--fail-on replaces the default, and says what it let through', async () => {
    const { outline, notes } = await check([MELTDOWN, '--fail-on', 'gpu-oom']);
    expect(outline).toEqual([0]);
    expect(notes).toContain('Not gated by --fail-on: the incident unbounded-queue on sglang-dsv4-prefill.');
  });
});

describe('budgets', () => {
  test.each([
    ['max-backlog', '30s', '3m', /#pending-token: 3\d{5}/],
    ['max-queue', '22', '23', /#queue-req: 23/],
    ['max-failed-requests', '21', '22', /Aborted by AbortReq/],
    ['max-restarts', '2', '3', /Started sglang-dsv4-prefill/],
    ['max-kv-usage', '20%', '0.23', /usage: 0.23/],
    ['min-prefill-throughput', '5000', '2000', /Prefill batch/],
    ['min-decode-throughput', '500', '1', /Decode batch/],
    ['min-requests', '1000', '100', /POST/],
  ])('--%s fails at %s with its line, and passes at %s', async (flag, tight, loose, line) => {
    // With a server down, a count of failures is only a lower bound.
    const fixture = flag === 'max-failed-requests' ? 'queue-meltdown' : 'meltdown-then-bad-fix';
    const args = [fixturePath(fixture), '--fail-on', 'none', `--${flag}`];
    const { outline, results } = await check([...args, tight]);
    expect(outline).toEqual([1, `failed ${flag}`]);
    const [{ observed, limit, evidence }] = results;
    expect(Math.sign(observed! - limit!)).toBe(flag.startsWith('max') ? 1 : -1);
    expect(evidence[0].text).toMatch(line);
    expect(fixtureText(fixture).split('\n')[evidence[0].line - 1]).toContain(evidence[0].text);
    expect((await check([...args, loose])).outline).toEqual([0]);
  });

  test('the text gives the value, the limit and the line', async () => {
    const { stdout } = await sgltriage(['check', MELTDOWN, '--max-queue', '10']);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(
      /FAIL max-queue: peak queue 23 on sglang-dsv4-prefill, over the limit of 10 \S+journal.log:\d+: .*#queue-req: 23/,
    );
  });
});

describe('too little evidence', () => {
  const decodeOnly = text(times(10, (second) => decode(second)));
  test.each<[string, string | Buffer, string[], string]>([
    ['empty input', '', [], 'evidence'],
    ['a foreign log', 'GET /index.html\n', [], 'evidence'],
    ['a server that got no load', text([launch(0), ready(5)]), [], 'evidence'],
    ['a missing role', decodeOnly, ['--require-role', 'decode,prefill'], 'require-role'],
    ['no prefill line', decodeOnly, ['--max-backlog', '1h'], 'max-backlog'],
    ['no access line', decodeOnly, ['--max-failed-requests', '0'], 'max-failed-requests'],
    ['a server that was never busy', HEALTHY, ['--min-prefill-throughput', '1'], 'min-prefill-throughput'],
    [
      'a queue of unknown speed',
      text([prefill(0), prefill(900, { queue: 50, pending: 9e5, rate: 9 })]),
      ['--max-backlog', '1s'],
      'max-backlog',
    ],
    ['a new batch format', HEALTHY + text(at(80, 'Prefill batch, seqs=1 waiting=90', 'TP0')), [], 'batch-format'],
    ['a cut archive', gzipSync(HEALTHY).subarray(0, -8), [], 'damaged-archive'],
    ['a warm-up as long as the log', HEALTHY, ['--warmup', '1h'], 'warmup'],
    ['a warm-up without a clock', HEALTHY.replace(/^\[.*?\] /gm, ''), ['--warmup', '1s'], 'warmup'],
  ])('%s', async (_, input, flags, id) =>
    expect((await check(flags, { input })).outline).toEqual([3, `inconclusive ${id}`]),
  );

  test('a failure outranks it', async () => {
    expect((await check([MELTDOWN, '--require-role', 'unified'])).outline).toEqual([
      1,
      'failed unbounded-queue',
      'inconclusive require-role',
    ]);
  });
});

describe('warm-up', () => {
  test('counts from the first work, however long the start took', async () => {
    const input = text([launch(0), ready(600), decode(600, { queue: 40, pd: false }), serving(602, 60)]);
    expect((await check(['--max-queue', '5'], { input })).outline).toEqual([1, 'failed max-queue']);
    expect((await check(['--max-queue', '5', '--warmup', '10s'], { input })).outline).toEqual([0]);
  });

  test('excuses an overload only when it was over in time', async () => {
    const flags = [MELTDOWN, '--max-failed-requests', '0', '--warmup'];
    expect((await check([...flags, '7m'])).outline).toEqual([
      1,
      'failed unbounded-queue',
      'failed max-failed-requests',
    ]);
    const { outline, notes } = await check([...flags, '9m']);
    expect(outline).toEqual([0]);
    expect(notes.join()).toMatch(/warm-up.*the incident unbounded-queue/);
  });

  test.each([
    ['a crash', [ready(1), serving(2, 6)]],
    ['a failed start', []],
  ])('does not hide %s', async (_, before) => {
    const input = text([launch(0), before, crash(9, OOM), launch(15), ready(20), serving(21, 200)]);
    expect((await check(['--warmup', '2m', '--max-restarts', '0'], { input })).outline).toEqual([
      1,
      'failed gpu-oom',
      'failed max-restarts',
    ]);
  });
});

describe('baseline', () => {
  const saved = async (input: string) => JSON.parse((await sgltriage(['--format', 'json'], { input })).stdout);
  const against = async (baseline: string | Buffer, input: string, flags: string[] = []) =>
    await check(['--baseline', 'before', ...flags], { input, cwd: scratch({ before: baseline }) });

  test.each<[string, () => string | Buffer]>([
    ['a log', busy],
    [
      'a JSON log',
      () =>
        text(
          busy()
            .trimEnd()
            .split('\n')
            .map((log) => JSON.stringify({ schemaVersion: 7, log })),
        ),
    ],
    ['a saved analysis', async () => JSON.stringify(await saved(busy()), null, 2)],
    [
      'a compressed analysis with more keys',
      async () => gzipSync(JSON.stringify({ later: true, ...(await saved(busy())), clock: undefined })),
    ],
  ])('%s shows a slower run', async (_, baseline) => {
    expect((await against(await baseline(), busy())).outline).toEqual([0]);
    expect((await against(await baseline(), busy({ rate: 3200 }))).outline).toEqual([
      1,
      'failed baseline-prefill-throughput',
    ]);
  });

  test('the tolerance applies, and a small backlog may double', async () => {
    expect((await against(busy(), busy({ rate: 3200 }), ['--tolerance', '25%'])).outline).toEqual([0]);
    expect((await against(busy({ pending: 2000 }), busy({ pending: 4000 }))).outline).toEqual([0]);
  });

  test('a longer backlog fails only when the load does not explain it', async () => {
    expect((await against(busy(), busy({ pending: 30_000 }))).outline).toEqual([0]);
    const slots = (limit: string) => `tp_size=4, max_running_requests=${limit}`;
    const cut = busy({ pending: 30_000, settings: slots('8') });
    expect((await against(busy({ settings: slots('None') }), cut)).outline).toEqual([1, 'failed baseline-backlog']);
  });

  test('a baseline without curves gates on what it holds', async () => {
    const old = JSON.stringify(await saved(busy()), (key, value) => (/^(speed|setup)/.test(key) ? undefined : value));
    expect((await against(old, busy())).outline).toEqual([0]);
    expect((await against(old, busy({ pending: 30_000 }))).outline).toEqual([1, 'failed baseline-backlog']);
    expect((await against(old, busy({ rate: 3200 }))).outline).toEqual([1, 'failed baseline-prefill-throughput']);
  });

  test('a new warning fails, and the changed flag is shown', async () => {
    const settings = (limit: string) => `disaggregation_mode='prefill', max_queued_requests=${limit}`;
    const { outline, comparison } = await against(
      busy({ settings: settings('None') }),
      busy({ settings: settings('32') }),
    );
    expect(outline).toEqual([1, 'failed inert-queue-limit']);
    expect(comparison?.flags).toEqual([{ worker: 'server', flag: '--max-queued-requests', before: null, after: 32 }]);
    expect(comparison?.rows).toContainEqual({
      label: 'warnings',
      before: 'none',
      after: 'inert-queue-limit',
      change: '',
    });
  });

  test('an incident is new after a warning, and old ones fail unless --fail-on none', async () => {
    const loose = ['--tolerance', '50%', '--fail-on', 'none'];
    expect((await check([MELTDOWN, '--baseline', DRAINS, ...loose])).outline).toEqual([1, 'failed unbounded-queue']);
    expect((await check([DRAINS, '--baseline', MELTDOWN, ...loose])).outline).toEqual([0]);
    expect((await check([MELTDOWN, '--baseline', MELTDOWN, ...loose])).outline).toEqual([0]);
    expect((await check([MELTDOWN, '--baseline', MELTDOWN])).outline).toEqual([1, 'failed unbounded-queue']);
  });

  test('another parallel size is pointed out', async () => {
    expect((await against(busy(), busy({ settings: 'tp_size=8' }))).notes[0]).toMatch(
      /parallel size \(--tp-size 4 → 8\)/,
    );
  });

  test('a baseline or a run with nothing to compare is not a pass', async () => {
    expect((await against('', busy())).outline).toEqual([3, 'inconclusive baseline']);
    expect((await against(busy(), text(times(10, (second) => decode(second))))).status).toBe('inconclusive');
  });

  test('the baseline can be a pipe', async () => {
    const cwd = scratch({ 'after.log': busy({ rate: 3200 }) });
    expect((await check(['after.log', '--baseline', '-'], { cwd, input: busy() })).outline).toEqual([
      1,
      'failed baseline-prefill-throughput',
    ]);
  });
});

describe('config file', () => {
  const withConfig = async (config: string, args: string[]) =>
    await check([...args, '--config', path.join(scratch({ 'gate.yaml': config }), 'gate.yaml')]);

  test('a flag overrides its key', async () => {
    expect((await withConfig('maxBacklog: 30s', [DRAINS])).outline).toEqual([1, 'failed max-backlog']);
    expect((await withConfig('maxBacklog: 30s', [DRAINS, '--max-backlog', '5m'])).outline).toEqual([0]);
  });

  test('paths are relative to it, and its rules give ids', async () => {
    const cwd = scratch({
      'ci/gate.yaml': 'baseline: before.log\nrules: [own.yaml]\nfailOn: [disk-slow]',
      'ci/before.log': busy(),
      'ci/own.yaml': 'rules:\n  - { id: disk-slow, pattern: disk is slow, advice: Replace it. }',
    });
    const input = busy({ rate: 3200 }) + text(at(60, 'the disk is slow', 'TP0'));
    expect((await check(['-c', 'ci/gate.yaml'], { cwd, input })).outline).toEqual([
      1,
      'failed disk-slow',
      'failed baseline-prefill-throughput',
    ]);
  });

  test('a waiver covers its id on its worker, and an unused one is reported', async () => {
    const waivers = (worker: string) =>
      `waivers:\n  - { id: unbounded-queue, worker: ${worker}, reason: overload drill }`;
    const used = await withConfig(waivers('sglang-dsv4-prefill'), [MELTDOWN]);
    expect(used.outline).toEqual([0, 'waived unbounded-queue']);
    expect(used.results[0].message).toContain('Waived: overload drill');
    expect(used.notes.join()).not.toContain('Unused');
    const unused = await withConfig(waivers('other'), [MELTDOWN]);
    expect(unused.outline).toEqual([1, 'failed unbounded-queue']);
    expect(unused.notes).toContain('Unused waiver: unbounded-queue on other did not fail this run.');
  });
});

test.each<[string[], string, RegExp]>([
  [['--fail-on', 'gpu-om'], '', /--fail-on: unknown cause "gpu-om". Did you mean "gpu-oom"/],
  [['--fail-on', ''], '', /unknown cause ""/],
  [['--fail-on', 'none'], '', /nothing could fail/],
  [['--fail-on', 'none,warning'], '', /cannot be combined/],
  [['--max-backlog', 'soon'], '', /--max-backlog "soon": expected a time/],
  [['--max-queue', ''], '', /whole number/],
  [['--max-kv-usage', '90'], '', /share up to 100%/],
  [['--require-role', 'prefil'], '', /expected prefill, decode/],
  [['--tolerance', '5%'], '', /without a baseline/],
  [['-', 'gone.log'], '', /Cannot read gone.log: no such file/],
  [['--baseline', 'gone.json'], '', /Cannot read the baseline gone.json/],
  [['--baseline', ''], '', /empty name/],
  [['--baseline', '-'], '', /both the run and its baseline/],
  [['--baseline', 'file'], '{"schemaVersion": 2}', /schemaVersion 2, and this sgltriage reads 1/],
  [['--baseline', 'file'], '{\n"schemaVersion": 1,\n"verd', /is cut/],
  [['--baseline', 'file'], '{"schemaVersion": 1}', /"verdict" is missing/],
  [['--config', 'gone.yaml'], '', /Cannot read gone.yaml/],
  [['--config', 'file'], 'version: 1\nmax-backlog: 3s', /file:2: max-backlog: unknown key. Did you mean "maxBacklog"/],
  [['--config', 'file'], 'version: 2', /reads version 1/],
  [['--config', 'file'], 'failOn:\n  - gpu-om', /file:2: failOn\[0\]: .* "gpu-oom"/],
  [['--config', 'file'], 'waivers:\n  - id: gpu-oom', /waivers\[0\].reason: this key is required/],
  [['--config', 'file'], 'waivers:\n  - { id: gpu-om, reason: x }', /waivers\[0\].id: .* "gpu-oom"/],
  [['-o', 'file/report.txt'], '', /Cannot write file\/report.txt/],
])('a wrong call is exit 2: %j %j', async (args, file, message) => {
  const { status, stdout, stderr } = await sgltriage(['check', ...args], { input: HEALTHY, cwd: scratch({ file }) });
  expect(stderr).toMatch(message);
  expect([status, stdout]).toEqual([2, '']);
});

test('-o writes the format to a file and prints the text', async () => {
  const file = path.join(scratch(), 'reports/gate.xml');
  const { status, stdout } = await sgltriage(['check', MELTDOWN, '--format', 'junit', '-o', file]);
  expect([status, stdout]).toEqual([1, expect.stringContaining('RESULT      FAILED')]);
  expect(readFileSync(file, 'utf8')).toContain('<testsuites tests="1" failures="1" errors="0">');
});

test('a lower bound of failures is shown as one, and is not compared', async () => {
  const args = ['fixtures/recorded/pd-burst', '--baseline', 'fixtures/recorded/burst', '--max-failed-requests', '0'];
  const shown = (await sgltriage(['check', ...args])).stdout.replace(/\s+/g, ' ');
  expect(shown).toContain('at least 32 requests failed');
  expect(shown).toContain('failed requests 32 or more, over the limit of 0');
  expect(shown).toContain('failed requests 33 or more 32 or more restarts');
});
