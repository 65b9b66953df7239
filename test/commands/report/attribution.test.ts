import { expect, test } from 'vitest';
import { fixturePath, scratch } from '../../support/cli.js';
import { at, crash, launch, prefill, ready, serving, sigquit, text, times } from '../../support/lines.js';
import { chartData, lead, part, records, report } from './support.js';

const reply = (second: number, status: string) =>
  at(second, `INFO:     10.0.0.7:50000 - "POST /generate HTTP/1.1" ${status}`);
const decodeLog = (status: string) =>
  text([
    launch(0, "disaggregation_mode='decode'"),
    ready(5),
    times(5, (n) => reply(10 + n, '200 OK')),
    at(100, "[http_server] Error: Requested token count exceeds the model's maximum context length of 4096 tokens."),
    reply(100, status),
    reply(300, '200 OK'),
  ]);
const queued = (from: number) =>
  times(24, (n) => prefill(from + 5 * n, { queue: 60, pending: 400_000, tokens: 8192, rate: 1600 }));
const prefillLog = text([
  launch(0, "disaggregation_mode='prefill'"),
  ready(5),
  queued(10),
  at(
    127,
    `Prefill bootstrap failed for request rank=0 req.rid='${'b'.repeat(32)}' req.bootstrap_room=71 with exception KVTransferError(bootstrap_room=71): Aborted by AbortReq.`,
    'TP0',
  ),
  queued(130),
  prefill(260),
]);

test('a refused request fails where it was refused, and not under the queue on the other side', async () => {
  const folder = scratch({ 'decode.log': decodeLog('200 OK'), 'prefill.log': prefillLog });
  const markdown = await report([folder, '-f', 'md']);
  expect(records(part(markdown, 'Workers')).map((row) => [row.Worker, row['Failures seen']])).toEqual([
    ['decode', '1'],
    ['prefill', '0'],
  ]);
  expect(part(markdown, 'Warnings')).toContain('Unbounded prefill queue');
  expect(part(markdown, 'Warnings')).not.toMatch(/Unbounded.*failed meanwhile/);
  expect(part(markdown, 'Timeline')).toContain('`decode` | **Warning:** Request too long');
  const { charts } = chartData(await report([folder, '-f', 'html']));
  expect(charts.find(({ title }) => title === 'Failures').lines.map(({ worker }) => worker)).toEqual(['decode']);
});

test.each([
  ['200 OK', 'and 1 failed.'],
  ['400 Bad Request', 'none failed, apart from 1 refused as invalid.'],
])('a refusal with %s counts once in the log of that side alone', async (status, words) => {
  expect(lead(await report(['-f', 'md'], { input: decodeLog(status) }))).toContain(words);
});

test("the summary has a planned restart's time out of service", async () => {
  expect(lead(await report([fixturePath('planned-restart'), '-f', 'md']))).toContain(
    'A planned restart took sglang-dsv4-prefill out of service for 44 s.',
  );
});

test('Markdown tells each of several chains once', async () => {
  const markdown = await report([fixturePath('meltdown-then-bad-fix'), '-f', 'md']);
  expect(markdown.match(/143 s of work/g)).toHaveLength(1);
});

test('a bug report has no address in its title, both launch commands, and no scaled value', async () => {
  const flags = "attention_backend='aiter', mem_fraction_static=0.68";
  const folder = scratch({
    'decode.log': decodeLog('200 OK'),
    'prefill.log': text([
      launch(0, `disaggregation_mode='prefill', ${flags}`),
      ready(5),
      serving(10),
      crash(30, 'RuntimeError: bad block at 0x7f12ab34c000', { rank: 'TP0' }),
      sigquit(31),
    ]),
  });
  const issue = await report([folder, '-f', 'issue']);
  expect(issue).toMatch(/^# `\[Bug\] RuntimeError: bad block (?!at)/);
  expect(issue.match(/--disaggregation-mode \w+/g)).toEqual([
    '--disaggregation-mode prefill',
    '--disaggregation-mode decode',
  ]);
  expect(issue).not.toContain('0.68');
});
