import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyse, type Analysis } from '../../src/index.js';
import { fixtureText, scratch, sgltriage } from '../support/cli.js';
import { ENVELOPES, EXPORTS } from '../support/envelopes.js';
import { crash, outline, serving, text, times } from '../support/lines.js';
import { describeWith } from '../support/programs.js';
import { essence, messagesOf, recordsOf } from '../support/records.js';
import { jsonLines } from '../support/running.js';
import { sample } from '../support/sample.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';
const noise = (bytes: number) => Buffer.from(times(bytes, (n) => (n * 7) % 256));
/** A core file has old log lines in it, and may well begin with nothing but text and NULs. */
const CORE = Buffer.concat([
  Buffer.from('\x7fELF'),
  Buffer.alloc(5000),
  Buffer.from(text(['', serving(0), crash(30, OOM)])),
]);
const noteIds = ({ notes }: Analysis) => notes.map(({ id }) => id);

const records = recordsOf('queue-meltdown');
const prefill = messagesOf(records, 'prefill');
const FILES = {
  'logs/decode.log': text(messagesOf(records, 'decode')),
  'logs/prefill.log': text(prefill.slice(100)),
  'logs/prefill.log.1.gz': gzipSync(text(prefill.slice(0, 100))),
  [`logs/${'long/'.repeat(30)}router.log`]: text(messagesOf(records, 'router')),
  'logs/README.md': OOM,
  'logs/._decode.log': noise(300),
};
const tar = (files: Record<string, string | Buffer>, ...flags: string[]) =>
  execFileSync('tar', ['-c', ...flags, '-f', '-', '.'], { cwd: scratch(files) });

describeWith(['tar', 'zstd', 'xz'], 'a tar archive', () => {
  test.each([
    ['x.tar', '--format=gnu'],
    ['x.tar', '--format=pax'],
    ['x.tgz', '-z'],
    ['x.tar.zst', '--zstd'],
    ['x.tar.xz', '-J'],
  ])('%s (%s) gives the analysis of its folder, from a folder or a pipe', async (name, flag) => {
    const unpacked = scratch(FILES);
    const archive = tar(FILES, flag);
    const folder = scratch({ [name]: archive });
    const expected = JSON.stringify(await analyse(unpacked));
    expect(JSON.parse(expected).workers).toMatchObject([{ name: 'decode' }, { name: 'prefill' }, { name: 'router' }]);
    expect(JSON.stringify(await analyse(folder))).toBe(expected.replaceAll(unpacked, `${folder}/${name}`));
    expect(JSON.stringify(await analyse({ name: '-', stream: [archive] }))).toBe(
      expected.replaceAll(`${unpacked}/`, ''),
    );
  });

  test('may hold archives, exports, links and core files', async () => {
    const folder = scratch({
      'gpu01.tgz': tar({ 'server.log': text(serving(0)) }, '-z'),
      'gpu02.csv': text(['time,message', serving(0).map((line) => `,"${line.replaceAll('"', '""')}"`)]),
      core: CORE,
    });
    symlinkSync('core', path.join(folder, 'link.log'));
    const analysis = await analyse({
      name: 'all.tar',
      stream: [execFileSync('tar', ['-cf', '-', '.'], { cwd: folder })],
    });
    expect([analysis.verdict, analysis.sources.map(({ name, formats }) => [name, ...formats]).sort()]).toEqual([
      'healthy',
      [
        ['all.tar/core', 'binary'],
        ['all.tar/gpu01.tgz/server.log', 'plain'],
        ['all.tar/gpu02.csv', 'csv'],
      ],
    ]);
  });

  test('that is cut costs only its end', async () => {
    const archive = tar({ 'a.log': text([crash(0, OOM), serving(10, 400)]) });
    const analysis = await analyse({ name: 'x.tar', stream: [archive.subarray(0, 20_000)] });
    expect([outline(analysis).incidents, noteIds(analysis)]).toEqual([
      ['gpu-oom'],
      expect.arrayContaining(['damaged-archive']),
    ]);
  });

  test('without a log says so', async () => {
    expect(await sgltriage([], { input: tar({ 'README.md': OOM }) })).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('no log in the archive'),
    });
  });

  const FORMS: [string, () => string | Buffer][] = [
    ['x.tgz', () => tar(FILES, '-z')],
    ['x.csv', () => text(EXPORTS["Datadog's CSV"](records))],
    ['x.json', () => text(EXPORTS["Loki's response"](records))],
    ['x.txt', () => text(ENVELOPES["a cloud console's copy"](records))],
  ];
  test.each(sample(FORMS, 1))('every command reads %s', async (name, make) => {
    const input = make();
    const cwd = scratch({ [name]: input });
    const run = (...args: string[]) => sgltriage([...args, name], { cwd });
    const expected = essence(await analyse(path.join(cwd, name)));
    expect(expected.incidents).toMatchObject([{ id: 'unbounded-queue' }]);
    for (const { stdout } of [await run('watch', '-f', 'json'), await sgltriage(['watch', '-f', 'json'], { input })])
      expect(essence(jsonLines(stdout).at(-1).diagnosis)).toEqual(expected);
    expect((await run('metrics', '-f', 'csv')).stdout.match(/,prefill,/g)?.length).toBeGreaterThanOrEqual(
      expected.totals.prefillBatches,
    );
    expect(await run('trace', /room=(\d+)/.exec(fixtureText('queue-meltdown'))![1])).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(await run('check')).toMatchObject({ status: 1, stdout: expect.stringContaining('unbounded-queue') });
    expect(await run('report', '-o', 'report.md')).toMatchObject({ status: 0 });
    expect(await run('capture', '-o', 'case')).toMatchObject({ status: 0 });
  });
});

