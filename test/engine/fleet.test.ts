import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fixturePath, ROOT, scratch, sgltriage } from '../support/cli.js';
import { FLEET, OOM, week, type Life } from '../support/fleet.js';
import { at, decode, diagnoseFiles, launch, text, times, type Lines } from '../support/lines.js';
import { IN_PART } from '../support/sample.js';

const folder = (files: Record<string, Lines>) =>
  scratch(Object.fromEntries(Object.entries(files).map(([name, lines]) => [`logs/${name}`, text(lines)])));
const named = (lives: Life[]) => Object.fromEntries(lives.map((life, n) => [`gpu${n}.log`, week(life)]));
const differences = async (...lives: Life[]) =>
  (await diagnoseFiles(named(lives))).fleet.differences.map(({ worker, summary, cause }) => [worker, summary, cause]);

describe('a week of 15 workers', () => {
  test('the worker that never came back is first, and the rest are grouped', async () => {
    const { incidents, fleet } = await diagnoseFiles(FLEET);
    expect(incidents.map(({ number }) => number)).toHaveLength(13);
    expect(incidents.toSorted((a, b) => a.start!.localeCompare(b.start!)).map(({ number }) => number)).toEqual(
      times(13, (n) => n + 1),
    );
    expect(fleet.broken).toEqual([{ worker: 'gpu11', incident: 8, since: '2026-06-22T20:00:13.000Z', down: true }]);
    expect(fleet.groups.slice(0, 3)).toMatchObject([
      { worker: 'gpu11', cause: 'cuda-fault', incidents: [8] },
      { worker: 'gpu03', cause: 'gpu-oom', incidents: { length: 4 }, last: '2026-06-23T20:00:13.000Z' },
      { worker: 'gpu05', cause: 'cuda-fault', incidents: { length: 3 } },
    ]);
    expect(fleet.groups.flatMap((group) => group.incidents)).toHaveLength(13);
  });

  test('causes are summed over workers, the most frequent first', async () => {
    expect((await diagnoseFiles(FLEET)).fleet.causes).toMatchObject([
      { id: 'cuda-fault', incidents: 5, workers: 3, first: '2026-06-19T20:00:13.000Z', downAtLeast: true, shared: [] },
      { id: 'gpu-oom', incidents: 4, workers: 1, downSeconds: 308, action: expect.stringContaining('0.78 on gpu03') },
      { id: 'kv-pool-leak', incidents: 3, workers: 2, estimatedFailedRequests: 24 },
      { id: 'unhandled-exception', numbers: [13] },
    ]);
  });

  test('the screen ties a flag to its incidents', async () => {
    const { stdout, status } = await sgltriage(['logs'], { cwd: folder(FLEET) });
    expect(status).toBe(1);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(
      /^FLEET 13 incidents on 6 of 15 workers. 1 worker is still broken. cause times .* GPU kernel fault 5 3 2d 12h\+ about 40 06-19 20:00 #8 GPU OOM 4 1 .*FIX FIRST GPU kernel fault on gpu05 \(3 times\), gpu11 and gpu09.*BROKEN #8 gpu11.*RESTART Yes.*gpu03: 4 GPU OOMs; only it has --mem-fraction-static 0.9, the others 0.78 gpu07: its decode is slower at like batch size: about 23 tokens\/s for each request, the others 50 gpu09: it gets 4.\d times the load/,
    );
  });

  test("--incident opens one, whose cure is the peers' value", async () => {
    const cwd = folder(FLEET);
    const { stdout } = await sgltriage(['logs', '--incident', '4'], { cwd });
    expect(stdout.replace(/\s+/g, ' ')).toMatch(
      /^ROOT CAUSE GPU OOM on gpu03.*DO Set --mem-fraction-static 0.78 on gpu03, as on 14 of its peers/,
    );
    expect(stdout).not.toMatch(/gpu(?!03)\d/);
    const { incidents } = JSON.parse((await sgltriage(['logs', '--incident', '#4', '-f', 'json'], { cwd })).stdout);
    expect(incidents).toMatchObject([{ number: 4, rootCause: { id: 'gpu-oom' } }]);
  });

  test.each([
    [8, 'cuda-fault', 'ongoing'],
    [11, 'gpu-oom', 'recovered'],
  ])('capture --incident %i takes that one alone', async (number, cause, state) => {
    const cwd = folder(FLEET);
    expect(await sgltriage(['capture', 'logs', '--incident', `${number}`, '-o', 'case'], { cwd })).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(parse(readFileSync(`${cwd}/case/expected.yaml`, 'utf8')).incidents).toMatchObject([{ cause, state }]);
    expect(readdirSync(`${cwd}/case`).sort()).toEqual(['expected.yaml', 'host-1.log']);
    expect((await sgltriage(['test', 'case'], { cwd })).status).toBe(0);
  });
});

