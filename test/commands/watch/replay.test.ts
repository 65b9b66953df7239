import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openSession } from '../../../src/session/inputs.js';
import { prometheusRegistry } from '../../../src/commands/watch/prometheus.js';
import { CatchUp } from '../../../src/commands/watch/replay.js';
import type { WatchEvent } from '../../../src/commands/watch/status.js';
import { Watcher } from '../../../src/commands/watch/watcher.js';
import { SourceReader } from '../../../src/input/source-reader.js';
import { scratch, sgltriage } from '../../support/cli.js';
import { crash, launch, ready, serving, sigquit, START, text } from '../../support/lines.js';
import { eventually, jsonLines, startSgltriage } from '../../support/running.js';
import { IN_PART } from '../../support/sample.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const dies = (second: number) => [crash(second, OOM), sigquit(second)];
const HISTORY = [serving(0), dies(21), launch(30), ready(40), serving(41, 400)];
const openings = (changes: WatchEvent[]) =>
  changes.filter(({ event }) => event === 'incident-opened').map(({ replayed }) => replayed);

/** A watch that starts at this second of the log's day, on an injected clock. */
async function startAt(second: number) {
  let now = START + second * 1000;
  const changes: WatchEvent[] = [];
  const watcher = new Watcher(await openSession({}), {
    silenceSeconds: 30,
    keepSeconds: 86_400,
    wallClock: () => now,
    replay: new CatchUp(() => now),
    onChange: (change) => changes.push(change),
  });
  const reader = new SourceReader('server.log', watcher);
  const feed = (lines: Parameters<typeof text>[0], seconds = 0.25) => {
    reader.write(Buffer.from(text(lines)));
    watcher.tick();
    now += seconds * 1000;
    watcher.tick();
  };
  return { changes, feed, metrics: () => prometheusRegistry(watcher.status(), watcher.ids()).metrics() };
}

test('nothing that could fire an alert is served until the past has been read', async () => {
  const { changes, feed, metrics } = await startAt(90_000);
  feed(HISTORY.slice(0, 2));
  expect([...(await metrics()).matchAll(/^sgltriage_(\w+)/gm)].map(([, name]) => name)).toEqual([
    'lines_total',
    'last_line_age_seconds',
    'replaying',
  ]);
  feed(HISTORY.slice(2), 2);
  expect(await metrics()).toMatch(/^sgltriage_replaying 0$[^]*^sgltriage_restarts_total.* 1$/m);
  expect(await metrics()).not.toContain('sgltriage_incident_info');
  feed(dies(500));
  expect(openings(changes)).toEqual([true, false]);
});

test('a long replay lasts as long as the log outruns the clock, and a busy server then ends it', async () => {
  const { changes, feed } = await startAt(90_000);
  for (let minute = 0; minute < 10; minute++) feed(serving(60 * minute, 60), 1);
  feed([dies(600), launch(610), ready(620), serving(621, 400)], 1);
  for (let second = 1022; second < 1038; second += 2) {
    const [prefill, ...rest] = serving(second, 2);
    feed(prefill, 1);
    feed(rest, 1);
  }
  feed(dies(1040));
  expect(openings(changes)).toEqual([true, false]);
});

test('a line stamped after the start is news at once', async () => {
  const busy = await startAt(500);
  busy.feed([HISTORY, dies(500)]);
  expect(openings(busy.changes)).toEqual([true, false]);
  const quiet = await startAt(500);
  quiet.feed(dies(500));
  expect([openings(quiet.changes), await quiet.metrics()]).toEqual([[false], expect.stringContaining('replaying 0')]);
});

test("a stamp without a zone is also tried in this machine's", async () => {
  vi.stubEnv('TZ', 'Asia/Shanghai');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { changes, feed } = await startAt(500 - 8 * 3600);
  feed(dies(500));
  expect(openings(changes)).toEqual([false]);
});

test('a finished log is all replay, in text too', async () => {
  const input = text(HISTORY);
  expect(jsonLines((await sgltriage(['watch', '-f', 'json'], { input })).stdout).slice(0, -1)).toMatchObject([
    { event: 'incident-opened', replayed: true },
    { event: 'incident-recovered', replayed: true },
  ]);
  expect((await sgltriage(['watch'], { input })).stdout).toContain('[gpu-oom] (replayed) ');
});

test.skipIf(IN_PART)(
  'a followed file is replayed up to where it stood, and its keys stay out of the metrics',
  async () => {
    const file = `${scratch({ 'server.log': text(HISTORY) })}/server.log`;
    const { output } = startSgltriage(['watch', file, '-f', 'json', '--metrics-port', '0']);
    const scrape = async () => (await fetch(/http:\S+metrics/.exec(output.stderr)![0])).text();
    await eventually(async () => expect(await scrape()).toMatch(/^sgltriage_restarts_total.* 1$/m));
    appendFileSync(file, text([crash(500, 'RuntimeError: hunter2-key with token=Zq7planted'), sigquit(500)]));
    await eventually(() => expect(openings(jsonLines(output.stdout))).toEqual([true, false]));
    expect(await scrape()).toContain('sgltriage_incident_info{worker="server",cause="unhandled-exception"');
    expect((await scrape()) + output.stdout).not.toMatch(/hunter2|Zq7/);
  },
);