describe('binary data', () => {
  test.each<[string, Buffer, string]>([
    ['a program', readFileSync('/bin/sh'), 'Pass the log itself'],
    ['a core file', CORE, 'Pass the log itself'],
    ['a core file in gzip', gzipSync(CORE), 'Pass the log itself'],
    ['a bzip2 file', Buffer.from(`BZh91AY&SY\n${OOM}\n`), 'Unpack it'],
    ['noise with an error in it', Buffer.concat([noise(3000), Buffer.from(`\n${OOM}\n`)]), 'Pass the log itself'],
    ['nothing but NULs', Buffer.alloc(100_000), 'Pass the log itself'],
  ])('is never diagnosed: %s', async (_, input, advice) => {
    const { status, stdout } = await sgltriage(['-f', 'json'], { input });
    expect([status, JSON.parse(stdout).notes]).toMatchObject([
      3,
      [{ id: 'binary-input', text: expect.stringContaining(advice) }],
    ]);
  });

  test('is not read beyond its start', async () => {
    let chunks = 0;
    function* endless() {
      for (yield CORE; ; chunks++) yield noise(1000);
    }
    expect([(await analyse({ name: 'core', stream: endless() })).verdict, chunks < 100]).toEqual([
      'inconclusive',
      true,
    ]);
  });

  test('beside a log gets one note, and leaves the verdict alone', async () => {
    const folder = scratch({ 'server.log': text(serving(0)), 'core.1': CORE });
    writeFileSync(path.join(folder, 'core.2'), CORE);
    const { verdict, notes } = await analyse(folder);
    expect([verdict, notes]).toEqual([
      'healthy',
      [{ id: 'binary-input', count: 2, text: expect.stringContaining('core.1 and 1 other file') }],
    ]);
  });

  test('at the start of a log does not hide it', async () => {
    const analysis = await analyse({ name: 'log', stream: [noise(4096), `\n${fixtureText('queue-meltdown')}`] });
    expect([outline(analysis).incidents, noteIds(analysis)]).toEqual([
      ['unbounded-queue'],
      ['not-text', 'hidden-messages'],
    ]);
  });
});
