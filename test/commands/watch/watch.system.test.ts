import { appendFileSync, chmodSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { DUMMY_KEY, fixturePath, fixtureText, scratch, sgltriage } from '../../support/cli.js';
import { crash, prefill, serving, text } from '../../support/lines.js';
import { eventually, jsonLines, startSgltriage } from '../../support/running.js';

const incident = (id: string) => [`incident-opened ${id}`, `incident-recovered ${id}`];
const BACKLOG = 'warning-opened unbounded-queue';
const BAD_FLAGS = ['inert-queue-limit', 'hicache-host-memory', 'hicache-no-benefit'].map(
  (id) => `warning-opened ${id}`,
);
const MELTDOWN = [BACKLOG, ...incident('unbounded-queue')];
const SEQUENCES: Record<string, string[]> = {
  'aborts-without-backlog': [BACKLOG, 'warning-cleared unbounded-queue', 'warning-opened client-abort'],
  'burst-that-drains': [BACKLOG, 'warning-cleared unbounded-queue'],
  'decode-pool-full': ['warning-opened kv-cache-exhausted', ...incident('kv-cache-exhausted')],
  'hicache-crash-loop': [...BAD_FLAGS, 'incident-opened invalid-config'],
  'host-oom-kill': incident('host-oom'),
  'meltdown-then-bad-fix': [
    ...MELTDOWN,
    ...BAD_FLAGS,
    ...incident('invalid-config'),
    'warning-cleared hicache-host-memory',
  ],
  'planned-restart': [],
  'prefill-slows-down': ['warning-opened throughput-collapse', ...incident('throughput-collapse')],
  'queue-meltdown': MELTDOWN,
  'real-oom-under-backlog': [
    BACKLOG,
    'incident-opened gpu-oom',
    'warning-cleared unbounded-queue',
    'incident-recovered gpu-oom',
  ],
  'reference-line': [BACKLOG],
  'scheduler-hang': incident('scheduler-hang'),
  'transport-failure': ['incident-opened kv-transport-failure'],
};
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const backlogLine = (second: number) => prefill(second, { queue: 19, pending: 220_815 });
const eventsIn = (stdout: string) => jsonLines(stdout).flatMap(({ event, id }) => (id ? `${event} ${id}` : []));

function startWatch(args: string[] = [], env = {}) {
  const running = startSgltriage(['watch', '--format', 'json', ...args], env);
  const until = (event: string) => eventually(() => expect(eventsIn(running.output.stdout)).toContain(event));
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    running.child.kill(signal);
    expect(await running.status).toBe(0);
    return jsonLines(running.output.stdout).at(-1);
  };
  return { ...running, until, stop };
}

describe('a replayed log', () => {
  test.each(Object.keys(SEQUENCES))('%s has each change once, and ends as the batch command does', async (name) => {
    const input = fixtureText(name);
    const watched = await sgltriage(['watch', '--format', 'json'], { input });
    const batch = await sgltriage(['--format', 'json'], { input });
    expect(eventsIn(watched.stdout)).toEqual(SEQUENCES[name]);
    expect(jsonLines(watched.stdout).at(-1).event).toBe('input-ended');
    expect(jsonLines(watched.stdout).at(-1).diagnosis).toEqual(JSON.parse(batch.stdout));
    expect(watched.status).toBe(batch.status);
    expect(watched.stdout).not.toContain(DUMMY_KEY);
  });

  test('as text, it is a line for each change and then the usual screen', async () => {
    const input = fixtureText('queue-meltdown');
    const [changes, ...screen] = (await sgltriage(['watch'], { input })).stdout.split('\n\n');
    expect(changes.split('\n')).toEqual([
      expect.stringMatching(
        /^2026-06-18 20:07:47 UTC WARNING .*backlog growing, 128 s of work .*line 662.* DO: No request is seen to fail/,
      ),
      expect.stringMatching(/^2026-06-18 20:08:13 UTC INCIDENT +\[unbounded-queue\].* DO: Cap requests/),
      expect.stringMatching(/RECOVERED .*Recovered by itself at 20:09:11/),
      expect.stringContaining('The input has ended'),
    ]);
    expect(screen.join('\n\n')).toBe((await sgltriage([], { input })).stdout);
  });

  test('an empty input says that it ended, with too little evidence', async () => {
    expect(await sgltriage(['watch'])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining('The input has ended'),
    });
  });
});

