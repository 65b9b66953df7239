// What takes minutes or days, on an injected wall clock.
import { expect, test, vi } from 'vitest';
import { openSession } from '../../../src/session/inputs.js';
import { renderLiveView } from '../../../src/commands/watch/live-view.js';
import { prometheusRegistry } from '../../../src/commands/watch/prometheus.js';
import type { WatchEvent } from '../../../src/commands/watch/status.js';
import { Watcher } from '../../../src/commands/watch/watcher.js';
import { SourceReader } from '../../../src/input/source-reader.js';
import { fixtureText } from '../../support/cli.js';
import {
  at,
  crash,
  launch,
  prefill,
  ready,
  serving,
  sigquit,
  text,
  times,
  transferFailure,
} from '../../support/lines.js';
import { IN_PART } from '../../support/sample.js';

const HOUR = 3600;
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

async function startWatcher({ keepSeconds = 24 * HOUR } = {}) {
  let now = 0;
  const changes: WatchEvent[] = [];
  const session = await openSession({});
  const watcher = new Watcher(session, {
    silenceSeconds: 30,
    keepSeconds,
    wallClock: () => now,
    onChange: (change) => changes.push(change),
  });
  const readers = new Map<string, SourceReader>();
  const wait = (seconds: number) => {
    now += seconds * 1000;
    watcher.tick();
    watcher.tick();
  };
  const feed = (lines: Parameters<typeof text>[0], source = 'server.log') => {
    if (!readers.has(source)) readers.set(source, new SourceReader(source, watcher));
    readers.get(source)!.write(Buffer.from(text(lines)));
    wait(0);
  };
  return {
    session,
    watcher,
    changes,
    wait,
    stall: (seconds: number) => (now += seconds * 1000),
    feed,
    events: () => changes.map(({ event, id }) => `${event} ${id}`),
    metrics: () => prometheusRegistry(watcher.status(), watcher.ids()).metrics(),
    screen: (width = 80, height = 24) => renderLiveView(watcher.status(), { width, height, colour: false }),
  };
}

const crashAndReturn = (second: number) => [
  serving(second),
  crash(second + 20, OOM),
  launch(second + 30),
  ready(second + 50),
  serving(second + 51, 60),
];
const steady = (from: number, seconds: number, fields = {}) =>
  times(seconds / 2, (index) => prefill(from + 2 * index, fields));

test('silence with a queue is announced once, and cleared when batches resume', async () => {
  const { feed, wait, events } = await startWatcher();
  feed(prefill(0, { queue: 3, pending: 900 }));
  wait(29);
  expect(events()).toEqual([]);
  wait(1);
  wait(600);
  expect(events()).toEqual(['warning-opened worker-silent']);
  feed(steady(630, 70));
  expect(events()).toEqual(['warning-opened worker-silent', 'warning-cleared worker-silent']);
});

test('the time that a slow analysis takes is no silence', async () => {
  const { session, feed, stall, events } = await startWatcher();
  const analysis = session.analysis.bind(session);
  session.analysis = (...args) => (stall(40), analysis(...args));
  feed(prefill(0, { queue: 3, pending: 900 }));
  expect(events()).toEqual([]);
});

test('a past with many short backlogs is not analysed again for each second of it', async () => {
  const { session, feed } = await startWatcher();
  const analysis = vi.spyOn(session, 'analysis');
  feed(times(1200, (n) => prefill(2 * n, n % 4 === 3 ? {} : { queue: 20, pending: 200_000 })));
  expect(analysis.mock.calls.length).toBeLessThan(400);
});

test('an idle worker may be silent for ever', async () => {
  const { feed, wait, events, watcher } = await startWatcher();
  feed(serving(0));
  wait(HOUR);
  expect(events()).toEqual([]);
  expect(watcher.status().lastLineAgeSeconds).toBe(HOUR);
});

test("silence is also measured by the other workers' lines", async () => {
  const { feed, changes } = await startWatcher();
  feed(prefill(0, { queue: 3, pending: 900 }), 'stuck.log');
  feed(serving(0, 40));
  expect(changes).toMatchObject([{ id: 'worker-silent', worker: 'stuck' }]);
});

