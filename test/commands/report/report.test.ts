import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { renderReport } from '../../../src/commands/report/report.js';
import { DUMMY_KEY, fixturePath, fixtureText, scratch, sgltriage } from '../../support/cli.js';
import {
  access,
  at,
  crash,
  diagnose,
  launch,
  prefill,
  ready,
  serving,
  sigquit,
  text,
  times,
} from '../../support/lines.js';
import { headings, notesFlag, part, report, rows } from './support.js';
import { IN_PART } from '../../support/sample.js';

const MELTDOWN = fixturePath('queue-meltdown');
const TWO_INCIDENTS = fixturePath('meltdown-then-bad-fix');
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

const crashWith = (exception: string) => text([launch(0), ready(1), serving(2), crash(30, exception), sigquit(31)]);

describe('a postmortem', () => {
  test('has the usual headings, and leaves blank what a log cannot know', async () => {
    const markdown = await report([MELTDOWN]);
    expect(headings(markdown)).toEqual([
      'Summary',
      'Cause chain',
      'Impact',
      'Trigger',
      'Root cause and contributing factors',
      'What was ruled out',
      'What could not be checked',
      'Detection',
      'Resolution',
      'Timeline',
      'What would have helped',
      'Action items',
      'Lessons learned',
      'Appendix',
    ]);
    expect(markdown).toContain('**Severity:** _(to be filled in)_\n- **Owner:** _(to be filled in)_');
    expect(part(markdown, 'Detection')).toContain('29 s before the first failure at 20:08:13 UTC');
  });

  test.each(['queue-meltdown', 'scheduler-hang', 'hicache-crash-loop', 'host-oom-kill', 'transport-failure'])(
    'on %s agrees with the terminal and cites 8 to 15 changes in order',
    async (name) => {
      const markdown = await report([fixturePath(name)]);
      const screen = (await sgltriage([fixturePath(name)])).stdout.replace(/\n {12}/g, ' ');
      for (const label of ['STATE', 'RESTART'])
        expect(markdown).toContain(new RegExp(`^${label} +(.+)`, 'm').exec(screen)![1]);

      const timeline = rows(part(markdown, 'Timeline'));
      expect(timeline.length).toBeGreaterThanOrEqual(8);
      expect(timeline.length).toBeLessThanOrEqual(15);
      const stamps = timeline.map((row) => row.slice(2, 10));
      expect(stamps).toEqual(stamps.toSorted());
      for (const row of timeline)
        expect(part(markdown, 'Log excerpts')).toContain(`\n${/(line \d+) \|$/.exec(row)![1]}: `);
    },
  );

  test('draws an inferred step dashed', async () => {
    const diagram = part(await report([MELTDOWN]), 'Cause chain');
    expect(diagram).toMatch(/step4\["Effect, inferred:<br>callers time out[^"]*"\]:::inferred/);
    expect(diagram).toContain('step1 --> step3\n  step2 --> step3\n  step3 -.-> step4\n  step4 -.-> step5');
  });

  test('gives a share only where the log has a denominator', async () => {
    expect(part(await report([MELTDOWN]), 'Impact')).toContain('16% of the 138 requests');
    const input = fixtureText('queue-meltdown').replace(/^.*(?:HTTP\/1\.1|http_request).*\n/gm, '');
    const impact = part(await report([], { input }), 'Impact');
    expect(impact).toContain('no share is given');
    expect(impact).not.toContain('%');
  });

  test('tells two incidents in order, with the change between them', async () => {
    const markdown = await report([TWO_INCIDENTS]);
    expect(headings(markdown).slice(1, 3)).toEqual([
      'Incident 1: Unbounded prefill queue on sglang-dsv4-prefill',
      'Incident 2: Invalid configuration on sglang-dsv4-prefill',
    ]);
    expect(await report([TWO_INCIDENTS, '-f', 'html'])).toContain('Between incidents 1 and 2');
    expect(part(markdown, 'Configuration changes')).toContain('| `--hicache-size` | `0` | `150` | line 1213 |');
  });

  test('--incident picks one', async () => {
    const markdown = await report([TWO_INCIDENTS, '--incident', '2']);
    expect(markdown).toMatch(/^# Postmortem, incident 2 of 2: Invalid configuration/);
    expect(markdown).not.toContain('Unbounded prefill queue');
    expect(part(markdown, 'Resolution')).toContain('| `--hicache-size` | `150` | `0` |');
  });

  test('invents no time for a log without a clock', async () => {
    const input = text(['Traceback (most recent call last):', '  File "sglang/srt/x.py", line 1, in f', OOM]);
    const markdown = await report(notesFlag('09:15 paged'), { input });
    expect(markdown).toContain('cannot be measured');
    expect(rows(part(markdown, 'Timeline')).at(-1)).toBe('| 09:15 | **Note:** paged | responders |');
    expect(markdown).not.toMatch(/19[67]\d|NaN|null|undefined/);
    expect(await report(['-f', 'html'], { input })).toContain('There are no charts');
  });

  test('becomes a short health report when nothing broke', async () => {
    const markdown = await report([], { input: text([launch(0), ready(1), serving(2)]) });
    expect(markdown).toMatch(/^# Health report: No incident and no warning/);
    expect(headings(markdown)).toEqual([
      'Summary',
      'What was checked',
      'What could not be checked',
      'Workers',
      'Timeline',
      'Appendix',
    ]);
    expect(part(await report([fixturePath('reference-line')]), 'Warnings')).toContain('66 s of work');
  });

  test.each(['md', 'html'])('in %s is the same in every zone and locale', async (format) => {
    const env = { TZ: 'Asia/Kathmandu', LC_ALL: 'de_DE.UTF-8' };
    expect(await report([TWO_INCIDENTS, '-f', format], { env })).toBe(await report(['-f', format, TWO_INCIDENTS]));
  });

  test('quotes the command that reproduces it', async () => {
    const cwd = scratch({ "it's a.log": crashWith(OOM) });
    expect(await report(['--tz', '+08:00', "it's a.log"], { cwd })).toContain(
      String.raw`sgltriage report 'it'\''s a.log' --format md --tz +08:00`,
    );
  });
});

describe('--notes', () => {
  test('reads a time however it is written', async () => {
    const stamps = [
      '20:08:01',
      '- 20:08:02 -',
      '* [20:08:03]',
      '1. **20:08:04**:',
      '2026-06-18 20:08:05',
      '2026-06-18T20:08:06.5Z',
      '2026-06-18T15:08:07-05:00',
      '22:08:08 +02:00',
      '8:08:09 pm',
      'Jun 18 20:08:10 UTC —',
      '| 20:08:11 |',
      '~20:08:12',
    ];
    const timeline = rows(
      part(await report([MELTDOWN, ...notesFlag(stamps.map((stamp) => `${stamp} amber`).join('\r\n'))]), 'Timeline'),
    );
    expect(timeline.filter((row) => row.includes('Note:'))).toEqual(
      stamps.map((_, index) => `| 20:08:${String(index + 1).padStart(2, '0')} |  | **Note:** amber | responders |`),
    );
    const first = timeline.findIndex((row) => row.includes('Note:'));
    expect(timeline[first - 1]).toContain('| 20:07:47 |');
    expect(
      timeline
        .slice(first)
        .filter((row) => /Note:|Root cause|Symptom/.test(row))
        .slice(-4),
    ).toEqual(['Root cause', '20:08:11', '20:08:12', 'Symptom'].map((words) => expect.stringContaining(words)));
  });

  test('puts a time of day on the right side of midnight', async () => {
    const input = text([serving(14_360), crash(14_390, OOM), sigquit(14_391)]);
    const timeline = rows(part(await report(notesFlag('00:05 paged'), { input }), 'Timeline'));
    expect(timeline.at(-1)).toMatch(/^\| 06-19 00:05:00 .*paged/);
  });

  test('keeps the end of a range', async () => {
    const markdown = await report([MELTDOWN, ...notesFlag('20:08-20:15 watched')]);
    expect(markdown).toContain('| 20:08:00 |  | **Note:** watched (until 20:15) |');
  });

  test('gives a note to the nearest incident', async () => {
    const [first, second] = (await report([TWO_INCIDENTS, ...notesFlag('20:09 paged\n20:15 rolled back')])).split(
      '\n## Incident 2',
    );
    expect([first, second].map((half) => half?.match(/(?<=Note:\*\* )[\w ]+\b/g))).toEqual([
      ['paged'],
      ['rolled back'],
    ]);
  });

  test("lets the responders' conclusion lead, and fills the blanks", async () => {
    const notes =
      '# Notes\n\nConclusion: a batch job\nran twice\n\nowner: serving\n- severity: 2\nlesson: cap it\n\nSee the graphs';
    const markdown = await report([MELTDOWN, ...notesFlag(notes)]);
    expect(markdown).toMatch(/^# Postmortem: Incident on sglang-dsv4-prefill/);
    expect(part(markdown, 'Summary')).toMatch(
      /^\s*> .*conclusion:\*\* a batch job ran twice\n>\n> .*Unbounded prefill queue/,
    );
    expect(markdown).toContain('**Severity:** 2\n- **Owner:** serving');
    expect(part(markdown, 'Lessons learned').trim()).toBe('- cap it');
    expect(part(markdown, 'Notes from the responders').trim()).toBe('- See the graphs');
  });

  test('keeps a numbered conclusion to its incident', async () => {
    const notes = notesFlag('conclusion 2: an untested flag');
    expect(await report([TWO_INCIDENTS, '--incident', '2', ...notes])).toContain('an untested flag');
    expect(await report([TWO_INCIDENTS, '--incident', '1', ...notes])).not.toContain('an untested flag');
  });
});

describe('sharing', () => {
  test.each(['md', 'html'])('%s never holds a key or a prompt', async (format) => {
    const input = crashWith(`RuntimeError: refused api_key='${DUMMY_KEY}' for text='my diary'`);
    const output = await report(['-f', format, ...notesFlag(`20:00 ran with --api-key ${DUMMY_KEY}`)], { input });
    expect(output).toContain('RuntimeError: refused');
    expect(output).not.toMatch(new RegExp(`${DUMMY_KEY}|hunter2|my diary`));
  });

  test.each(['md', 'html'])('--redact reaches every part of %s', async (format) => {
    const rid = '0123456789abcdef'.repeat(2);
    const lines = [
      launch(0, "model_path='/home/login8/a'"),
      ready(1),
      serving(2),
      crash(30, `RuntimeError: gpu01 lost 10.1.2.3 on ${rid} at http://rack7:5000`),
      sigquit(31),
      launch(40, "model_path='/home/login9/b'"),
    ].flat();
    const journal = lines.map((line) => `2026-06-18T20:00:30+00:00 gpu01 sglang-gpu01[7]: ${line}`);
    const cwd = scratch({
      'home/login9/gpu01.log': text(journal),
      'notes.txt': '20:00 ssh to gpu01 and rack7, 10.1.2.3',
    });
    const args = ['./home/login9/gpu01.log', '--notes', 'notes.txt', '-f', format];
    const identifying = ['gpu01', 'rack7', 'login8', 'login9', '10.1.2.3', rid];
    const [plain, redacted] = [await report(args, { cwd }), await report([...args, '--redact'], { cwd })];
    expect(identifying.filter((value) => plain.includes(value))).toEqual(identifying);
    expect(identifying.filter((value) => redacted.includes(value))).toEqual([]);
    const [, host, address] = /RuntimeError: (host-\d) lost ([\d.]+)/.exec(redacted)!;
    expect(redacted).toMatch(new RegExp(`ssh to ${host} and host-\\d, ${address}`));
  });

  test('markup from a log or a note stays text in Markdown', async () => {
    const hostile = '<img src=x> a|b ```" ] [x](y) **bold** @team #12 https://example.org';
    const markdown = await report(notesFlag(`20:00 ${hostile}`), { input: crashWith(`RuntimeError: ${hostile}`) });
    const prose = markdown.replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, '').replace(/(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    expect(prose).toContain(String.raw`\[x\](y) \*\*bold\*\*`);
    expect(prose).not.toMatch(/<img|@team|#12|https:|`/);
    const widths = rows(part(markdown, 'Timeline')).map((row) => row.split(/(?<!\\)\|/).length);
    expect(new Set(widths).size).toBe(1);
    expect(part(markdown, 'Cause chain')).toContain('#60;img src=x#62; a#124;b #96;#96;#96;#34; #93;');
    expect(part(markdown, 'Log excerpts')).toContain('````text\n');
  });
});

describe.skipIf(IN_PART)('the size of a page', () => {
  test('stays under 2 MB with 200 workers, and keeps the highest peak', async () => {
    const log = (worker: number) =>
      text(
        times(700, (second) =>
          prefill(second, { queue: worker === 150 && second === 333 ? 4321 : 0, usage: (second % 50) / 100 }),
        ),
      );
    const cwd = scratch(
      Object.fromEntries(times(200, (worker) => worker).map((worker) => [`w${worker}.log`, log(worker)])),
    );
    const page = await report(['.', '-f', 'html'], { cwd });
    expect(page).toContain('200 workers');
    expect(page).toMatch(/"values":\[[^\]]*,4321,/);
    expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
  });

  test('stays under 2 MB with hundreds of incidents', async () => {
    const run = (start: number) => [
      launch(start),
      ready(start + 1),
      serving(start + 2),
      access(start + 900),
      serving(start + 1000),
      crash(start + 1021, OOM),
      sigquit(start + 1022),
    ];
    const page = await report(['-f', 'html'], { input: text(times(300, (index) => run(index * 1100))) });
    expect(page).toContain('The log shows 300 incidents');
    expect(page.match(/<section id="incident-/g)).toHaveLength(10);
    expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
  });

  test('describes fewer incidents when their evidence would not fit', async () => {
    const analysis = await diagnose(crashWith(OOM));
    const incident = analysis.incidents[0]!;
    const step = incident.chain[0]!;
    const evidence = times(6, (line) => ({ ...step.evidence[0]!, line, text: '"'.repeat(600) }));
    const incidents = times(10, () => ({
      ...incident,
      chain: times(12, (n) => ({ ...step, summary: `step ${n}`, evidence })),
    }));
    const page = renderReport({ ...analysis, incidents }, { format: 'html' });
    expect(page.match(/<section id="incident-/g)).toHaveLength(5);
    expect(Buffer.byteLength(page)).toBeLessThan(2_000_000);
  });
});

describe('files and exit status', () => {
  test('the format follows the extension, and only --force overwrites', async () => {
    const file = path.join(scratch(), 'out.html');
    expect(await sgltriage(['report', MELTDOWN, '-o', file])).toMatchObject({ status: 0, stdout: '' });
    const again = await sgltriage(['report', MELTDOWN, '-o', file, '-f', 'md']);
    expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
    expect(readFileSync(file, 'utf8')).toMatch(/^<!doctype html>/);
    expect((await sgltriage(['report', MELTDOWN, '-o', file, '-f', 'md', '--force'])).status).toBe(0);
    expect(readFileSync(file, 'utf8')).toMatch(/^# Postmortem/);
  });

  test.each([
    [['-o', 'a.log', '--force'], 'is one of the inputs'],
    [['-o', 'missing/out.md'], 'there is no folder missing'],
    [['-o', '.'], 'it is a folder'],
    [['--incident', '2'], 'the log has 1 incident'],
    [['--incident', '0'], '1 is the earliest'],
    [['--notes', 'missing.txt'], 'Cannot read the notes missing.txt'],
    [['--notes', 'late.txt'], 'Line 2 of the notes: "25:70"'],
    [['--notes', 'third.txt'], 'There is no incident 3'],
  ])('%j is a wrong call', async (args, message) => {
    const cwd = scratch({
      'a.log': crashWith(OOM),
      'late.txt': '20:00 paged\n25:70 slept',
      'third.txt': 'conclusion 3: x',
    });
    const result = await sgltriage(['report', 'a.log', ...args], { cwd });
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('what was readable is still reported', async () => {
    const { status, stdout, stderr } = await sgltriage(['report', MELTDOWN, 'missing.log']);
    expect(status).toBe(2);
    expect(stderr).toContain('Cannot read missing.log');
    expect(part(stdout, 'Summary')).toContain('This report may be incomplete. Cannot read missing.log');
  });

  test.each(['', 'Dear diary,\nnothing happened.\n'])('the input %j gives no report', async (input) => {
    const file = path.join(scratch(), 'out.md');
    expect(await sgltriage(['report', '-o', file], { input })).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('No report'),
    });
    expect(existsSync(file)).toBe(false);
  });

  test('a log that settles nothing is never called healthy', async () => {
    const input = text([launch(0), at(1, 'Load weight begin.', 'TP0')]);
    const { status, stdout: markdown } = await sgltriage(['report'], { input });
    expect(status).toBe(3);
    expect(markdown).toMatch(/^# Health report: Too little evidence/);
  });
});