describe('a pipe that stays open', () => {
  test.each(['SIGINT', 'SIGTERM'] as const)('a lone line is announced, and %s ends it cleanly', async (signal) => {
    const watch = startWatch();
    watch.child.stdin.write(text(backlogLine(0)));
    await watch.until(BACKLOG);
    expect(await watch.stop(signal)).toMatchObject({ event: 'stopped', diagnosis: { verdict: 'degraded' } });
    expect(watch.output.stderr).toBe('');
  });

  test('a record that only the next one would close is not held back', async () => {
    const watch = startWatch();
    const head = 'Thu 2026-06-18 20:00:00.000000 UTC [s=1;i=1;b=1;m=1;t=1;x=1]';
    watch.child.stdin.write(text([head, '    _SYSTEMD_UNIT=sglang.service', `    MESSAGE=${backlogLine(0)}`]));
    await watch.until(BACKLOG);
    expect((await watch.stop()).diagnosis.workers[0].name).toBe('sglang');
  });

  test('silence with work waiting is noticed by the wall clock', async () => {
    const watch = startWatch(['--silence', '1s']);
    watch.child.stdin.write(text(prefill(0, { queue: 3, pending: 900 })));
    await watch.until('warning-opened worker-silent');
    expect(jsonLines(watch.output.stdout)[0].summary).toContain('with work waiting (3 queued)');
  });
});

describe('files', () => {
  const before = [serving(0), backlogLine(30)];
  const after = [serving(40, 60), crash(100, OOM)];

  test.each<[string, (file: string) => void]>([
    ['renamed', (file) => renameSync(file, `${file}.1`)],
    // What follows is longer than what was there, so the size does not show it.
    ['truncated', (file) => writeFileSync(file, '')],
  ])('a %s file is followed, with no line lost or read twice', async (_, rotate) => {
    const file = path.join(
      scratch({
        'server.log': text([
          serving(0),
          prefill(21, { pd: false, queue: 40, pending: 9000 }),
          prefill(23, { pd: false, queue: 40, pending: 900_000 }),
        ]),
      }),
      'server.log',
    );
    const linesIn = () => readFileSync(file, 'utf8').split('\n').length - 1;
    const linesBefore = linesIn();
    const watch = startWatch([file]);
    await watch.until(BACKLOG);
    rotate(file);
    appendFileSync(file, text(after));
    await watch.until('incident-opened gpu-oom');
    const { diagnosis } = await watch.stop();
    expect(diagnosis.totals.lines).toBe(linesBefore + linesIn());
    const opened = jsonLines(watch.output.stdout).find(({ event }) => event === 'incident-opened');
    expect(opened.evidence).toMatchObject({ source: file, line: linesIn() });
  });

  test("the servers' files are merged by time", async () => {
    const lines = fixtureText('queue-meltdown').split('\n');
    const of = (side: string) => text(lines.filter((line) => line.includes(`serve_${side}.sh`)));
    const watch = startWatch([scratch({ 'prefill.log': of('prefill'), 'decode.log': of('decode') })]);
    await watch.until('incident-recovered unbounded-queue');
    expect(eventsIn(watch.output.stdout)).toEqual(MELTDOWN);
  });

  test('a folder that is empty at first is waited on', async () => {
    const folder = scratch();
    const watch = startWatch([folder]);
    await eventually(() => expect(watch.output.stderr).toContain('Waiting for one'));
    writeFileSync(`${folder}/server.log`, text(after));
    await watch.until('incident-opened gpu-oom');
    expect((await watch.stop()).event).toBe('stopped');
  });

  test("a folder's new log is followed, and rotated copies and links are not", async () => {
    const folder = scratch({ 'a.log': text(backlogLine(0)) });
    const watch = startWatch([folder]);
    await watch.until(BACKLOG);
    for (const name of ['a.log.1', 'a.log-20260618', 'notes.md']) writeFileSync(`${folder}/${name}`, text(before));
    writeFileSync(`${folder}/old.log.gz`, gzipSync(text(before)));
    symlinkSync('a.log', `${folder}/latest.log`);
    writeFileSync(`${folder}/z.log`, text(after));
    await watch.until('incident-opened gpu-oom');
    const { sources } = (await watch.stop()).diagnosis;
    expect(sources).toMatchObject([{ name: `${folder}/a.log` }, { name: `${folder}/z.log` }]);
  });

  test('an archive is read once', async () => {
    const file = path.join(scratch({ 'server.log.gz': gzipSync(text(before)) }), 'server.log.gz');
    expect(await sgltriage(['watch', file])).toMatchObject({ status: 0, stdout: expect.stringContaining('has ended') });
  });
});

