import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { fixturePath, scratch, sgltriage } from '../support/cli.js';
import { crash, outline } from '../support/lines.js';
import { describeWith, findProgram } from '../support/programs.js';
import { essence, exportFormat, journalFields, recordsOf } from '../support/records.js';

const MODES = [
  'short',
  'short-precise',
  'short-iso',
  'short-iso-precise',
  'short-full',
  'short-monotonic',
  'short-delta',
  'short-unix',
  'with-unit',
  'cat',
  'json',
  'json-pretty',
  'json-seq',
  'json-sse',
  'export',
  'verbose',
];
const FORMS = [
  ...MODES.flatMap((mode) => [`-o ${mode}`, `-o ${mode} -a`, `-o ${mode} -r -a`]),
  ...['short', 'short-iso', 'with-unit', 'short-monotonic'].map((mode) => `-o ${mode} --no-hostname`),
];

describeWith(['journalctl', 'systemd-journal-remote'], 'the real journalctl', () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-journal-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  const made = new Set<string>();
  function journal(name: string, entries = () => recordsOf(name).map(journalFields)) {
    const file = path.join(folder, `${name}.journal`);
    if (!made.has(name))
      execFileSync(findProgram('systemd-journal-remote')!, ['-o', file, '-'], {
        input: exportFormat(entries()),
        stdio: 'pipe',
      });
    made.add(name);
    return file;
  }
  const print = (file: string, flags: string, TZ = 'UTC') =>
    execFileSync('journalctl', ['--file', file, ...flags.split(' ')], {
      env: { ...process.env, TZ },
      maxBuffer: 2 ** 28,
    });
  const read = (output: Buffer) => analyse({ name: '-', stream: [output] });

  test.each(['meltdown-then-bad-fix', 'host-oom-kill'].flatMap((name) => FORMS.map((flags) => [name, flags])))(
    '%s printed with %s',
    async (name, flags) => {
      const expected = essence(await analyse(fixturePath(name)));
      const found = essence(await read(print(journal(name), flags)));
      // Without -a the JSON forms hide the start-up arguments, which the warnings are about.
      const hidesArguments = flags.includes('json') && !flags.includes('-a');
      // And verbose hides the router's coloured lines, so its requests go uncounted.
      if (flags === '-o verbose')
        expect(found.incidents.map(({ id }) => id)).toEqual(expected.incidents.map(({ id }) => id));
      else expect(found).toEqual(hidesArguments ? { ...expected, warnings: [] } : expected);
    },
  );

  test.each(['json', 'json-pretty', 'export', 'verbose', 'short -r'])(
    'cites the line that sed would show in -o %s',
    async (mode) => {
      const output = print(journal('queue-meltdown'), `-a -o ${mode}`);
      const { chain } = (await read(output)).incidents[0];
      const { line, text } = chain.find(({ role }) => role === 'cause')!.evidence[0];
      expect(output.toString().split('\n')[line - 1]).toContain(text);
    },
  );

  test('says when -a would have shown more', async () => {
    const notes = async (flags: string) =>
      (await read(print(journal('queue-meltdown'), flags))).notes.map(({ id }) => id);
    expect(await notes('-o json')).toEqual(['hidden-messages']);
    expect(await notes('-o json -a')).toEqual([]);
  });

  test.each(['short', 'short-full', 'short-iso'])('finds the zone of -o %s from the lines themselves', async (mode) => {
    const { incidents } = await read(print(journal('queue-meltdown'), `-o ${mode}`, 'Asia/Tokyo'));
    expect(incidents.map(({ start }) => start)).toEqual(['2026-06-18T20:07:44.000Z']);
  });

  test.each(['-o short', '-o short -r', '-o json', '-o export', '-o verbose -a', '-o cat'])(
    'reads a traceback that is one message with %s',
    async (flags) => {
      const [first, ...rest] = recordsOf('planned-restart')
        .slice(0, 100)
        .filter(({ service }) => service === 'prefill')
        .reverse();
      const message = crash(600, 'KeyError: 7', { frames: ['sglang/srt/models/tiny.py:load_weights'] }).join('\n');
      const file = journal('multi-line', () =>
        [...rest.reverse(), { ...first, time: first.time + 500_000, message }].map(journalFields),
      );
      expect(outline(await read(print(file, flags))).incidents).toEqual(['model-load-failure']);
    },
  );

  test('keeps hosts apart and reads across boots', async () => {
    const second = (fields: Record<string, string>) => ({
      ...fields,
      _HOSTNAME: 'gpu02',
      _BOOT_ID: 'f'.repeat(32),
      __REALTIME_TIMESTAMP: String(Number(fields.__REALTIME_TIMESTAMP) + 3_600_000_000),
    });
    const file = journal('two-hosts', () => [
      ...recordsOf('planned-restart').map(journalFields),
      ...recordsOf('transport-failure').map(journalFields).map(second),
    ]);
    const output = print(file, '-o short');
    expect(output.toString()).toContain('-- Boot ');
    const { incidents, workers } = await read(output);
    expect(incidents.map(({ rootCause: { id, worker } }) => [id, worker])).toEqual([
      ['kv-transport-failure', 'sglang-dsv4-prefill@gpu02'],
    ]);
    expect(workers).toHaveLength(6);
  });

  test('reads a .journal file', async () => {
    expect(essence(await analyse(journal('host-oom-kill')))).toEqual(
      essence(await analyse(fixturePath('host-oom-kill'))),
    );
  });

  test("-u fetches a unit's last start when it lies days before the window", async () => {
    const DAY = 86_400_000;
    const records = recordsOf('queue-meltdown');
    const up = records.findLastIndex(({ message }) => message.includes('fired up'));
    const later = (days: number) => (record) => ({
      ...record,
      time: record.time + days * DAY,
      message: record.message.replace('2026-06-18', `2026-06-${18 + days}`),
    });
    const stale = (record) => ({ ...record, message: record.message.replace(/tp_size(\D+)\d/, 'tp_size$12') });
    const [start, rest] = [records.slice(0, up + 1), records.slice(up + 1)];
    const file = journal('old-start', () =>
      [...start.map(stale), ...start.map(later(2)), ...rest.map(later(5))].map(journalFields),
    );
    const bin = scratch({ journalctl: `#!/bin/sh\nexec ${findProgram('journalctl')} --file ${file} "$@"\n` });
    chmodSync(path.join(bin, 'journalctl'), 0o755);
    const { stdout } = await sgltriage(
      ['-u', 'sglang-*', '--since', '2026-06-23 20:08Z', '--until', '2026-06-23 20:09Z', '-f', 'json'],
      { env: { PATH: `${bin}:${process.env.PATH}` } },
    );
    const [found, whole] = [JSON.parse(stdout), await analyse(fixturePath('queue-meltdown'))];
    const configs = ({ workers }) => Object.fromEntries(workers.map(({ role, config }) => [role, config]));
    expect(configs(found)).toEqual(configs(whole));
    expect(found.incidents.map(({ actions }) => actions[0].changes)).toEqual([whole.incidents[0].actions[0].changes]);
    expect(found.clock.start).toMatch(/T20:08/);
  });

  test("-u runs journalctl for the units and for the kernel's lines, with no shell", async () => {
    const script = `#!/bin/sh\nprintf '%s\\n' "$@" >> "$0.args"\nexec ${findProgram('journalctl')} --file ${journal('host-oom-kill')} "$@"\n`;
    const bin = scratch({ journalctl: script });
    chmodSync(path.join(bin, 'journalctl'), 0o755);
    const { status, stdout } = await sgltriage(
      ['-u', 'sglang-*', '-u', '$(reboot)', '--since', '2026-06-18 20:00:00 UTC', '-f', 'json'],
      { env: { PATH: `${bin}:${process.env.PATH}` } },
    );
    const [{ rootCause, chain }] = JSON.parse(stdout).incidents;
    expect([status, rootCause.id, rootCause.confidence, chain[0].evidence[0].source]).toEqual([
      1,
      'host-oom',
      'firm',
      'journalctl -k',
    ]);
    expect(readFileSync(path.join(bin, 'journalctl.args'), 'utf8').split('\n')).toEqual(
      expect.arrayContaining(['--all', '$(reboot)', `--since=@${Date.parse('2026-06-18T19:30Z') / 1000}`]),
    );
  });
});

test('-u without journalctl says what to do', async () => {
  const { status, stderr } = await sgltriage(['-u', 'sglang'], { env: { PATH: scratch() } });
  expect([status, stderr]).toEqual([2, expect.stringContaining('journalctl was not found')]);
});
