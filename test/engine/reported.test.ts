// --since and --until choose what is reported, not what is known.
import { readFileSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse, plan } from '../../src/index.js';
import { scratch, sgltriage, spawnSgltriage } from '../support/cli.js';
import { access, at, crash, diagnose, iso, launch, prefill, ready, serving, text, times } from '../support/lines.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';
const BURST = 'fixtures/recorded/pd-burst';
const MINUTE = { since: '14:43', until: '14:44' };
const up = [launch(-60), ready(-30), serving(0)];
const causes = ({ incidents }) => incidents.map(({ rootCause }) => rootCause.id);

test('a window inside an overload gives the advice of the whole log', async () => {
  const [whole, part] = [await analyse(BURST), await analyse(BURST, MINUTE)];
  expect(part.incidents[0].actions).toEqual(whole.incidents[0].actions);
  expect(part.incidents[0].actions[0].changes[0]).toMatchObject({ setting: 'max-in-flight', value: '11' });
  expect((await plan(BURST, MINUTE)).recommended).toEqual((await plan(BURST)).recommended);
});

test('the cause of what a window shows is read from before it', async () => {
  const fault = at(20, 'RuntimeError: CUDA error: an illegal memory access was encountered', 'TP0');
  const probes = times(6, (n) =>
    at(60 + 30 * n, "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds."),
  );
  expect(causes(await diagnose([up, fault, probes], { since: iso(100), until: iso(160) }))).toEqual(['cuda-fault']);
});

test.each<[string, number, number, string]>([
  ['before the crash', 0, 15, 'healthy'],
  ['while it is down and silent', 100, 200, 'incident'],
  ['after it is back', 700, 800, 'healthy'],
  ['after the last line', 5000, 6000, 'inconclusive'],
])('a window %s', async (_, from, to, verdict) => {
  const log = [up, crash(30, OOM), launch(600), ready(630), serving(632, 300)];
  expect((await diagnose(log, { since: iso(from), until: iso(to) })).verdict).toBe(verdict);
});

test('a window in which a server that was ready says nothing is not healthy', async () => {
  expect((await diagnose([up, serving(900)], { since: iso(300), until: iso(400) })).verdict).toBe('inconclusive');
});

test('a log without a clock does not make an empty window healthy', async () => {
  expect((await analyse(BURST, { since: '23:00' })).verdict).toBe('inconclusive');
});

test("totals, peaks and rows are the window's", async () => {
  const log = times(60, (n) => [prefill(n, { queue: n < 20 || n > 39 ? 9 : 1 }), access(n), access(n, 500)]);
  const { totals, clock } = await diagnose(log, { since: iso(25), until: iso(36) });
  expect(totals).toMatchObject({ prefillBatches: 12, requests: 24, failedRequests: 12, peakQueue: 1 });
  expect([clock.start, clock.end]).toEqual([iso(25), iso(36)]);
  const args = [scratch({ 'server.log': text(log) }), '--since', iso(25), '--until', iso(36)];
  expect((await sgltriage(['metrics', ...args, '-f', 'csv'])).stdout.trim().split('\n')).toHaveLength(13);
});

test('an input that begins at a queue limit is not taken for an unbounded queue', async () => {
  const folder = 'fixtures/recorded/limit-7-not-streaming';
  const file = readdirSync(folder).find((name) => name.endsWith('.log'));
  const lines = readFileSync(`${folder}/${file}`, 'utf8').split('\n');
  const analysis = await diagnose(lines.filter((line) => /^\[\S+ 14:47:(?:1[6-9]|[2-4])/.test(line)));
  expect([causes(analysis), analysis.incidents[0].impact.atLeast]).toEqual([['queue-limit-reached'], true]);
});

test('an input that begins in an overload is not replayed', async () => {
  const inputs = () =>
    readdirSync(BURST)
      .filter((name) => name.endsWith('.log'))
      .map((name) => {
        const lines = readFileSync(`${BURST}/${name}`, 'utf8').split('\n');
        return { name, stream: [lines.filter((line) => / 14:4[3-9]:\d\d/.test(line.slice(0, 40))).join('\n')] };
      });
  expect((await analyse(inputs())).incidents[0]).toMatchObject({ plan: [], impact: { atLeast: true } });
  expect((await plan(inputs())).reason).toContain('Pass the lines before it');
});

test.each([
  ['Europe/Berlin', '--since=-90m'],
  ['America/New_York', '--until=-10m'],
])('under TZ=%s, %s finds a crash 40 minutes old in a log in UTC', (TZ, flag) => {
  const stamp = new Date(Date.now() - 40 * 60_000).toISOString().slice(0, 19).replace('T', ' ');
  const folder = scratch({ 'server.log': text([prefill(0), crash(0, OOM)]).replaceAll('2026-06-18 20:00:00', stamp) });
  const { totals, ...analysis } = JSON.parse(spawnSgltriage([folder, flag, '-f', 'json'], { env: { TZ } }).stdout);
  expect([causes(analysis), totals.prefillBatches]).toEqual([['gpu-oom'], 1]);
});

test('watch announces no outage that was over before the window', async () => {
  const input = text([up, crash(30, OOM), launch(600), ready(630), serving(632, 300)]);
  const { stdout } = await sgltriage(['watch', '--since', iso(700)], { input });
  expect([stdout.includes('gpu-oom'), stdout.includes('HEALTHY')]).toEqual([false, true]);
});

test.each([
  ['a cause from before the window', [BURST, '--since', '14:43', '--until', '14:44'], 'unbounded-queue'],
  ['no incident from before it', ['fixtures/meltdown-then-bad-fix', '--since', '20:12'], 'invalid-config'],
])('capture keeps %s', async (_, args, cause) => {
  const { stdout } = await sgltriage(['capture', ...args, '-o', `${scratch()}/case`]);
  expect(stdout).toContain(`Same diagnosis: ${cause} (recovered)\n`);
});