describe('units', () => {
  function withJournalctl(script: string, units = 'sglang-a.service\n') {
    const list = 'case "$*" in *--field*) exec cat "$0.units";; esac';
    const folder = scratch({
      'journalctl.units': units,
      journalctl: `#!/bin/sh\n${list}\necho "$$ $*" >> "$0.calls"\n${script}\n`,
    });
    chmodSync(path.join(folder, 'journalctl'), 0o755);
    const calls = () => readFileSync(path.join(folder, 'journalctl.calls'), 'utf8').trim().split('\n');
    return { env: { PATH: `${folder}:${process.env.PATH}` }, calls, folder };
  }

  test('journalctl follows the units and the kernel, and ends with the watch', async () => {
    const { env, calls } = withJournalctl(
      `case "$*" in *sglang*) cat ${fixturePath('queue-meltdown')};; esac; exec sleep 120`,
    );
    const watch = startWatch(['-u', 'sglang-*'], env);
    await watch.until('incident-recovered unbounded-queue');
    await eventually(() => expect(calls()).toHaveLength(2));
    await watch.stop();
    expect(calls()).toContainEqual(expect.stringMatching(/--follow .*-u sglang-\* --since=-15min/));
    expect(calls()).toContainEqual(expect.stringMatching(/--follow .*_TRANSPORT=kernel/));
    for (const call of calls()) expect(() => process.kill(parseInt(call), 0)).toThrow('ESRCH');
  });

  test.each([
    ['beside another', 'sglang-a.service\n', 'exec sleep 120'],
    ['when none fitted at first', '', 'echo "Failed to add filter for units: No data available" >&2; exit 1'],
  ])('a unit that is added later is followed, %s', async (_, units, atFirst) => {
    const { env, calls, folder } = withJournalctl(
      `case "$*" in *sglang-b*) cat ${fixturePath('queue-meltdown')};; *sglang*) ${atFirst};; esac; exec sleep 120`,
      units,
    );
    const watch = startWatch(['-u', 'sglang-*'], env);
    await eventually(() => expect(calls()).toHaveLength(2));
    appendFileSync(path.join(folder, 'journalctl.units'), 'sglang-b.service\nnginx.service\n');
    await watch.until('incident-recovered unbounded-queue');
    await watch.stop();
    expect(calls().slice(2)).toEqual([expect.stringMatching(/--follow .*-u sglang-b.service --since=-15min$/)]);
  });

  test('a journal that may not be read is an error, not an endless wait', async () => {
    const { env } = withJournalctl(
      'echo "Hint: You are currently not seeing messages from other users" >&2; exec sleep 120',
    );
    const result = await sgltriage(['watch', '-u', 'sglang-*'], { env });
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('join the systemd-journal group') });
  });
});

test.each([
  [['missing.log'], 'Cannot read missing.log: no such file'],
  [['-u', 'sglang-[9-0]'], 'has a wrong [ ]'],
  [['--silence', 'soon'], 'such as 10s'],
  [['--metrics-port', '70000'], 'from 0 to 65535'],
  [['--metrics-host', '127.0.0.1'], 'Add --metrics-port'],
])('watch %j is refused', async (args, message) => {
  expect(await sgltriage(['watch', ...args])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
