import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyse, type Analysis } from '../../src/index.js';
import { fixturePath, scratch, sgltriage } from '../support/cli.js';
import { EXPORTS, VARIANTS } from '../support/envelopes.js';
import { at, crash, diagnose, iso, launch, outline, prefill, serving, text, times } from '../support/lines.js';
import { essence, recordsOf } from '../support/records.js';
import { IN_PART, sample } from '../support/sample.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';
const noteIds = ({ notes }: Analysis) => notes.map(({ id }) => id);
const names = ({ workers }: Analysis) => workers.map(({ name }) => name);
const cell = (value: string) => `"${value.replaceAll('"', '""')}"`;
const response = (hits: object[], rest = {}) =>
  JSON.stringify({
    took: 1,
    ...rest,
    hits: { total: hits.length, hits: hits.map((_source) => ({ _id: 'x', _source })) },
  });

describe.each(sample(['hicache-crash-loop', 'queue-meltdown'], 1))('%s', (name) => {
  const records = recordsOf(name);
  const clean = analyse(fixturePath(name)).then(essence);

  test.each(Object.entries({ ...VARIANTS, ...EXPORTS }))('gives the same diagnosis as %s', async (_, form) => {
    const log = text(form(records));
    const analysis = await analyse({ name: 'log', stream: [log] });
    expect([essence(analysis), noteIds(analysis)]).toEqual([await clean, []]);
    const lines = log.split('\n');
    for (const evidence of analysis.incidents[0].chain.flatMap((step) => step.evidence))
      expect(lines[evidence.line - 1]).toContain(/[A-Za-z_]{6,}/.exec(evidence.text)![0]);
  });
});

test.each(["Grafana's CSV for Excel", 'a search response, pretty and newest first'])(
  '%s gives the same analysis in small chunks, in gzip and in UTF-16',
  async (form) => {
    const log = text(EXPORTS[form](recordsOf('hicache-crash-loop')));
    const bytes = Buffer.from(log);
    const read = (stream: Buffer[]) => analyse({ name: 'log', stream });
    const whole = await read([bytes]);
    expect(await read(times(Math.ceil(bytes.length / 777), (n) => bytes.subarray(777 * n, 777 * n + 777)))).toEqual(
      whole,
    );
    expect(await read([gzipSync(Buffer.from(`\ufeff${log}`, 'utf16le'))])).toEqual(whole);
  },
);

describe('a CSV', () => {
  test('may have a title, and a traceback in one cell, whose lines are cited', async () => {
    const rows = [prefill(0), crash(1, OOM).join('\n'), at(2, 'bye')].map((message, n) => `${iso(n)},${cell(message)}`);
    const analysis = await diagnose(['Logs of "prod, 18 June', '', 'Timestamp,Message', rows.reverse()]);
    expect([analysis.incidents[0].chain[0].evidence[0].line, analysis.sources[0].formats]).toEqual([10, ['csv']]);
  });

  test.each(['forward', 'newest first too'])('that is newest first may have its rows of one time %s', async (ties) => {
    const traceback = crash(20, 'KeyError: 1', { frames: ['sglang/models/x.py:load_weights'] });
    const rows = [
      (ties === 'forward' ? traceback : traceback.toReversed()).map((line) => `${iso(20)},${cell(line)}`),
      times(10, (n) => `${iso(10 - n)},${cell(at(10 - n, 'Load weight begin.', 'TP0'))}`),
    ];
    expect(outline(await diagnose(['time,log', rows])).incidents).toEqual(['model-load-failure']);
  });

  test('that is cut loses only its last row', async () => {
    const analysis = await diagnose(['time,message', `${iso(0)},${cell(prefill(0))}`, `${iso(1)},"[2026-06`]);
    expect([analysis.totals.prefillBatches, analysis.notes]).toEqual([
      1,
      [{ id: 'damaged-export', count: 1, unread: true, text: expect.stringContaining('at line 3') }],
    ]);
  });

  test("in a folder is read if it is a log, but not if it holds results or sgltriage's metrics", async () => {
    const { stdout: metrics } = await sgltriage(['metrics', '-f', 'csv'], { input: text(serving(0)) });
    const folder = scratch({
      'export.csv': text(['time,message', `${iso(0)},${cell(prefill(0))}`]),
      'results.csv': `name,error\nx,${OOM}\n`,
      'metrics.csv': metrics,
    });
    const { sources, incidents } = await analyse(folder);
    expect([metrics.includes(',line'), sources.map(({ name }) => name), incidents]).toEqual([
      true,
      [`${folder}/export.csv`],
      [],
    ]);
  });
});