test.each([
  [2, 'invalid-config'],
  [1, 'unbounded-queue'],
])('capture --incident %i parts two incidents of one PD pair', async (number, cause) => {
  const cwd = scratch();
  const input = `${ROOT}/${fixturePath('meltdown-then-bad-fix')}`;
  expect((await sgltriage(['capture', input, '--incident', `${number}`, '-o', 'case'], { cwd })).stderr).toBe('');
  expect(parse(readFileSync(`${cwd}/case/expected.yaml`, 'utf8')).incidents).toMatchObject([{ cause }]);
});

test.each(['80', '50'])('with 40 broken workers the overview keeps to 40 lines at %s columns', async (COLUMNS) => {
  const lives = times(40, (n) => ({
    flags: `chunked_prefill_size=${n < 25 ? 8192 : n}`,
    crashes: { 0: OOM },
    lastShift: 0,
  }));
  const { stdout } = await sgltriage(['logs'], { cwd: folder(named(lives)), env: { COLUMNS } });
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
  expect(stdout).toMatch(/and \d+ more broken workers/);
});

test.each([
  ['3', 'There is no incident 3: the log has 1 incident.'],
  ['0', 'counts from 1'],
])('--incident %s is a wrong call', async (number, message) => {
  const { status, stderr } = await sgltriage([fixturePath('queue-meltdown'), '--incident', number]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('a cause names what only its workers have', async () => {
  const [struck, spared] = [
    { flags: 'page_size=64, log_level=2', crashes: { 2: OOM } },
    { flags: 'page_size=1, log_level=2' },
  ];
  const shared = async (...lives: Life[]) => (await diagnoseFiles(named(lives))).fleet.causes[0]!.shared;
  expect(await shared(struck, struck, spared, spared)).toEqual(['--page-size 64']);
  expect(await shared(struck, struck, spared, { flags: struck.flags })).toEqual([]);
});

test('a worker that is still broken shows its latest cause', async () => {
  const failedStart = [launch(3600), at(3601, 'OSError: [Errno 98] Address already in use')];
  const { fleet, incidents } = await diagnoseFiles({
    'gpu0.log': [week({ crashes: { 0: OOM }, lastShift: 0 }), failedStart],
  });
  expect(incidents).toHaveLength(2);
  expect(fleet.broken).toMatchObject([{ incident: 2 }]);
  expect(incidents.find(({ number }) => number === 2)!.rootCause.id).toBe('port-in-use');
  const cwd = folder({ 'gpu0.log': [week({ crashes: { 0: OOM }, lastShift: 0 }), failedStart] });
  expect((await sgltriage(['logs'], { cwd })).stdout).toMatch(/^ROOT CAUSE +Port in use/);
});

test('a fraction below zero is in no advice and no difference', async () => {
  const cwd = folder(named([{}, {}, { flags: 'mem_fraction_static=-0.107', crashes: { 2: OOM } }]));
  for (const command of [[], ['report']])
    expect((await sgltriage([...command, 'logs'], { cwd })).stdout).not.toMatch(/(?:static|from|to|now) -\d/);
});

test('a restart with a fraction below zero has the flag removed', async () => {
  const lines = [week({ lastShift: 0 }), launch(3600, 'mem_fraction_static=-0.107')];
  const { workers } = await diagnoseFiles({ 'gpu0.log': lines });
  expect(workers[0]!.configChanges).toMatchObject([{ flags: [{ from: 0.78, to: null }] }]);
});

describe('peers', () => {
  const flags = (...each: string[]) => each.map((settings) => ({ flags: settings }));

  test.each<[string, Life[]]>([
    ['where each runs', flags('base_gpu_id=0, port=1', 'base_gpu_id=0, port=1', 'base_gpu_id=4, port=2')],
    ['another model', [{}, {}, { flags: "model_path='/models/big', mem_fraction_static=0.9", speed: 100 }]],
    ['a flag that only one release has', flags('page_size=1', 'page_size=1', 'page_size=1, enable_new=True')],
    [
      'a fraction that SGLang worked out',
      flags(...[0.833, 0.833, -0.107, 0.841].map((n) => `mem_fraction_static=${n}`)),
    ],
    ['a default that changed', flags('page_size=1', 'page_size=1', 'page_size=None')],
    ['no limit, however it is printed', flags('max_queued_requests=None', 'max_queued_requests=9223372036854775807')],
    ['a quarter less speed', [{}, {}, { speed: 300 }]],
    ['a shorter log', [{ requests: 2 }, { requests: 2 }, { requests: 2, lastShift: 4 }]],
    ['a few requests', [{ lastShift: 0 }, { lastShift: 0 }, { lastShift: 0, requests: 3 }]],
  ])('%s is no difference', async (_, lives) => {
    expect(await differences(...lives)).toEqual([]);
  });

  test('a pair differs once', async () => {
    expect(await differences(...flags('page_size=1', 'page_size=64'))).toEqual([
      ['gpu1', 'it has --page-size 64, its peer 1', null],
    ]);
  });

  test('a switch is had or lacked', async () => {
    const [on, off] = ['enable_metrics=True', 'enable_metrics=False'];
    expect(await differences(...flags(on, on, off))).toEqual([['gpu2', 'only it lacks --enable-metrics', null]]);
    expect(await differences(...flags(off, off, on))).toEqual([['gpu2', 'only it has --enable-metrics', null]]);
  });

  test('a small share shows too', async () => {
    expect(await differences({ requests: 4 }, { requests: 4 }, {})).toEqual([
      ['gpu2', expect.stringContaining('it gets 25% of the load of the others'), null],
    ]);
  });

  const oom = { crashes: { 2: OOM } };
  test.each<[string, Life[]]>([
    ['the cure does not touch it', [...flags('log_level=1', 'log_level=1'), { flags: 'log_level=2', ...oom }]],
    ["the peers' value lies the wrong way", [{}, {}, { flags: 'mem_fraction_static=0.7', ...oom }]],
    ['the peers fail alike', [oom, {}, { flags: 'mem_fraction_static=0.9', ...oom }]],
  ])('a flag is not tied to an incident when %s', async (_, lives) => {
    expect(await differences(...lives)).toEqual([['gpu2', expect.stringContaining('only it has'), null]]);
  });
});

test('a difference that several workers share is told once', async () => {
  const life = (backend: string, crashes = {}) => ({ flags: `attention_backend='${backend}'`, crashes });
  const lives = [life('fa3', { 1: OOM, 2: OOM, 3: OOM }), life('fa3'), life('fa3'), ...times(3, () => life('triton'))];
  const { stdout } = await sgltriage(['.', '--verbose'], { cwd: folder(named(lives)) });
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'gpu3: it and 2 others have --attention-backend triton, the others fa3 (the same: gpu4, gpu5)',
  );
});

test.skipIf(IN_PART)(
  'in a fleet of 120, the slow worker is found against a sample of its peers, and the charts are coarser',
  async () => {
    const steady = (rate: number) => times(400, (second) => decode(second, { running: 8, rate, pd: false }));
    const files = (count: number) =>
      Object.fromEntries(times(count, (n) => [[`gpu${n}.log`, steady(n === 7 ? 180 : 400)]]));
    const { fleet, workers } = await diagnoseFiles(files(120));
    expect(fleet.differences).toMatchObject([{ worker: 'gpu7', kind: 'speed', peers: 30 }]);
    const steps = new Set(workers.map(({ series }) => series.stepSeconds));
    expect(steps).toEqual(new Set([1, 2]));
  },
);
