import { expect, test } from 'vitest';
import { analyse, analysisSchema } from '../src/index.js';
import { DUMMY_KEY, fixturePath, fixtureText } from './support/cli.js';

// Name, incidents as cause and state, then prefill batches, decode batches, peak queue and failed transfers.
const CASES: [string, string[], number[]][] = [
  ['aborts-without-backlog', [], [173, 496, 9, 12]],
  ['burst-that-drains', [], [126, 361, 25, 0]],
  ['decode-pool-full', ['kv-cache-exhausted recovered'], [106, 617, 2, 6]],
  ['hicache-crash-loop', ['invalid-config ongoing'], [45, 141, 2, 0]],
  ['host-oom-kill', ['host-oom recovered'], [65, 194, 6, 6]],
  ['meltdown-then-bad-fix', ['invalid-config recovered', 'unbounded-queue recovered'], [156, 453, 23, 22]],
  ['planned-restart', [], [62, 187, 2, 0]],
  ['prefill-slows-down', ['throughput-collapse recovered'], [257, 571, 14, 42]],
  ['queue-meltdown', ['unbounded-queue recovered'], [136, 379, 23, 22]],
  ['real-oom-under-backlog', ['gpu-oom recovered'], [65, 196, 16, 13]],
  ['reference-line', [], [1, 0, 19, 0]],
  ['scheduler-hang', ['scheduler-hang recovered'], [64, 200, 2, 45]],
  ['transport-failure', ['kv-transport-failure ongoing'], [64, 141, 2, 19]],
];

test.each(CASES)('%s is diagnosed, with exact totals and true citations', async (name, incidents, totals) => {
  const analysis = analysisSchema.parse(await analyse(fixturePath(name)));
  const { prefillBatches, decodeBatches, peakQueue, failedTransfers } = analysis.totals;
  expect(analysis.incidents.map(({ rootCause, state }) => `${rootCause.id} ${state}`)).toEqual(incidents);
  expect([prefillBatches, decodeBatches, peakQueue, failedTransfers]).toEqual(totals);
  expect(JSON.stringify(analysis)).not.toContain(DUMMY_KEY);

  for (const { chain } of analysis.incidents) {
    const cause = chain.find(({ role }) => role === 'cause')!;
    expect(chain.filter(({ role, time }) => role === 'symptom' && time! < cause.time!)).toEqual([]);
  }

  const lines = fixtureText(name).split('\n');
  for (const { line, text } of analysis.incidents.flatMap(({ chain }) => chain).flatMap(({ evidence }) => evidence)) {
    expect(lines[line - 1]).toContain(text.split('…')[0]);
  }
});