describe('a search response', () => {
  const hit = (second: number, message: string) => ({ '@timestamp': iso(second), message });

  test.skipIf(IN_PART)('of many megabytes on one line, in any order, is read whole and in order', async () => {
    const hits = times(30_000, (n) =>
      hit((n * 7919) % 30_000, prefill((n * 7919) % 30_000, { tokens: 300, pd: false })),
    );
    const log = response([...crash(30_000, OOM).map((line) => hit(30_000, line)), ...hits]);
    const analysis = await diagnose(log);
    expect([log.length > 8e6, analysis.totals.prefillBatches, noteIds(analysis), analysis.clock.assumptions]).toEqual([
      true,
      30_000,
      [],
      [],
    ]);
    expect(analysis.incidents).toMatchObject([{ rootCause: { id: 'gpu-oom' }, state: 'ongoing' }]);
  });

  test('that is cut keeps the hits before the cut, and the lines after it', async () => {
    const cut = response(times(5, (n) => hit(n, prefill(n)))).slice(0, -50);
    const analysis = await diagnose([cut, crash(9, OOM)]);
    expect([
      analysis.totals.prefillBatches,
      noteIds(analysis),
      analysis.incidents[0].chain[0].evidence[0].line,
    ]).toEqual([4, ['damaged-export'], 7]);
  });

  test.each([
    ['a Markdown fence', '```json\n', '\n```'],
    ['headers and a prompt', 'HTTP/1.1 200 OK\r\nDate: Thu, 18 Jun 2026 21:00:00 GMT\r\n\r\n', 'me@host:~$ '],
  ])('may have %s around it', async (_, before, after) => {
    const log = response([hit(9, OOM), hit(1, prefill(1)), hit(0, prefill(0))]);
    const { sources, incidents, notes } = await diagnose(before + log + after);
    expect([sources[0].formats, incidents[0].chain[0].evidence[0].line, notes]).toEqual([
      ['search-response'],
      before.split('\n').length,
      [],
    ]);
  });

  test.each([
    ['timed out', response([hit(0, prefill(0))], { timed_out: true }), 'timed out'],
    ['lost a shard', response([hit(0, prefill(0))], { _shards: { failed: 1 } }), 'shards'],
    ['is one page', response([hit(0, prefill(0))]).replace('"total":1', '"total":{"value":2500}'), '1 of 2,500 hits'],
  ])('that %s says so', async (_, log, words) => {
    expect((await diagnose(log)).notes).toEqual([
      { id: 'partial-export', count: 1, unread: true, text: expect.stringContaining(words) },
    ]);
  });
});

describe("stern's prefix", () => {
  test('names workers by their pods, and keeps namespaces apart', async () => {
    expect(names(await diagnose([`llm-0 main ${prefill(0)}`, `llm-1 main ${prefill(0)}`]))).toEqual(['llm-0', 'llm-1']);
    expect(names(await diagnose([`a llm-0 main ${prefill(0)}`, `b llm-0 main ${prefill(0)}`]))).toHaveLength(2);
  });

  test.each(['llm-0', 'llm-7d9c5b6f4-x2x4z'])('is known on %s before any stamp', async (pod) => {
    const analysis = await diagnose(['Traceback (most recent call last):', OOM].map((line) => `${pod} main ${line}`));
    expect([names(analysis), outline(analysis).incidents]).toEqual([[pod], ['gpu-oom']]);
  });

  test('is not seen in ordinary words', async () => {
    const { sources } = await diagnose([prefill(0), 'gpu-0 is lost', `loading weights ${prefill(1)}`, '- a list item']);
    expect(sources[0].formats).toEqual(['plain']);
  });
});

test("a cloud console's copy of one second is put in order by its nanoseconds", async () => {
  const lines = crash(0, 'KeyError: 1', { frames: ['sglang/models/x.py:load_weights'] });
  const copy = lines.map((line, n) => `ERROR 2026-06-18T20:00:00.00000000${n}Z ${line.trimStart()}`);
  for (const order of [copy, copy.toReversed()])
    expect(outline(await diagnose(order)).incidents).toEqual(['model-load-failure']);
});

describe("Docker's pieces of a long line", () => {
  const long = launch(0, `sizes=[${'1234, '.repeat(6000)}], tp_size=8`).match(/.{1,16384}/g)!;
  type Write = (text: string, stream: 'stdout' | 'stderr', more: boolean) => string;
  const journal = (MESSAGE: string, stream: string, more: boolean) => ({
    __REALTIME_TIMESTAMP: '1781812800000000',
    CONTAINER_NAME: 'llm',
    PRIORITY: stream === 'stdout' ? '6' : '3',
    ...(more ? { CONTAINER_PARTIAL_MESSAGE: 'true' } : {}),
    MESSAGE,
  });
  const pairs = (fields: object, indent = '') =>
    Object.entries(fields)
      .map(([key, value]) => `${indent}${key}=${value}`)
      .join('\n');

  describe.each<[string, Write]>([
    ['json-file', (log, stream, more) => JSON.stringify({ log: more ? log : `${log}\n`, stream, time: iso(0) })],
    ['fluentd', (log, source, more) => JSON.stringify({ log, source, partial_last: String(!more) })],
    ['journal JSON', (...piece) => JSON.stringify(journal(...piece))],
    ['journal export', (...piece) => `${pairs(journal(...piece))}\n`],
    ['verbose journal', (...piece) => `Thu 2026-06-18 20:00:00.000000 UTC [s=1]\n${pairs(journal(...piece), '    ')}`],
  ])('in %s', (_, write) => {
    test("are joined round the other stream's lines", async () => {
      const { workers, totals } = await diagnose(
        long.map((piece, n) => [write(piece, 'stderr', n < long.length - 1), write(prefill(n), 'stdout', false)]),
      );
      expect([workers.map(({ config }) => config?.tp_size), totals.prefillBatches]).toEqual([
        expect.arrayContaining([8]),
        long.length,
      ]);
    });

    test('are read when the log ends before the line does', async () => {
      expect(outline(await diagnose(write(OOM.padEnd(16_384), 'stderr', true))).incidents).toEqual(['gpu-oom']);
    });
  });
});
