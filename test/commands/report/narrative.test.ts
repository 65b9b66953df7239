import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { analyse, renderReport, type Analysis } from '../../../src/index.js';
import { fixturePath, recording, ROOT, scratch, sgltriage } from '../../support/cli.js';
import { FLEET, OOM } from '../../support/fleet.js';
import {
  at,
  crash,
  decode,
  diagnose,
  launch,
  prefill,
  ready,
  routerReply,
  serving,
  sigquit,
  text,
  times,
  transferFailure,
} from '../../support/lines.js';
import { chartData, headings, lead, notesFlag, part, records, report } from './support.js';

const MELTDOWN = fixturePath('queue-meltdown');

describe('the summary', () => {
  test('tells what callers saw, how many, how long, why, and whether it is over', async () => {
    expect(lead(await report([MELTDOWN]))).toBe(
      'On 2026-06-18, `sglang-dsv4-prefill` could not keep up for 1m 27s: some callers waited until they gave up, and 22 requests failed. ' +
        'This happened because prompts arrived faster than the server could read them, and no limit kept the queue short, so the wait kept growing. ' +
        'It was set off by a burst of about 28 prompts, averaging 21,000 tokens. ' +
        'It began at 20:07:44 UTC and ended at 20:09:11 UTC, without a restart.',
    );
  });

  test('keeps the doubts of the diagnosis', async () => {
    expect(lead(await report(recording('pd-prefill-rank-frozen')))).toMatch(
      /did no work for at least 1m 25s.*at least 35 requests failed\. This probably happened because.*was not over/,
    );
    expect(lead(await report([], { input: text([launch(0), ready(1), serving(2), sigquit(31)]) }))).toContain(
      "The log shows that one of the server's processes ended unexpectedly, but not why.",
    );
  });

  test('of two incidents links the change of configuration, and keeps a lower bound', async () => {
    const markdown = await report([fixturePath('meltdown-then-bad-fix')]);
    expect(lead(markdown)).toMatch(
      /at least 23 requests failed.*second, which followed \[a change of configuration\]\(#configuration-changes\).*Both are over/,
    );
    expect(markdown).toContain('\n### Configuration changes\n');
  });
});

describe('figures', () => {
  test("charts add up DP ranks, and the text says which figures are one rank's", async () => {
    const ranks = (second: number) =>
      times(4, (rank) => prefill(second, { rank: `DP${rank} TP${rank}`, rate: 1000, queue: 1 + rank }));
    const input = text(times(20, (n) => ranks(2 * n)));
    const { charts } = chartData(await report(['-f', 'html'], { input }));
    expect(charts.slice(0, 3).map(({ lines: [line] }) => line.worker.replace(/^\S+ /, ''))).toEqual([
      '(highest of 4 DP ranks)',
      '(sum of 4 DP ranks)',
      '(sum of 4 DP ranks)',
    ]);
    expect(charts.slice(1, 3).map(({ lines: [line] }) => Math.max(...line.values))).toEqual([10, 4000]);
    expect(part(await report([], { input }), 'Workers')).toMatch(/has 4 data-parallel ranks.*are one rank's/);
  });

  test("the router's refusals keep their own worker and time, and the last second has its bar", async () => {
    const cwd = scratch({
      'prefill.log': text([
        launch(0, "disaggregation_mode='prefill'"),
        ready(1),
        times(10, (n) => prefill(2 + 2 * n)),
        at(21, 'x'),
        'Memory access fault by GPU node-2 (Agent handle: 0x55) on address 0x7e. Reason: Unknown.',
        times(5, (n) =>
          at(60 + 60 * n, "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds."),
        ),
      ]),
      'decode.log': text([
        launch(0, "disaggregation_mode='decode'"),
        ready(1),
        times(10, (n) => decode(2 + 2 * n)),
        times(3, (n) => [
          transferFailure(80, n, 'Request 1 timed out after 60.0s in KVPoll.WaitingForInput'),
          at(80, 'INFO:     10.0.0.7:50000 - "POST /generate HTTP/1.1" 500 Internal Server Error'),
        ]),
      ]),
      'router.log': text([routerReply(5), times(9, (n) => routerReply(320, 503).replace('gnt-', `gnt-${n}`))]),
    });
    const markdown = await report(['.'], { cwd });
    expect(records(part(markdown, 'Timeline')).filter((row) => row['What happened']!.includes('503'))).toMatchObject([
      { 'Time (UTC)': '20:05:20', Worker: 'router', 'What happened': expect.stringContaining('(9 requests)') },
    ]);
    expect(
      records(part(markdown, 'Impact'))
        .map((row) => `${row.Worker} ${row['Failed requests']}`)
        .sort(),
    ).toEqual(['decode 3', 'prefill 0', 'router 9']);
    const { charts, to } = chartData(await report(['.', '-f', 'html'], { cwd }));
    const { lines, barSeconds } = charts.at(-1);
    expect(lines.at(-1)).toMatchObject({ worker: 'router', values: [9], time: [to - barSeconds] });
  });

  test('a timeline counts the saturations that it leaves out', async () => {
    const burst = (from: number) => [
      times(40, (n) => prefill(from + 2 * n, { queue: 39 - n, pending: (39 - n) * 8192 })),
      times(10, (n) => prefill(from + 100 + 20 * n, { tokens: 300 })),
    ];
    const timeline = part(await report([], { input: text(times(30, (n) => burst(400 * n))) }), 'Timeline');
    const [, hidden] = /Not shown: \d+ more changes of state, among them (\d+) saturations/.exec(timeline)!;
    expect(timeline.match(/\| Saturated \|/g)!.length + Number(hidden)).toBe(30);
  });

  test('what was not fetched or not listed is not passed off as the whole', async () => {
    const inPart = (analysis: Analysis) => ({
      ...analysis,
      sources: analysis.sources.map((source) => ({ ...source, skippedLines: 9000 })),
    });
    const meltdown = await analyse(MELTDOWN);
    expect(part(renderReport(inPart(meltdown)), 'Impact')).toContain(
      '22 requests failed. Only a part of the log was fetched, so no share',
    );
    expect(renderReport(inPart(meltdown), { format: 'html' })).toContain('or a stretch that was not fetched');
    const healthy = renderReport(inPart(await diagnose(serving(0))));
    expect(lead(healthy)).toContain('The part that was fetched has 10 requests');
    expect(part(healthy, 'What could not be checked')).toContain('9,000 lines were only searched');

    const twice = { ...meltdown, incidents: times(2, () => ({ ...meltdown.incidents[0]! })) };
    expect(lead(renderReport(twice))).toContain('and 44 requests failed');
    expect(lead(renderReport({ ...twice, unlisted: { crashes: 0, downSeconds: 0, failedRequests: 5 } }))).toContain(
      'at least 44 requests failed',
    );
  });

  test('an analysis saved by the first release still gives a report', () => {
    const saved = JSON.parse(readFileSync(`${ROOT}/test/released/v1/baseline.json`, 'utf8'));
    expect(renderReport(saved)).toContain(`${saved.totals.requests} requests`);
  });
});

describe('action items', () => {
  const flags = (fraction: number, chunk: number) => `mem_fraction_static=${fraction}, chunked_prefill_size=${chunk}`;
  const oomThen = (later: string) => [
    launch(0, flags(0.9, 8192)),
    ready(1),
    serving(2),
    crash(30, OOM),
    sigquit(31),
    launch(60, later),
    ready(70),
    serving(72, 100),
  ];
  const status = async (later: string) =>
    records(part(renderReport(await diagnose(oomThen(later))), 'Action items'))[0]!.Status;

  test('one that the log shows was taken is done', async () => {
    const markdown = await report([fixturePath('meltdown-then-bad-fix'), '--incident', '2']);
    expect(records(part(markdown, 'Action items'))).toMatchObject([{ Status: 'Done at 20:15:46 UTC (line 1318).' }]);
    expect(part(markdown, 'Summary')).toContain('**Already done:** Replace');
  });

  test('one is open until every setting has its advised value', async () => {
    const { changes } = (await diagnose(oomThen(flags(0.9, 8192)))).incidents[0]!.actions[0]!;
    const advised = Object.fromEntries(changes.map(({ setting, value }) => [setting, Number(value)]));
    expect(await status(flags(0.9, 8192))).toBe('Open');
    expect(await status(flags(0.95, 8192))).toMatch(/^Open, though --mem-fraction-static changed at 20:01:00/);
    expect(await status(flags(advised['--mem-fraction-static']!, advised['--chunked-prefill-size'] ?? 8192))).toMatch(
      /^Done at 20:01:00/,
    );
  });
});

describe('a health report', () => {
  const subjects = (markdown: string, title: string) =>
    [...part(markdown, title).matchAll(/\*\*(.*):\*\*/g)].map(([, subject]) => subject);

  test('says what was checked', async () => {
    const markdown = await report(recording('pd-busy'));
    expect(subjects(markdown, 'What was checked')).toEqual([
      'Crashes and failed starts',
      'Failed requests',
      'Backlog',
      'KV pool',
      'Start-up flags',
    ]);
    expect(subjects(markdown, 'What could not be checked')).toEqual([
      'Host memory and GPU hardware',
      'Latency and the quality of answers',
    ]);
  });

  test('does not claim to have checked what the log lacks', async () => {
    const markdown = await report([], { input: text(times(20, (n) => decode(n))) });
    expect(lead(markdown)).toContain('does not show how many requests were made');
    expect(subjects(markdown, 'What was checked')).toEqual(['Crashes and failed starts', 'KV pool']);
    expect(part(markdown, 'What could not be checked')).toMatch(
      /no access lines[^]*no server_args line[^]*no prefill or router log/,
    );
  });
});

describe('a fleet', () => {
  const cwd = () => scratch(Object.fromEntries(Object.entries(FLEET).map(([name, lines]) => [name, text(lines)])));

  test('has what the overview has, with the causes first', async () => {
    const markdown = await report(['.'], { cwd: cwd() });
    expect(lead(markdown)).toMatch(
      /^The log shows 13 incidents on 6 of 15 workers\. 1 worker is still broken\. .*most frequent cause is GPU kernel fault: 5 incidents on 3 workers/,
    );
    expect(markdown).toContain('\n**Still broken** · ');
    expect(headings(markdown).slice(1, 5)).toEqual([
      'What to fix first',
      'Still broken',
      'How workers differ from their peers',
      'Incidents in order of time',
    ]);
    expect(part(markdown, 'Still broken')).toMatch(
      /`gpu11`.*Down since 06-22 20:00:13 UTC, and not seen to come back\. Restart it\? Yes/,
    );
    const groups = records(part(markdown, 'What to fix first'));
    expect(groups.slice(0, 2)).toMatchObject([
      { Cause: 'GPU kernel fault', Times: '5', Workers: '3' },
      { Workers: '1', Cause: 'GPU OOM', Times: '4', 'Failed requests': 'about 32' },
    ]);
    const byNumber = records(part(markdown, 'Incidents in order of time'));
    for (const { Cause, Incidents } of groups)
      for (const number of Incidents!.split(', ')) expect(byNumber[Number(number) - 1]!['Root cause']).toContain(Cause);
    expect(markdown).toContain('gpu03: 4 GPU OOMs; only it has `--mem-fraction-static 0.9`, the others 0.78');
    for (const { Cause } of groups) expect(markdown).toMatch(new RegExp(`^## Incident \\d+: ${Cause} on `, 'm'));
  });

  test("--incident takes the terminal's numbers", async () => {
    const { stdout, stderr } = await sgltriage(['report', '.', '--incident', '1'], { cwd: cwd() });
    expect(stdout).toMatch(/^# Postmortem, incident 1 of 13: GPU OOM on gpu03/);
    expect(part(stdout, 'How workers differ from their peers').trim()).toMatch(/^- gpu03: .*$/);
    expect(stderr).toBe('');
    const [, number] = /BROKEN +#(\d+) gpu11/.exec((await sgltriage(['.'], { cwd: cwd() })).stdout)!;
    expect((await sgltriage(['report', '.', '--incident', number!], { cwd: cwd() })).stdout).toMatch(/^# .* on gpu11/);
  });
});

describe('notes', () => {
  const own = (markdown: string, title = 'Action items') => records(part(markdown, title)).map(({ Action }) => Action);

  test('give the title and action items', async () => {
    const notes =
      'Title: The batch job outage\naction: cap the job\n20:09 action: killed it\n\n## Actions\n- Owner team: add an alert\n- write a runbook';
    const markdown = await report([MELTDOWN, ...notesFlag(notes)]);
    expect(markdown).toMatch(/^# Postmortem: The batch job outage\n/);
    expect(own(markdown).slice(0, 4)).toEqual([
      'cap the job',
      'Owner team: add an alert',
      'write a runbook',
      expect.stringContaining('Cap requests'),
    ]);
    expect(part(markdown, 'Timeline')).toContain('action: killed it');
  });

  test.each([
    ['meltdown-then-bad-fix', 'Action items from the responders'],
    ['planned-restart', 'Action items'],
  ])('keep their actions in the report on %s, however they are numbered', async (name, title) => {
    expect(own(await report([fixturePath(name), ...notesFlag('action 1: cap it\naction 7: test it')]), title)).toEqual([
      'cap it',
      'test it',
    ]);
  });

  test('with an unknown key or a second title are pointed out, and lose nothing', async () => {
    const notes =
      'owner: serving\nseverty: 2\ntitle: one\ntitle: two\nconclusion: see\nhttps://example.org/a and then\nthe job said this: no';
    const { status, stdout, stderr } = await sgltriage(['report', MELTDOWN, ...notesFlag(notes)]);
    expect(status).toBe(0);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('Line 2 of the notes: "severty:" is not a key'),
      expect.stringContaining('Line 4 of the notes: there is already a title'),
    ]);
    expect(stdout).toContain('**Owner:** serving\n');
    expect(part(stdout, 'Notes from the responders').trim()).toBe('- severty: 2\n- title: two');
    expect(stdout).toContain('see `https://example.org/a` and then the job said this: no');
  });
});
