import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { renderJson } from '../../src/print/json.js';
import { BlockScanner } from '../../src/fast/scout/block-scanner.js';
import { Board, SLOTS } from '../../src/fast/scout/board.js';
import type { ScoutedLines } from '../../src/fast/scout/scout.js';
import { ScoutThread } from '../../src/fast/scout/thread.js';
import { CLI, fixtureText, scratch, spawnSgltriage } from '../support/cli.js';
import { access, decode, launch, prefill, routerReply, text, times } from '../support/lines.js';
import { pacedScout, read } from '../support/paths.js';

function kindsIn(lines: ScoutedLines | null | undefined) {
  const kinds = [];
  while (lines?.next()) kinds.push(lines.event?.kind ?? (lines.head ? 'head only' : 'nothing'));
  return kinds;
}

// The fast paths are held to the plain one elsewhere. That would also pass if they took no line at all.
test.each([
  ['an access line', access(0), 'response'],
  ['an access line without a stamp', access(0).slice(22), 'response'],
  ['a batch in a journal', `Jun 18 20:00:00 gpu01 serve.sh[7]: ${prefill(0)}`, 'batch'],
  ['a batch in Compose', `decode-1   | ${decode(0)}`, 'batch'],
  ['a batch in kubectl', `[pod/decode-0/main] ${decode(0)}`, 'batch'],
  ['a batch in SkyPilot', `(task, pid=31) ${decode(0)}`, 'batch'],
  ['a batch of 2024', '[gpu=2] Prefill batch. #new-seq: 1, cache hit rate: 7.50%, #queue-req: 4', 'batch'],
  [
    'a router reply of 2025',
    '2026-06-18 20:00:00  INFO http_request{method=POST uri=/v1/completions version=HTTP/1.1 request_id="c-1" status_code=200 latency="1.5s"}: sglang_router_rs::response: /opt/sgl-router/src/middleware.rs:1: finished processing request',
    'response',
  ],
  ["a library's line", '[aiter] loading a kernel', 'other'],
  ["a library's line with a caller's text", "[aiter] bad prompt='hi'", 'head only'],
  ["a server's arguments", launch(0, "api_key='k3y4711zzzzzz'"), 'head only'],
  ['a failed request', access(0, 500), 'other'],
])('the scout reads %s, even beside a line that is not ASCII', (_name, line, kind) => {
  const offer = pacedScout().offer(Buffer.from(text([line, 'took 5 µs', line])));
  expect(kindsIn(offer?.report()).slice(1)).toEqual(['nothing', kind]);
});

test('a slot is neither read nor reused while the scout is at work on it', () => {
  const board = new Board();
  const block = Buffer.from(text(access(0)));
  const first = board.offer(block);
  const meanwhile: unknown[] = [];
  board.work((bytes, tape) => {
    meanwhile.push(first?.report(), times(SLOTS, () => board.offer(Buffer.from('other\n')) !== null).indexOf(false));
    new BlockScanner().scan(bytes, tape);
  });
  expect(meanwhile).toEqual([null, SLOTS - 1]);
  expect(kindsIn(first?.report())).toEqual(['response']);
});

test.skipIf(availableParallelism() < 2)('the thread starts on a large input, and reports', async () => {
  const scout = new ScoutThread();
  onTestFinished(() => scout.stop());
  const block = Buffer.from(text(times(500, () => access(0))));
  expect(scout.offer(block)).toBeNull();
  const offerMore = () => times(SLOTS / 2, () => scout.offer(block))[0];
  let earlier = offerMore();
  await vi.waitFor(
    () => {
      const kinds = kindsIn(earlier?.report());
      earlier = offerMore();
      expect(kinds).toEqual(times(500, () => 'response'));
    },
    { timeout: 100_000 },
  );
});

test('a large log gives the plain analysis from a file, an archive or a pipe, and where threads are forbidden', async () => {
  const quiet = times(40_000, (index) => {
    const second = Math.floor(index / 10) - 5000;
    return [prefill(second, { queue: index % 2 }), access(second), decode(second), routerReply(second)];
  });
  const log = text([quiet, 'x'.repeat(200_000)]) + fixtureText('queue-meltdown');
  const { analysis } = await read(log, { fastPaths: false });
  expect([log.length > 20e6, analysis.incidents[0].rootCause.id]).toEqual([true, 'unbounded-queue']);

  const cwd = scratch({ log, 'packed/log': gzipSync(log, { level: 1 }) });
  const permission = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const args = ['log', '-f', 'json'];
  const outputs = [
    spawnSgltriage(args, { cwd }).stdout,
    spawnSgltriage(args, { cwd: path.join(cwd, 'packed') }).stdout,
    spawnSync(process.execPath, [permission, '--allow-fs-read=*', CLI, ...args], {
      cwd,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    }).stdout,
  ];
  expect(JSON.parse(spawnSgltriage(['-f', 'json'], { input: log }).stdout).totals).toEqual(analysis.totals);
  for (const output of outputs) expect(JSON.parse(output)).toEqual(JSON.parse(renderJson(analysis)));
});