test('a backlog that comes and goes with the load does not flap', async () => {
  const { feed, events } = await startWatcher();
  feed(
    times(8, (round) => [
      ...steady(round * 200, 20, { queue: 19, pending: 220_000 }),
      ...steady(round * 200 + 20, 180),
    ]),
  );
  expect(events()).toEqual(['opened', 'cleared', 'opened'].map((what) => `warning-${what} unbounded-queue`));
});

test('an incident keeps its number when its cause is revised', async () => {
  const { feed, wait, changes } = await startWatcher();
  feed([serving(0), at(20, 'Rank 0 scheduler is dead. Please check if there are relevant logs.'), sigquit(20)]);
  wait(2);
  feed(crash(19, OOM));
  feed([launch(30), ready(50), serving(51, 60)]);
  expect(changes).toMatchObject([
    { event: 'incident-opened', id: 'unknown', state: 'ongoing', incident: 1 },
    { event: 'incident-revised', id: 'gpu-oom', previousId: 'unknown', incident: 1 },
    { event: 'incident-recovered', id: 'gpu-oom', state: 'recovered', incident: 1 },
  ]);
});

test('failures that resume are a relapse, after which recovery must last longer', async () => {
  const { feed, events } = await startWatcher();
  const failing = (from: number) => [
    transferFailure(from, from, 'Failed to send kv chunk of 1 to 10.0.0.2:15831', { head: 'Prefill transfer' }),
    ...steady(from + 2, 28),
  ];
  feed([steady(0, 20), ...times(6, (round) => failing(20 + 30 * round)), steady(200, 300)]);
  expect(events()).toEqual(
    ['opened', 'recovered', 'relapsed', 'recovered'].map((what) => `incident-${what} kv-transport-failure`),
  );
});

test.skipIf(IN_PART)('old incidents age out, each was announced once, and no counter falls', async () => {
  const { feed, events, session, watcher, metrics } = await startWatcher({ keepSeconds: 2 * HOUR });
  for (let hour = 0; hour < 30; hour++) feed(crashAndReturn(hour * HOUR));
  expect(events()).toEqual(times(30, () => ['incident-opened gpu-oom', 'incident-recovered gpu-oom']));
  expect(session.tracker.observed().matches.length).toBeLessThan(10);
  expect(await metrics()).toMatch(/^sgltriage_restarts_total\{.*\} 30$[^]*^sgltriage_incidents_total 30$/m);
  const { incidents, notes } = watcher.finish([]);
  expect(incidents).toHaveLength(3);
  expect(notes).toContainEqual({ id: 'aged-out', text: expect.stringContaining('27 incidents') });
});

test('a worker that has left loses its series, and one that is down keeps them', async () => {
  const { feed, metrics } = await startWatcher({ keepSeconds: HOUR });
  feed(serving(0), 'gone.log');
  feed([serving(0), crash(20, OOM)], 'dead.log');
  expect(await metrics()).toContain('worker="gone"');
  for (let hour = 0; hour < 4; hour++) feed(serving(30 + hour * HOUR));
  expect(await metrics()).not.toContain('worker="gone"');
  expect(await metrics()).toMatch(/worker="dead".*health="down"\} 1/);
  expect(await metrics()).toContain('sgltriage_incident_active{cause="gpu-oom"} 1');
});

test.skipIf(IN_PART)('the live view shows the verdict, health and backlog, and fits the terminal', async () => {
  const { feed, screen } = await startWatcher();
  expect(screen()[0]).toMatch(/^WAITING/);
  const lines = fixtureText('queue-meltdown').split('\n');
  feed(lines.slice(0, 760));
  expect(screen()[0]).toMatch(/^INCIDENT +Unbounded prefill queue on sglang-dsv4-prefill/);
  expect(screen()).toContainEqual(expect.stringMatching(/sglang-dsv4-prefill +saturated .* 1\d\d s +▁+[▇█]+$/));
  for (const [width, height] of [
    [80, 24],
    [52, 24],
    [50, 10],
    [40, 24],
  ]) {
    expect(screen(width, height).length).toBeLessThanOrEqual(height);
    expect(screen(width, height).filter((line) => line.length > width)).toEqual([]);
  }
  expect(screen(40).join('\n')).toMatch(/…sv4-decode .*\n +…v4-prefill /);
  feed(lines.slice(760));
  expect(screen()[0]).toMatch(/^HEALTHY .*Earlier: 1 incident, recovered/);
});
