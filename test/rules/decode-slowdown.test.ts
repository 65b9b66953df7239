// A decode that slows under the same load is a throughput collapse, though its running set climbs as in an overload.
import { expect, test } from 'vitest';
import { decode, diagnose, launch, outline, prefill, ready, times } from '../support/lines.js';
import { simulate } from '../support/scheduler.js';

/** One line for each running set and time of a step, after a minute of 10 running at 25 ms. */
function steps(
  later: [running: number, stepMs: number, passes?: number, tokens?: number][],
  usualPasses = 0,
  withPassesMs = 25,
) {
  const usual = times(60, (n) => [n % 5 === 0 ? [10, 25] : [10, withPassesMs, usualPasses]]);
  let now = 2;
  const lines = [...usual, ...later].map(([running, stepMs, passes = 0, tokens = 500]) => {
    const between = times(passes, () => prefill(now, { tokens, pd: false }));
    now += (40 * stepMs) / 1000;
    return [between, decode(now, { running, rate: (1000 * running) / stepMs, pd: false })];
  });
  return diagnose([launch(0), ready(1), lines]);
}
const slowdownIn = ({ warnings }) => warnings.find(({ id }) => id === 'throughput-collapse');

test.each([1, 2, 3])(
  'on a busy server no cap is advised for it, though prefill comes between (seed %i)',
  async (seed) => {
    const traffic = { from: 2, to: 600, perSecond: 3, prompt: 700, answer: 300 };
    const { incidents } = await diagnose(simulate([traffic], { slowsAt: 300, seed, patience: 45 }).lines);
    expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['throughput-collapse']);
    expect(incidents[0].actions[0].text).toMatch(/^Find what slowed/);
  },
);

test('it is found where the answers that pile up soon hide the fall in the total', async () => {
  // prettier-ignore
  const found = await steps([[3, 25], [14, 300], [50, 300], [70, 300], [90, 300]]);
  expect(slowdownIn(found).summary).toMatch(
    /^decode slows: a step takes 7\.\d times as long as before, with 50 running/,
  );
});

test('slow steps that give more tokens than before are load, also straight after a pause', async () => {
  // prettier-ignore
  const found = await steps([[10, 300], [200, 100], [200, 100], [200, 100]]);
  expect(slowdownIn(found)).toBeUndefined();
});

test('idle time between a few requests is no slowdown', async () => {
  const found = await steps(times(6, (n) => [[4 + (n % 2), 400]]));
  expect(outline(found)).toEqual({ verdict: 'healthy', incidents: [], warnings: [] });
});

test.each([
  ['as much prefill as before', 10, 500, true],
  ['twice the prefill', 20, 500, false],
  ['a hundred tiny passes', 100, 1, false],
])('ten times slower steps with %s between them', async (_, passes, tokens, isSlowdown) => {
  const found = await steps(
    times(4, () => [[10, 250, passes, tokens]]),
    1,
  );
  expect(slowdownIn(found) !== undefined).toBe(isSlowdown);
});

test('where prefill already took half of the time, a little more of it can explain steps that are four times slower', async () => {
  const slowed = (passes: number) =>
    steps(
      times(4, () => [[10, 190, passes]]),
      3,
      60,
    );
  expect(slowdownIn(await slowed(8))).toBeDefined();
  expect(slowdownIn(await slowed(12))).toBeUndefined();
});
