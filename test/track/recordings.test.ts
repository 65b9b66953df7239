// The diagnosis of the real server's logs, held against what its clients saw.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { CLIENTS, recording, sgltriage } from '../support/cli.js';
import { diagnoseFiles, outline } from '../support/lines.js';

const screenOf = async (name: string, ...flags: string[]) =>
  (await sgltriage([...recording(name), ...flags])).stdout.replace(/\s+/g, ' ');

test.each<[string, { requests: number; failed: number }]>(Object.entries(CLIENTS.seen))(
  'the failures of %s are right, or are said to be a lower bound',
  async (name, { failed }) => {
    const { incidents, totals } = await analyse(recording(name));
    expect(incidents).toHaveLength(failed > 0 ? 1 : 0);
    expect(totals.failedRequests).toBeLessThanOrEqual(failed);
    expect(totals.failedRequests === failed || totals.failedAtLeast).toBe(true);
  },
);

test.each(['burst', 'burst-silent-disconnects', 'pd-burst-long-answers'])(
  'the estimate for %s is within a tenth',
  async (name) => {
    const [{ impact }] = (await analyse(recording(name))).incidents;
    expect(Math.abs(impact.estimatedFailedRequests! / CLIENTS.seen[name].failed - 1)).toBeLessThan(0.1);
  },
);

test.each([
  ['benchmark', 90, 110],
  ['pd-busy', 0, 8],
  ['pd-cached-prefix', 0, 8],
  // Most of these wait in the bootstrap queue.
  ['pd-burst-small-decode-pool', 110, 160],
])('the backlog of %s is between %i and %i s', async (name, least, most) => {
  const { workers } = await analyse(recording(name));
  const backlog = Math.max(...workers.map(({ peakBacklogSeconds }) => peakBacklogSeconds?.value ?? 0));
  expect([backlog >= least, backlog <= most]).toEqual([true, true]);
});

test.each([
  [
    'burst-silent-disconnects',
    ['at least 18 requests failed, probably about 55', 'callers time out after about 60 s', 'decode starves'],
  ],
  ['pd-burst-impatient', ['callers time out after about 10 s', 'awaiting prefill compute']],
  ['pd-burst-long-answers', ['Cap prompts of 4,000 tokens or more at 11 in flight']],
  ['ramp-queued-2', ['Cap prompts of 3,000 tokens or more']],
  ['limit-9-streaming', ['at least 35 requests failed', 'the queue stays at its limit of 9']],
  ['limit-7-not-streaming', ['IMPACT 39 requests failed']],
  ['detokenizer-frozen', ['none of 28 requests', 'RESTART Yes']],
  ['pd-prefill-rank-frozen', ['Scheduler hang (probable) on prefill', 'RESTART Yes']],
  [
    'pd-prefill-killed',
    ['RESTART Yes: prefill only', 'DO Start prefill again, and if it is still there, kill it first'],
  ],
  ['benchmark', ['No request is seen to fail, so change nothing']],
])('the screen of %s', async (name, claims) => {
  const screen = await screenOf(name);
  for (const claim of claims) expect(screen).toContain(claim);
});

test('the balancer stays up, and counts the requests that the servers never saw', async () => {
  const { incidents, totals, workers } = await analyse(recording('pd-prefill-killed'));
  expect([incidents[0].impact.failedRequests, totals.requests]).toEqual([24, 38]);
  expect(workers.find(({ name }) => name === 'router')).toMatchObject({ role: 'router', health: 'serving' });
});

test("the server's warm-up request is no caller's", async () => {
  expect((await analyse(recording('benchmark'))).totals.requests).toBe(CLIENTS.seen.benchmark.requests);
});

const burstFrom = (from: string, to: string) => {
  let time = from;
  const lines = readFileSync(recording('burst')[0], 'utf8').split('\n');
  const kept = lines.filter((line) => (time = /^\[\S+ (\S{8})/.exec(line)?.[1] ?? time) >= from && time <= to);
  return { name: 'server.log', stream: [kept.join('\n')] };
};

test('in the middle of an overload, a restart is advised against with the time that the drain needs', async () => {
  const { incidents } = await analyse(burstFrom('00:00:00', '14:43:11'));
  expect(incidents[0].restart).toEqual({
    answer: 'does-not-help',
    reason: expect.stringContaining('drains in about 90 s'),
  });
});

test('a log that starts inside the overload cannot rule out a slowdown', async () => {
  expect(await screenOf('burst')).toContain('Throughput collapse: prefill held 2,967 tokens/s');
  const { incidents } = await analyse(burstFrom('14:42:20', '23:59:59'));
  expect(incidents[0].unchecked.map(({ needs }) => needs)).toContainEqual(
    expect.stringContaining('no speed from before it'),
  );
});

test('without batch lines a backlog is unchecked, not absent', async () => {
  const lines = readFileSync(recording('pd-burst')[0], 'utf8').split('\n');
  const analysis = await diagnoseFiles({ 'decode.log': lines.filter((line) => /error/i.test(line)) });
  expect(outline(analysis).warnings).toContain('client-abort');
  expect(analysis.warnings[0].actions[0].text).toContain('no batch lines');
});

test('--wait is the backlog from which there is a warning, and sizes the limit', async () => {
  expect(await screenOf('benchmark', '--wait', '2m')).toContain('HEALTHY');
  expect(await screenOf('benchmark', '--wait', '10s')).toMatch(
    /DO Set --max-queued-requests 4\b.*the worst wait is 8 s/,
  );
});

test('a hang on a CPU gets no advice about a GPU', async () => {
  const [{ actions }] = (await analyse(recording('pd-prefill-rank-frozen'))).incidents;
  expect(actions[0].text).toContain('Take stacks now');
  expect(actions.map(({ text }) => text).join()).not.toMatch(/cuda|GPU|all-reduce/);
});
