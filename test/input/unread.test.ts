import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyse, type Analysis } from '../../src/index.js';
import { scratch, sgltriage } from '../support/cli.js';
import {
  at,
  crash,
  diagnose,
  diagnoseFiles,
  iso,
  outline,
  routerReply,
  serving,
  text,
  times,
} from '../support/lines.js';
import { describeWith } from '../support/programs.js';

const HEALTHY = serving(0, 40);
const CRASHED = [...HEALTHY, ...crash(41, 'torch.OutOfMemoryError: CUDA out of memory.')];
const NOISE = Buffer.from(times(4096, (n) => (n * 7) % 256));
const unread = ({ notes }: Analysis) => notes.filter((note) => note.unread).map(({ id, text }) => `${id}: ${text}`);
const read = (...stream: (string | Buffer)[]) => analyse({ name: 'log', stream });

describe.each([80, 97, 120, 150])('at %i columns', (width) => {
  const long = (cut: (line: string) => string) => (line: string) => (line.length > width ? cut(line) : line);
  const FORMS = {
    cut: long((line) => line.slice(0, width)),
    wrapped: long((line) => line.match(new RegExp(`.{1,${width}}`, 'g'))!.join('\n')),
    'cut by a pager': long((line) => `${line.slice(0, width - 1)}>`),
    'shortened with an ellipsis': long((line) => `${line.slice(0, width - 9)}…${line.slice(-8)}`),
  };

  test.each(Object.entries(FORMS))('lines that are %s are unread', async (_, form) => {
    for (const head of ['', 'Jun 18 20:00:00 gpu01 sglang-prefill[417]: '])
      expect(unread(await diagnose(HEALTHY.map((line) => form(head + line))))).toEqual([
        expect.stringMatching(new RegExp(`^cut-lines: .* at (${width}|${width - 1}) columns`)),
      ]);
  });
});

test('two cut lines of a short paste are enough, but not one that is still being written', async () => {
  const cut = HEALTHY.map((line) => line.slice(0, 80));
  expect(unread(await diagnose(cut.slice(1, 3)))).toEqual([expect.stringContaining('at 80 columns')]);
  expect(unread(await diagnose([HEALTHY, cut[0]]))).toEqual([]);
});

