import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { CLI, fixturePath, fixtureText, scratch, sgltriage } from '../support/cli.js';
import { at, crash, decode, diagnose, launch, outline, prefill, serving, text, times } from '../support/lines.js';
import { describeWith } from '../support/programs.js';
import { essence, journalFields, recordsOf } from '../support/records.js';
import { IN_PART } from '../support/sample.js';

const journal = fixtureText('queue-meltdown');
const clean = await analyse({ name: 'log', stream: [journal] });
const read = (bytes: Buffer | string) => analyse({ name: 'log', stream: [bytes] });
const noteIds = ({ notes }: typeof clean) => notes.map(({ id }) => id);

test.each<[string, Buffer | string]>([
  ['gzip', gzipSync(journal)],
  ['two gzip members', Buffer.concat([gzipSync(journal.slice(0, 9999)), gzipSync(journal.slice(9999))])],
  ['CRLF', journal.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\ufeff${journal}`],
  ['UTF-16', Buffer.from(`\ufeff${journal}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${journal}`, 'utf16le').swap16()],
  ['UTF-16 in gzip', gzipSync(Buffer.from(`\ufeff${journal}`, 'utf16le'))],
  ['invalid UTF-8', Buffer.from(journal.replaceAll(' GB\n', ' GB \xff\xc3\n'), 'latin1')],
  ['runs of NULs', journal.replace(/^(?=Jun 18 20:07:4)/gm, '\0'.repeat(500))],
  ['a hole at its start', Buffer.concat([Buffer.alloc(3_000_000), Buffer.from(journal)])],
  ['no last newline', journal.trimEnd()],
])('%s gives the very same analysis', async (_, bytes) => {
  expect(await read(bytes)).toEqual(clean);
});

describeWith(['zstd', 'xz'], 'other compressors', () => {
  const pack = (program: string, input = journal) => execFileSync(program, ['-c'], { input });

  test.each(['zstd', 'xz'])('%s is told by its first bytes', async (program) => {
    expect(await read(pack(program))).toEqual(clean);
  });

  test('a zstd window that is too large is named, with the way round it', async () => {
    const input = execFileSync('zstd', ['-c', '--long=31'], { input: journal });
    expect(await sgltriage([], { input })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/over the limit of 2,046 MiB.*zstd -dc --long=31/),
    });
  });

  test.each(['gzip', 'zstd', 'xz'])('a cut %s archive costs only its end', async (program) => {
    const tail = text(times(9000, (n) => at(900, `filler ${Math.sin(n)}`)));
    const packed = program === 'gzip' ? gzipSync(journal + tail) : pack(program, journal + tail);
    const analysis = await read(packed.subarray(0, -2000));
    expect([outline(analysis), noteIds(analysis)]).toEqual([
      outline(clean),
      expect.arrayContaining(['damaged-archive']),
    ]);
  });
});

test('records glued behind progress bars are read', async () => {
  const bar = 'Capturing batches (bs=8):  50%|█████     | 1/2 [00:01<00:01,  1.20it/s]';
  const { totals, incidents } = await diagnose([
    `\r${bar}\r${bar}${prefill(0)}`,
    `${bar}${decode(1)}`,
    `\r${bar}RuntimeError: CUDA error: out of memory`,
  ]);
  expect([totals.lines, totals.prefillBatches, totals.decodeBatches, incidents[0].chain[0].evidence[0].line]).toEqual([
    3, 1, 1, 3,
  ]);
});

describe('several files', () => {
  test('a rotated set is one worker, in any order and from its folder', async () => {
    const lines = recordsOf('hicache-crash-loop')
      .filter(({ service }) => service === 'prefill')
      .map(({ message }) => message);
    const folder = scratch({
      'prefill.log.2.gz': gzipSync(text(lines.slice(0, 60))),
      'prefill.log.1': text(lines.slice(60, 150)),
      'prefill.log': text(lines.slice(150)),
      'README.md': 'RuntimeError: CUDA error: out of memory',
    });
    const shuffled = await analyse(
      ['prefill.log.1', 'prefill.log', 'prefill.log.2.gz', 'prefill.log'].map((name) => path.join(folder, name)),
    );
    expect([essence(shuffled), shuffled.workers.map(({ name }) => name)]).toEqual([
      essence(await diagnose(lines)),
      ['prefill'],
    ]);
    expect(await analyse(folder)).toEqual(shuffled);
  });

  test('files of one name in two folders are two workers', async () => {
    const { workers, incidents } = await analyse(
      scratch({ 'a/server.log': text([serving(0), crash(20, 'KeyError: 1')]), 'b/server.log': text(serving(0, 60)) }),
    );
    expect([workers.map(({ health }) => health), incidents[0].state]).toEqual([['down', 'serving'], 'ongoing']);
  });

  test('- stands for standard input beside files', async () => {
    const { stdout } = await sgltriage(['-', fixturePath('reference-line'), '-f', 'json'], {
      input: text(crash(0, 'KeyError: 1')),
    });
    const { incidents, totals } = JSON.parse(stdout);
    expect([incidents[0].chain[0].evidence[0].source, totals.prefillBatches]).toEqual(['-', 1]);
  });
});

describe('bad input', () => {
  test('a missing file is named, and the rest is still analysed', async () => {
    const { status, stdout, stderr } = await sgltriage(['nope.log', fixturePath('queue-meltdown')]);
    expect([status, stderr]).toEqual([2, 'sgltriage: Cannot read nope.log: no such file or folder. Check the path.\n']);
    expect(stdout).toContain('unbounded-queue');
  });

  test.each([
    ['empty input', '', 'The input is empty'],
    [
      'a foreign log',
      '10.0.0.1 - - [18/Jun/2026:20:00:00 +0000] "POST /v1/completions HTTP/1.1" 500 12\n',
      'SAMPLE      10.0.0.1',
    ],
    [
      "another Python server's log",
      'INFO:     10.0.0.1:5 - "POST /v1/completions HTTP/1.1" 200 OK\n',
      'No SGLang line',
    ],
    ['a binary file', Buffer.from(times(4096, (n) => (n * 7) % 256)), 'is binary data'],
  ])('%s exits 3 and says what to try', async (_, input, message) => {
    const { status, stdout, stderr } = await sgltriage([], { input });
    expect([status, stderr]).toEqual([3, '']);
    expect(stdout).toContain(message);
    expect(stdout).toContain("journalctl -a -u 'sglang-*'");
  });

  test('a broken JSON line costs only that line', async () => {
    const lines = recordsOf('queue-meltdown').map((record) => JSON.stringify(journalFields(record)));
    const analysis = await diagnose(lines.with(3, lines[3].slice(0, 80)));
    expect([essence(analysis), analysis.notes]).toEqual([
      essence({ ...clean, totals: { ...clean.totals, failedAtLeast: true } }),
      [{ id: 'broken-json', count: 1, unread: true, text: expect.stringContaining('line 4') }],
    ]);
  });

  test('suppressed messages are reported as lost evidence', async () => {
    const { notes } = await diagnose([
      prefill(0),
      'Jun 18 20:00:01 gpu01 systemd-journald[9]: Suppressed 4312 messages from sglang.service',
    ]);
    expect(notes).toEqual([
      {
        id: 'suppressed-messages',
        count: 4312,
        unread: true,
        text: expect.stringContaining('4,312 messages, first from sglang.service'),
      },
    ]);
  });

  test("other services' failures in a whole journal raise no alarm", async () => {
    const foreign = [
      'systemd[1]: Started backup.service - Backup.',
      'backup[90]: Traceback (most recent call last):',
      'backup[90]:   File "/opt/backup.py", line 1, in <module>',
      "backup[90]: ModuleNotFoundError: No module named 'boto3'",
      'systemd[1]: backup.service: Main process exited, code=exited, status=1/FAILURE',
    ];
    const log = [fixtureText('planned-restart').trimEnd(), foreign.map((line) => `Jun 18 20:09:00 gpu01 ${line}`)];
    expect(outline(await diagnose(log))).toEqual({ verdict: 'healthy', incidents: [], warnings: [] });
  });

  test('a closed pipe is silent', async () => {
    const child = spawn(process.execPath, [CLI, '-f', 'json', '-v'], { stdio: 'pipe' });
    child.stdout.destroy();
    child.stdin.end(journal);
    const [stderr] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect(stderr).toEqual([]);
  });

  test.skipIf(IN_PART)('Ctrl-C on a pipe prints the diagnosis so far', async () => {
    const child = spawn(process.execPath, [CLI], { stdio: 'pipe' });
    // Far more than a pipe holds, so when the write is done the journal before it has been read.
    await new Promise((resolve) => child.stdin.write(journal + '\n'.repeat(2 ** 21), resolve));
    child.kill('SIGINT');
    const [stdout, [status]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
    expect([status, stdout.join('')]).toEqual([1, expect.stringContaining('unbounded-queue')]);
  });
});

describe.skipIf(IN_PART)('limits', () => {
  test('a line of 83 KB is read whole', async () => {
    const { workers, notes } = await diagnose(launch(0, `sizes=[${'1234, '.repeat(14_000)}], tp_size=8`));
    expect([workers[0].config?.tp_size, notes]).toEqual([8, []]);
  });

  test('a huge line is truncated, and later lines keep their numbers', async () => {
    const analysis = await read(text(['x'.repeat(5_000_000), crash(0, 'KeyError: 1')]));
    expect([noteIds(analysis), analysis.incidents[0].chain[0].evidence[0].line]).toEqual([['line-limit'], 7]);
  });

  test('a huge traceback keeps its two ends', async () => {
    const analysis = await diagnose(
      crash(0, 'RecursionError: too deep', {
        frames: [...times(20_000, () => 'a.py:f'), 'sglang/models/x.py:load_weights'],
      }),
    );
    expect([noteIds(analysis), outline(analysis).incidents]).toEqual([['traceback-limit'], ['model-load-failure']]);
  });

  test('too many kinds of unknown error are cut off', async () => {
    const word = (n: number) => [...String(n)].map((digit) => 'ghijklmnop'[Number(digit)]).join('');
    expect(noteIds(await diagnose(times(1100, (n) => at(0, `ERROR ${word(n)}`, 'TP0'))))).toEqual(['template-limit']);
  });

  test('a one-minute incident survives a week of other lines', async () => {
    const day = 86_400;
    const week = times(7 * 1440, (n) => [
      prefill(day + 60 * n, { tokens: 100 }),
      at(day + 60 * n, 'Abort request 1', ''),
      at(day + 60 * n + 30, 'Abort request 2', ''),
    ]);
    const analysis = await diagnose([recordsOf('queue-meltdown').map(({ message }) => message), week]);
    const [found, expected] = [analysis, clean].map(({ incidents: [{ rootCause, start, impact, chain }] }) => [
      rootCause.id,
      start,
      impact.failedRequests,
      chain.map(({ summary }) => summary),
    ]);
    expect([found, noteIds(analysis)]).toEqual([expected, ['finding-limit']]);
  });
});

test.skipIf(IN_PART)('a newest-first log too large for memory keeps a traceback that spans its blocks', async () => {
  const frames = ['sglang/models/x.py:load_weights', ...times(2400, () => `${'deep/'.repeat(90)}a.py:f`)];
  const lines = [serving(0, 200), crash(200, 'KeyError: 1', { frames }), serving(300, 200)].flat();
  const journal = lines.map((line) => `Jun 18 ${/\d\d:\d\d:\d\d/.exec(line)?.[0] ?? '20:03:20'} h python3[5]: ${line}`);
  const [reversed, forward] = [await diagnose(journal.toReversed()), await diagnose(journal)];
  expect([essence(reversed), outline(reversed).incidents]).toEqual([essence(forward), ['model-load-failure']]);
});
