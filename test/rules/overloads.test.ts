// An overload is named for what ran out first, and `watch` says so in time.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Watcher } from '../../src/commands/watch/watcher.js';
import type { WatchEvent } from '../../src/commands/watch/status.js';
import { analyse } from '../../src/index.js';
import { SourceReader } from '../../src/input/source-reader.js';
import { bottleneckIn } from '../../src/replay/bottleneck.js';
import { openSession } from '../../src/session/inputs.js';
import { recording } from '../support/cli.js';
import { at, diagnose, launch, outline, prefill, ready, serving, START, text, times } from '../support/lines.js';
import { simulate } from '../support/scheduler.js';

async function watch(...logs: string[]) {
  const changes: WatchEvent[] = [];
  const session = await openSession({});
  const settings = { silenceSeconds: 30, keepSeconds: 86_400, wallClock: () => 0 };
  const watcher = new Watcher(session, { ...settings, onChange: (change) => changes.push(change) });
  for (const [index, log] of logs.entries()) new SourceReader(`${index}.log`, watcher).write(Buffer.from(log));
  watcher.finish([]);
  return { opened: changes.filter(({ event }) => event.endsWith('-opened')), log: session.tracker.observed() };
}
const watchRecording = (name: string) => watch(...recording(name).map((file) => readFileSync(file, 'utf8')));

test.each([
  ['ramp', 'unbounded-queue', 'server', 'decode-starved'],
  ['saturate', 'decode-saturated', 'server', 'work-for-nobody'],
  ['slots', 'request-slots-full', 'server', 'callers-time-out'],
  ['pd-slots', 'request-slots-full', 'decode', 'callers-time-out'],
  ['kv', 'kv-cache-exhausted', 'server', 'queue-grows'],
])('the recording %s is one incident: %s on %s', async (name, id, worker, step) => {
  const { incidents } = await analyse(recording(name));
  expect(incidents).toMatchObject([{ rootCause: { id, worker } }]);
  expect(incidents[0].chain.map((each) => each.id)).toContain(step);
});

test.each([
  ['ramp', 'unbounded-queue', 'prefill', '09:20:35'],
  ['saturate', 'decode-saturated', 'decode', '09:44:21'],
  ['slots', 'request-slots-full', 'slots', '09:13:38'],
  ['kv', 'kv-cache-exhausted', 'kv-pool', '09:13:35'],
])('watch warns of %s 10 s before its first time-out', async (name, id, resource, time) => {
  const { opened, log } = await watchRecording(name);
  const firstTimeOut = Date.parse(`2026-12-31T${time}Z`);
  expect(opened[0].id).toBe(id);
  expect(firstTimeOut - Date.parse(opened[0].time!)).toBeGreaterThanOrEqual(10_000);
  const limitUntil = (to: number) => bottleneckIn(log, log.workers[0], { from: 0, to }).resource;
  expect([limitUntil(firstTimeOut - 60_000), limitUntil(log.end)]).toEqual(['none', resource]);
  expect(limitUntil(1)).toBe('unknown');
});

test('requests that a queue limit refused are not taken for retries', async () => {
  const [{ chain }] = (await analyse(recording('ramp-queued-2'))).incidents;
  expect(chain.map(({ id }) => id)).toContain('callers-time-out');
  expect(chain.map(({ id }) => id)).not.toContain('callers-retry');
});

test('in PD mode the slots that ran out are those of decode, whichever side is asked', async () => {
  const session = await openSession({});
  for (const file of recording('pd-slots')) new SourceReader(file, session).write(readFileSync(file));
  session.analysis([]);
  const log = session.tracker.observed();
  const servers = log.workers.filter(({ role }) => role !== 'router');
  const found = servers.map((worker) => bottleneckIn(log, worker, { from: 0, to: log.end }));
  expect(found.map(({ resource, worker }) => `${resource} ${worker.role}`)).toEqual(['slots decode', 'slots decode']);
});