test.each<[string, string | Buffer]>([
  ['half a character of a progress bar', Buffer.from('Loading:  50%|\xe2\x96\x88\xe2\x96 | 1/2\n', 'latin1')],
  ['a hole', `${'\0'.repeat(900)}\n`],
  [
    'a request log past the limit',
    `${at(41, `Receive: obj=GenerateReqInput(rid='a', text='${'x'.repeat(2 ** 20)}`)}\n`,
  ],
  ['a prompt that quotes a log', `${JSON.stringify({ event: 'request.received', rid: 'a', text: HEALTHY[0] })}\n`],
  ['broken JSON that a program printed', '{"temperature": 0.7,\n'],
  ['lines padded to one width', text(serving(42).map((line) => line.padEnd(240)))],
])('%s is not unread', async (_, extra) => {
  expect(unread(await read(text(HEALTHY), extra))).toEqual([]);
});

test.each<[string, Buffer[], RegExp]>([
  ['UTF-16 behind UTF-8', [Buffer.from(text(HEALTHY)), Buffer.from(text(CRASHED), 'utf16le')], /line 61.*UTF-16/],
  ['UTF-16 without a mark', [Buffer.from(text(CRASHED), 'utf16le')], /line 1\..*iconv/],
  ['gzip behind text', [Buffer.from(text(HEALTHY)), gzipSync(text(CRASHED))], /pass the two apart/],
])('%s is named', async (_, stream, message) => {
  expect(unread(await read(...stream))).toEqual([expect.stringMatching(message)]);
});

test.each<[string, string | Buffer, string[]]>([
  ['old.bz2', Buffer.concat([Buffer.from('BZh91AY&SY'), NOISE]), ['binary-input']],
  ['decode.log.br', NOISE, ['binary-input']],
  ['cut.zip', Buffer.concat([Buffer.from('PK\x03\x04'), NOISE]), ['damaged-archive']],
  ['decode.json', text(CRASHED.map((entry) => JSON.stringify({ entry }))), ['unknown-wrapping']],
  [
    'two.json',
    JSON.stringify(
      CRASHED.map((entry) => ({ entry })),
      null,
      2,
    ),
    ['unknown-wrapping'],
  ],
  ['four.json', JSON.stringify({ rows: CRASHED.map((entry) => ({ entry })) }, null, 4), ['unknown-wrapping']],
  ['latency.png', NOISE, []],
  ['cache.dat', NOISE, []],
  ['results.json', JSON.stringify([{ date: '2026-06-18 20:00:00', mean_ttft_ms: 41 }], null, 4), []],
])('%s in a folder beside a healthy log', async (name, content, ids) => {
  const { notes } = await analyse(scratch({ 'server.log': text(HEALTHY), [name]: content }));
  expect(notes.filter((note) => note.unread).map(({ id }) => id)).toEqual(ids);
});

describeWith(['zip'], 'a zip archive', () => {
  const files = { 'logs/a.log': text(HEALTHY), 'logs/b.log.gz': gzipSync(text(CRASHED)), 'README.md': 'Logs' };
  const zip = (...flags: string[]) => execFileSync('zip', ['-qr', ...flags, '-', '.'], { cwd: scratch(files) });

  test('gives the analysis of its folder', async () => {
    const folder = scratch(files);
    const analysis = await read(zip());
    expect(outline(analysis).incidents).toEqual(['gpu-oom']);
    expect(JSON.stringify(analysis)).toBe(JSON.stringify(await analyse(folder)).replaceAll(folder, 'log'));
  });

  test('with a password is unread', async () => {
    expect(unread(await read(zip('-P', 'x')))).toEqual([expect.stringContaining('it has a password')]);
  });
});

describe('an export', () => {
  const rows = CRASHED.map((line, n) => [iso(n), line]).reverse();
  const splunk = rows.map(([time, _raw]) => ({ _raw, _time: time.replace('Z', '+0000'), source: '/var/log/s.log' }));
  const insights = rows.map(([time, line]) => ({
    '@timestamp': time.slice(0, -1).replace('T', ' '),
    '@message': line,
  }));
  const cells = insights.map((row) => Object.entries(row).map(([field, value]) => ({ field, value })));
  const splunkLines = (preview: boolean) => text(splunk.map((result) => JSON.stringify({ preview, result })));

  test.each([
    ["CloudWatch Insights' indented list", JSON.stringify(insights, null, 4)],
    ['a list indented with tabs, in CRLF', JSON.stringify(insights, null, '\t').replaceAll('\n', '\r\n')],
    ['get-query-results', JSON.stringify({ results: cells, status: 'Complete' }, null, 4)],
    ["Splunk's rows", splunkLines(false)],
    ["Splunk's rows after a preview", splunkLines(true) + splunkLines(false)],
    ["Splunk's list", JSON.stringify({ preview: false, messages: [], results: splunk })],
  ])('is read: %s', async (_, log) => {
    const analysis = await read(log);
    expect([outline(analysis).incidents, analysis.totals.prefillBatches, unread(analysis)]).toEqual([
      ['gpu-oom'],
      20,
      [],
    ]);
  });

  test.each([
    [
      '--format=json',
      text(rows.map(([time, line]) => `---\ninsertId: a1\ntextPayload: '${line}'\ntimestamp: '${time}'`)),
    ],
    ['XML export', `<?xml version='1.0'?>\n<results>\n${text(rows.map(([, line]) => `<v>${line}</v>`))}</results>\n`],
  ])('that is not read is refused: %s', async (cure, input) => {
    expect(await sgltriage([], { input })).toMatchObject({ status: 2, stderr: expect.stringContaining(cure) });
  });
});

test("a router's log without stamps counts once when it is given twice", async () => {
  const log = (from: number) => times(30, (n) => routerReply(from + n, n < 10 ? 200 : 503).slice(20));
  const failures = ({ totals, workers }: Analysis) => [totals.failedRequests, workers.length];
  expect(failures(await diagnose(log(0)))).toEqual([20, 1]);
  expect(failures(await diagnose([log(0), log(0)]))).toEqual([20, 1]);
  expect(failures(await diagnoseFiles({ a: log(0), b: log(0) }))).toEqual([20, 1]);
  expect(failures(await diagnoseFiles({ a: log(0), b: log(30) }))).toEqual([40, 2]);
  expect(failures(await diagnose(times(5, () => log(0)[29])))).toEqual([5, 1]);
});
