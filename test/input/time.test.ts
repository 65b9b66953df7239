import { expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { fixturePath, sgltriage, spawnSgltriage } from '../support/cli.js';
import {
  access,
  at,
  crash,
  diagnose,
  diagnoseFiles,
  iso,
  outline,
  prefill,
  routerReply,
  serving,
  START,
  times,
  transferFailure,
} from '../support/lines.js';
import { IN_PART } from '../support/sample.js';

const HOUR = 3600;
const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';

test.skipIf(IN_PART)('the output is the same whatever the zone and locale of the machine', () => {
  const run = (env: object) =>
    ['text', 'json'].map(
      (format) => spawnSgltriage([fixturePath('meltdown-then-bad-fix'), '-v', '-f', format], { env }).stdout,
    );
  expect(run({ TZ: 'Pacific/Chatham', LC_ALL: 'de_DE.UTF-8' })).toEqual(run({ TZ: 'UTC', LC_ALL: 'C' }));
});

test('a journal without years crosses New Year', async () => {
  const { clock, incidents } = await diagnose([
    'Dec 31 23:59:50 h systemd[1]: Started sglang.service - SGLang.',
    `Dec 31 23:59:58 h python3[5]: ${prefill(0).replace('2026-06-18 20:00:00', '2026-12-31 23:59:58')}`,
    'Jan 01 00:00:03 h kernel: Out of memory: Killed process 5 (sglang::schedul)',
  ]);
  expect([clock.start, clock.end, incidents[0].start]).toEqual([
    '2026-12-31T23:59:50.000Z',
    '2027-01-01T00:00:03.000Z',
    '2027-01-01T00:00:03.000Z',
  ]);
});

test("a kernel log takes its year from the server's log, and says so when there is none", async () => {
  const kernel = 'Jun 18 20:00:20 h kernel: Out of memory: Killed process 5 (sglang::schedul)';
  expect((await diagnoseFiles({ kernel, server: serving(0) })).incidents[0].start).toBe(iso(20));
  expect((await diagnose(kernel)).clock).toMatchObject({
    yearKnown: false,
    assumptions: expect.arrayContaining([expect.stringContaining('No line gives the year')]),
  });
});

test('an unstamped line takes the time of its neighbours', async () => {
  expect((await diagnose([prefill(7), OOM])).incidents[0].start).toBe(iso(7));
  expect((await diagnose([OOM, at(9, 'bye')])).incidents[0].start).toBe(iso(9));
  expect((await diagnose(OOM)).incidents[0].start).toBeNull();
});

test("the router's UTC is aligned with the servers' local time", async () => {
  const files = {
    server: [times(10, (n) => access(8 * HOUR + 7 * n)), crash(8 * HOUR + 70, OOM)],
    router: [times(10, (n) => routerReply(7 * n)), times(5, (n) => routerReply(75 + n, 503))],
  };
  const inferred = await diagnoseFiles(files);
  expect([outline(inferred).incidents, inferred.incidents[0].start, inferred.clock.assumptions]).toEqual([
    ['gpu-oom'],
    iso(70),
    [expect.stringContaining('UTC+08:00')],
  ]);
  expect((await diagnoseFiles(files, { tz: 'Asia/Shanghai' })).incidents).toEqual(inferred.incidents);
});

test('no cause is drawn between sources whose order is unknown', async () => {
  const analysis = await diagnoseFiles({
    prefill: OOM,
    decode: transferFailure(0, 1, 'Lost connection with prefill instance (bootstrap_addr: p:1)'),
  });
  expect(outline(analysis).incidents.sort()).toEqual(['gpu-oom', 'pd-peer-lost']);
  expect(analysis.clock.assumptions).toContainEqual(expect.stringContaining('order between sources is unknown'));
});

test("dmesg's uptime is tied to the server's clock by the pid", async () => {
  const { incidents } = await diagnoseFiles({
    dmesg: '[91234.000001] Out of memory: Killed process 77 (sglang::schedul)',
    server: [serving(0), at(20, 'Subprocess scheduler_0 (pid=77) crashed with exit code -9.')],
  });
  expect(incidents.map(({ rootCause: { id, confidence }, start }) => [id, confidence, start])).toEqual([
    ['host-oom', 'firm', iso(20)],
  ]);
});

test.each<[object, number]>([
  [{ since: '2026-06-18 20:30' }, 30],
  [{ since: '2026-06-18T20:30:00', until: '2026-06-18 20:39:30' }, 10],
  [{ until: '20:09' }, 10],
  [{ since: '2026-06-19' }, 0],
  [{ since: `@${START / 1000 + 3000}` }, 10],
  [{ since: '2026-06-18 18:50:00 UTC', tz: '+02:00' }, 10],
  [{ since: '-1h 15min', tz: 'UTC' }, 15],
  [{ since: '65 minutes ago', until: 'now', tz: 'UTC' }, 5],
  [{ since: 'today', tz: 'UTC' }, 60],
  [{ until: 'yesterday', tz: 'UTC' }, 0],
])('the window %j keeps %i lines', async (options, count) => {
  const { totals } = await diagnose(
    times(60, (n) => prefill(60 * n)),
    { now: START + 2 * HOUR * 1000, ...options },
  );
  expect(totals.prefillBatches).toBe(count);
});

test('--since leaves an earlier incident out, but keeps the flags from before it', async () => {
  const { incidents, clock } = await analyse(fixturePath('meltdown-then-bad-fix'), { since: '2026-06-18 20:12' });
  expect(incidents.map(({ chain }) => chain[0].summary)).toEqual([expect.stringContaining('--hicache-size 150')]);
  expect(clock.start! >= iso(720)).toBe(true);
});

test.each([
  [['--since', 'lunchtime'], 'Cannot read --since "lunchtime"'],
  [['--until', '2026-02-30'], 'Cannot read --until'],
  [['--since', '2026-06-19', '--until', '2026-06-18'], '--since is after --until'],
  [['--tz', 'Mars/Olympus'], 'Unknown time zone "Mars/Olympus"'],
])('%j is refused', async (args, message) => {
  expect(await sgltriage(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a fraction of a day is not rounded', async () => {
  const now = START + 36 * 3_600_000 + 10_000;
  const { totals } = await diagnose([prefill(0), prefill(20)], { since: '-1.5d', tz: 'UTC', now });
  expect(totals.prefillBatches).toBe(1);
});