test.each([
  [0, 'The limit did its job'],
  [3, 'callers gave up in spite of the limit'],
])('a queue at its limit, after which %i callers leave', async (count, says) => {
  const full = times(10, (n) => prefill(2 + n, { tokens: 300, queue: 4, pd: false }));
  const left = times(count, (n) => at(60, `Abort request for rid=r${n} not found in rid_to_state`));
  const { warnings } = await diagnose([launch(0, 'max_queued_requests=4'), ready(1), full, serving(12, 46), left]);
  expect(warnings.find(({ id }) => id === 'queue-limit-reached')?.actions[0].text).toContain(says);
});

const LIGHT = { from: 2, to: 130, perSecond: 1, prompt: 500, answer: 150 };
const LONG_PROMPTS = { from: 20, to: 110, perSecond: 2.2, prompt: 9000, answer: 150 };

test.each([
  ['the KV pool', { pool: 200_000 }],
  ['request slots', { slots: 48 }],
])('starved requests that fill %s of a faster server are an effect', async (room, server) => {
  const { lines, firstTimeOut } = simulate([LIGHT, LONG_PROMPTS], { ...server, patience: 50 });
  const analysis = await diagnose(lines);
  expect(outline(analysis)).toEqual({ verdict: 'incident', incidents: ['unbounded-queue'], warnings: [] });
  expect(analysis.incidents[0].chain.find(({ id }) => id === 'room-filled')?.summary).toContain(room);
  const [first] = (await watch(text(lines))).opened;
  expect(first.id).toBe('unbounded-queue');
  expect(firstTimeOut - (Date.parse(first.time!) - START) / 1000).toBeGreaterThanOrEqual(10);
});

test.each([
  ['unbounded-queue', 'prefill that never rests behind a short queue', { ...LONG_PROMPTS, perSecond: 1.4 }, {}],
  ['kv-cache-exhausted', 'long prompts in a small pool', { perSecond: 1, prompt: 6000, answer: 800 }, { pool: 50_000 }],
  ['decode-saturated', 'slow decode that then fills its slots', { perSecond: 6 }, { msPerRequest: 0.5, slots: 200 }],
  ['decode-saturated', 'slow decode beside busy prefill', { perSecond: 4, prompt: 1200 }, { msPerRequest: 0.5 }],
])('%s is the cause of %s', async (id, _name, load, server) => {
  const { lines } = simulate([LIGHT, { from: 20, to: 130, prompt: 300, answer: 600, ...load }], server);
  expect(outline(await diagnose(lines)).incidents).toEqual([id]);
});

test('watch is silent on a busy server that keeps up', async () => {
  const { lines } = simulate([LIGHT, { ...LIGHT, prompt: 7000 }]);
  expect((await watch(text(lines))).opened).toEqual([]);
});

test.each([
  [1, []],
  [3, ['client-abort']],
])('watch on %i cancelled requests', async (count, ids) => {
  const cancels = times(count, (n) => at(21, `Abort request for rid=r${n} not found in rid_to_state`));
  const { opened } = await watch(text([serving(0), cancels, serving(22)]));
  expect(opened.map(({ id }) => id)).toEqual(ids);
});

test.each([
  ['True', []],
  ['False', ['kv-cache-exhausted']],
])('a full Mamba pool with disable_radix_cache=%s', async (disabled, warnings) => {
  const line =
    'Decode batch, #running-req: 64, #full token: 9000, full token usage: 0.51, mamba num: 64, mamba usage: 1.00, cuda graph: True, gen throughput (token/s): 1400.00, #queue-req: 0';
  const flags = `max_running_requests=64, disable_radix_cache=${disabled}`;
  const analysis = await diagnose([launch(0, flags), ready(1), times(30, (n) => at(2 + 2 * n, line))]);
  expect(outline(analysis).warnings).toEqual(warnings);
});
