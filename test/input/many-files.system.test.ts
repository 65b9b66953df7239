import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { CLI, fixtureText, scratch, sgltriage } from '../support/cli.js';
import { crash, prefill, serving, text, times } from '../support/lines.js';
import { essence, recordsOf, restamped, shortLine } from '../support/records.js';
import { eventually, jsonLines, startProgram } from '../support/running.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';

test('watch follows more files than it may open, and sees the quiet ones grow and rotate', async () => {
  const files = Object.fromEntries(
    times(400, (n) => n).map((n) =>
      n % 4 === 3 ? [`w${n}.log.gz`, gzipSync(text(prefill(n)))] : [`w${n}.log`, text(prefill(n))],
    ),
  );
  const folder = scratch({ ...files, 'last.log': text(crash(500, 'OSError: [Errno 98] Address already in use')) });
  const { child, output, status } = startProgram('sh', [
    '-c',
    'ulimit -n 256 && exec "$@"',
    'sh',
    process.execPath,
    CLI,
    'watch',
    '-f',
    'json',
    folder,
  ]);
  const opened = () => jsonLines(output.stdout).filter(({ event }) => event === 'incident-opened');
  await eventually(() => expect(opened()).toHaveLength(1));

  const [grown, rotated] = [path.join(folder, 'w0.log'), path.join(folder, 'w1.log')];
  appendFileSync(grown, text(crash(2000, OOM)));
  await eventually(() => expect(opened()).toHaveLength(2));
  renameSync(rotated, `${rotated}.1`);
  writeFileSync(rotated, text(crash(4000, 'KeyError: 1')));
  await eventually(() => expect(opened()).toHaveLength(3));
  expect(
    opened()
      .slice(1)
      .map(({ evidence: { source, line } }) => [source, line]),
  ).toEqual([
    [grown, 7],
    [rotated, 6],
  ]);

  child.kill('SIGTERM');
  expect([await status, output.stderr]).toEqual([0, '']);
  expect(jsonLines(output.stdout).at(-1).diagnosis.totals).toMatchObject({ prefillBatches: 400, lines: 418 });
});

const watched = async (args: string[], input = '') =>
  jsonLines((await sgltriage(['watch', '-f', 'json', ...args], { input })).stdout);

test('watch counts overlapping exports once', async () => {
  const journal = fixtureText('queue-meltdown');
  const expected = essence((await watched([], journal)).at(-1).diagnosis);
  const folder = scratch({ 'a.log.gz': gzipSync(journal), 'b.log.gz': gzipSync(journal) });
  for (const changes of [
    await watched([`${folder}/a.log.gz`, `${folder}/b.log.gz`]),
    await watched([], journal + journal),
  ])
    expect(essence(changes.at(-1).diagnosis)).toEqual(expected);
});

test('watch announces nothing anew when the clock is set back', async () => {
  const records = recordsOf('meltdown-then-bad-fix');
  const step = Date.UTC(2026, 5, 18, 20, 11);
  const events = async (some: typeof records) =>
    (await watched([], text(some.map((record) => shortLine(record)))))
      .filter(({ event }) => event.startsWith('incident'))
      .map(({ event, id }) => `${event} ${id}`);
  expect(await events(restamped(records, (time) => (time < step ? time : time - 480_000)))).toEqual(
    await events(records),
  );
});

test('watch skips a binary file beside a log', async () => {
  const folder = scratch({ 'server.log.gz': gzipSync(text(serving(0))), core: `\x7fELF\n${OOM}\n` });
  expect((await watched([`${folder}/server.log.gz`, `${folder}/core`])).at(-1).diagnosis).toMatchObject({
    verdict: 'healthy',
    notes: [{ id: 'binary-input' }],
  });
});
