import { expect, test } from 'vitest';
import { DUMMY_KEY, sgltriage } from '../support/cli.js';
import { access, at, diagnose, launch, ready, text, times } from '../support/lines.js';

const batch = (second: number, tokens: number) =>
  at(
    second,
    `Prefill batch, #new-seq: 1, #new-token: ${tokens}, #cached-token: 0, token usage: 0.10, #running-req: 0, #queue-req: 0`,
    'TP0',
  );
const log = (lastTokens: number) => [
  launch(0, 'chunked_prefill_size=2048'),
  ready(10),
  batch(20, 500),
  at(30, 'SIGTERM received. signum=None frame=None. Draining requests and shutting down...'),
  launch(100, 'chunked_prefill_size=16384'),
  ready(110),
  access(115, 200, 'POST /update_weights_from_disk'),
  times(8, (index) => [batch(120 + index, 600), access(120 + index, 200, `POST /generate?api_key=${DUMMY_KEY}`)]),
  batch(130, lastTokens),
  'Memory access fault by GPU node-2 (Agent handle: 0x55aa00) on address 0x7e0000. Reason: Unknown.',
  times(6, (index) =>
    at(
      160 + 30 * index,
      `Health check failed. Server couldn't get a response from detokenizer for last 20 seconds. tic start time: 20:0${index + 2}:00. last_heartbeat time: 20:02:10`,
    ),
  ),
];

test('the lead-up has the changes, the last replies and the batch that stands out', async () => {
  const { leadUp } = (await diagnose(log(9000))).incidents[0];
  expect(leadUp.filter(({ note }) => note).map(({ kind, note }) => [kind, note])).toEqual([
    ['flags', 'started with changed flags: --chunked-prefill-size 16384'],
    ['weights', 'a call to update the weights'],
    ['batch', '9,000 new tokens (the others: at most 600)'],
  ]);
  expect(leadUp.filter(({ kind }) => kind === 'request').map(({ evidence }) => evidence.line)).toEqual([19, 21, 23]);
  expect(JSON.stringify(leadUp)).not.toContain(DUMMY_KEY);
});

test.each([1100, 700])('a last batch of %i tokens among those of 600 is not marked', async (tokens) => {
  const { leadUp } = (await diagnose(log(tokens))).incidents[0];
  expect(leadUp.filter(({ kind }) => kind === 'batch').map(({ note }) => note)).toEqual(Array(6).fill(null));
});

test('--verbose and the report show it, and repeated evidence is folded', async () => {
  const input = text(log(9000));
  const { stdout } = await sgltriage(['-', '--verbose'], { input });
  expect(stdout).toMatch(/JUST BEFORE[^]*\^ 9,000 new tokens/);
  expect(stdout.match(/Health check failed/g)).toHaveLength(1);
  expect(stdout).toContain('and 5 more like it (lines 27, 28, 29, 30, 31)');
  expect((await sgltriage(['report', '-'], { input })).stdout).toMatch(/Just before[^]*Last batch.*9,000 new tokens/);
});

test('a crash loop opens with the line that has its restart counter', async () => {
  const { stdout } = await sgltriage(['fixtures/faults/same-journal-twice', '-f', 'json']);
  const steps = JSON.parse(stdout).incidents.flatMap(({ chain }) => chain);
  const { summary, evidence } = steps.find(({ id }) => id === 'crash-loop');
  expect(summary).toContain('restart counter at 3');
  expect(evidence[0].text).toContain('restart counter is at 3');
});
