import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixtureText } from '../support/cli.js';
import { simulate, type Cluster } from '../support/cluster.js';
import { diagnose, outline, prefill, times, transferFailure } from '../support/lines.js';
import { JOURNALS } from '../support/records.js';
import { propertyRuns, sample } from '../support/sample.js';

const clusters = fc
  .record({
    ranks: fc.constantFrom(1, 2, 8),
    tokensPerSecond: fc.constantFrom(1500, 3300, 12_000, 40_000),
    chunk: fc.constantFrom(2048, 8192, 16_384),
    patience: fc.constantFrom(20, 30, 60, 120, 300),
    dialect: fc.constantFrom(...(['2026', 'late 2025', 'mid 2025'] as const)),
    seed: fc.nat(),
  })
  // When no prompt ever fills a pass, the log never shows how fast prefill can be.
  .filter(({ chunk, tokensPerSecond }) => chunk / tokensPerSecond < 3);

test.each<[Cluster['trouble'], string[]]>([
  ['none', []],
  ['cancels', []],
  ['burst', ['unbounded-queue recovered']],
  ['slowdown', ['throughput-collapse recovered']],
  ['hang', ['scheduler-hang recovered']],
])('trouble "%s" is told from the others at any size, speed, timeout and dialect', async (trouble, expected) => {
  await fc.assert(
    fc.asyncProperty(clusters, async (cluster) => {
      const { incidents } = await diagnose(simulate({ ...cluster, trouble }));
      expect(incidents.map(({ rootCause, state }) => `${rootCause.id} ${state}`)).toEqual(expected);
    }),
    { seed: 20_260_618, numRuns: propertyRuns(40), endOnFailure: true },
  );
});

test.each(sample(JOURNALS, 3))('%s has the same incidents without #pending-token', async (name) => {
  const text = fixtureText(name);
  expect(outline(await diagnose(text.replace(/#pending-token: \d+, /g, ''))).incidents).toEqual(
    outline(await diagnose(text)).incidents,
  );
});

test.each(['queue-meltdown', 'prefill-slows-down', 'scheduler-hang', 'decode-pool-full'])(
  '%s is ongoing when the log stops in the middle of it',
  async (name) => {
    const lines = fixtureText(name).split('\n');
    const failures = lines.flatMap((line, index) => (line.includes('failed for request') ? index : []));
    const { incidents } = await diagnose(lines.slice(0, failures[Math.floor(failures.length * 0.8)]));
    expect(incidents.map(({ rootCause, state }) => [rootCause.id, state])).toEqual([
      [outline(await diagnose(lines)).incidents[0], 'ongoing'],
    ]);
  },
);

test('routine cancels neither make a backlog an incident nor keep one alive', async () => {
  const cancels = times(100, (n) => transferFailure(20 * n, n));
  const work = times(1000, (n) => prefill(2 * n, n >= 500 && n < 530 ? { queue: 20, pending: 200_000 } : {}));
  expect(outline(await diagnose([...cancels, ...work].sort()))).toEqual({
    verdict: 'degraded',
    incidents: [],
    warnings: ['client-abort', 'unbounded-queue'],
  });

  const { incidents } = await diagnose(
    [...cancels, ...work, ...times(30, (n) => transferFailure(1055, 500 + n))].sort(),
  );
  expect(incidents.map(({ rootCause, state }) => [rootCause.id, state])).toEqual([['unbounded-queue', 'recovered']]);
});

test('busy throughput leaves out the idle time after a queue whose callers left', async () => {
  const { workers } = await diagnose(fixtureText('queue-meltdown'));
  expect(workers.find(({ role }) => role === 'prefill')!.busyPrefillThroughput).toBeGreaterThan(3200);
});
