// The limits are lowered, so that a few thousand lines pass them several times over.
import { expect, test, vi } from 'vitest';
import { access, at, crash, diagnose, diagnoseFiles, iso, launch, outline, prefill, ready } from '../support/lines.js';
import { routerReply, serving, sigquit, times, transferFailure } from '../support/lines.js';

vi.mock('../../src/model/limits.js', async (original) => {
  const { LIMITS } = await original<typeof import('../../src/model/limits.js')>();
  return { LIMITS: { ...LIMITS, runsPerWorker: 20, matches: 2000 } };
});

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const REFUSED = 'ValueError: DeepSeek V4 HiCache currently does not support --hicache-size; use --hicache-ratio.';
const work = (second: number) => prefill(second, { tokens: 300, pd: false });
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

/** An hour's life that ends in two failed requests and a crash, 80 s before the next is ready. */
const life = (index: number, error = OOM) => {
  const from = 3600 * index;
  const end = from + 3580;
  return [
    [launch(from), ready(from + 60), work(from + 62), work(from + 1800), work(end - 1)],
    [access(end, 500), access(end, 500), crash(end, error), sigquit(end)],
  ].flat(2);
};
const backAfter = (lives: number) => [launch(3600 * lives), ready(3600 * lives + 60), serving(3600 * lives + 62)];

test('each of 500 crashes has its own downtime and sign of recovery', async () => {
  const { incidents, notes } = await diagnose([times(500, life), backAfter(500)]);
  const seen = incidents.map(({ rootCause, start, impact, recovery }) => [
    rootCause.id,
    impact.restarts,
    impact.workers[0].downSeconds,
    Date.parse(recovery!.evidence.time!) - Date.parse(start!),
  ]);
  expect([seen, notes]).toEqual([times(500, () => [['gpu-oom', 1, 80, 82_000]]), []]);
});

test('crashes past the limit are counted, and the first, the odd one and the last stay', async () => {
  const odd = 'RuntimeError: CUDA error: an illegal memory access was encountered';
  const { incidents, unlisted, totals, notes, fleet } = await diagnoseFiles({
    'a.log': times(900, (index) => life(index, index === 450 ? odd : OOM)),
    'b.log': [times(900, life), backAfter(900)],
  });
  const cured = incidents.filter(({ state }) => state === 'recovered');
  expect({
    crashes: incidents.length + unlisted!.crashes,
    downSeconds: sum(cured.map(({ impact }) => impact.workers[0].downSeconds!)) + unlisted!.downSeconds,
    failed: [
      totals.failedRequests,
      sum(incidents.map(({ impact }) => impact.failedRequests)) + unlisted!.failedRequests,
    ],
    start: incidents.map(({ start }) => start).sort()[0],
    causes: [...new Set(incidents.map(({ rootCause }) => rootCause.id))].sort(),
    broken: fleet.broken.map(({ worker }) => worker),
  }).toEqual({
    crashes: 1800,
    downSeconds: 1799 * 80,
    failed: [3600, 3600],
    start: iso(3580),
    causes: ['cuda-fault', 'gpu-oom'],
    broken: ['a'],
  });
  expect(notes[0].text).toContain(`${unlisted!.crashes.toLocaleString('en-US')} more crashes`);
});

test.each([
  ['never comes up', 'invalid-config', (from: number) => [launch(from), crash(from + 20, REFUSED)], 0],
  [
    'dies of its first request',
    'gpu-oom',
    (from: number) => [launch(from), ready(from + 15), access(from + 20, 500), crash(from + 20, OOM)],
    1500,
  ],
])('a long loop that %s is one incident, with every start counted', async (_, id, turn, failedRequests) => {
  // Not every turn prints the same echoes.
  const loop = times(1500, (n) => [turn(30 * n), n % 7 === 3 ? [] : sigquit(30 * n + 20)].flat(2));
  const analysis = await diagnose([loop, launch(45_000), ready(45_060), serving(45_062)]);
  const [{ start, impact, chain }] = analysis.incidents;
  expect([outline(analysis), analysis.notes]).toEqual([{ verdict: 'incident', incidents: [id], warnings: [] }, []]);
  expect([start, impact.restarts, impact.workers[0].downSeconds, impact.failedRequests]).toEqual([
    iso(20),
    1500,
    45_040,
    failedRequests,
  ]);
  expect(chain.map(({ summary }) => summary)).toContain('crash loop: 1,500 starts fail');
});

test("a long loop keeps the kernel's lines and the router's refusals in its story", async () => {
  const journal = (second: number, who: string, line: string) => `${iso(second)} gpu1 ${who}: ${line}`;
  const turn = (from: number) => [
    journal(from, `sglang[${from + 9}]`, launch(from)),
    journal(from + 19, 'kernel', `Out of memory: Killed process ${from + 9} (sglang::schedul) total-vm:1kB`),
    journal(from + 20, `sglang[${from + 9}]`, sigquit(from + 20)),
    journal(from + 21, 'router[7]', routerReply(from + 21, 503)),
  ];
  const { incidents } = await diagnose(times(2500, (n) => turn(30 * n)));
  const seen = incidents.map(({ rootCause, impact }) => [rootCause.id, impact.restarts, impact.failedRequests]);
  expect(seen).toEqual([['host-oom', 2499, 2500]]);
});

test('a long loop that changes its cause stays two incidents', async () => {
  const loop = times(200, (n) => [launch(30 * n), ...crash(30 * n + 20, n < 100 ? REFUSED : OOM)]);
  const { incidents } = await diagnose(loop);
  expect(incidents.map(({ rootCause, chain }) => [rootCause.id, chain.at(-1)?.summary]).sort()).toEqual([
    ['gpu-oom', 'crash loop: 100 starts fail'],
    ['invalid-config', 'crash loop: 100 starts fail'],
  ]);
});

test('a storm of a day keeps its start and end, and a request seen on both sides counts once', async () => {
  const storm = (reason: string, head: string) => times(8000, (n) => transferFailure(10 * n, n, reason, { head }));
  const { incidents, totals } = await diagnoseFiles({
    'decode.log': storm('Failed to get kvcache from prefill instance, it might be dead', 'Decode transfer'),
    'prefill.log': storm('Failed to send kv chunk of 5 to 10.0.0.2:9000', 'Prefill transfer'),
  });
  const seen = incidents.map(({ start, end, impact }) => [start, end, impact.failedRequests]);
  expect([seen, totals.failedRequests]).toEqual([[[iso(0), iso(79_990), 8000]], 8000]);
});

test('scattered failures that are dropped stay in the total', async () => {
  const { totals } = await diagnose(times(5000, (n) => [access(300 * n, 500), work(300 * n + 1), at(300 * n + 2, '')]));
  expect(totals.failedRequests).toBe(5000);
});
