import { expect, test } from 'vitest';
import { sgltriage } from '../support/cli.js';
import { OOM } from '../support/fleet.js';
import { crash, diagnose, launch, prefill, ready, serving, sigquit, text, times } from '../support/lines.js';
import { inPod } from '../support/pods.js';

const name = (n: number, revision = '7d9f8c6b5') => `llm-${revision}-${String(n).padStart(5, '0')}`;
const dies = [launch(1), ready(10), serving(12, 2), crash(20, OOM), sigquit(21)];

test('a dead pod among more than a thousand is not taken for recovered', async () => {
  const lives = [launch(1), ready(10), serving(12, 2), serving(200, 2)];
  const { workers, incidents, fleet } = await diagnose(times(1200, (n) => inPod(name(n), n === 1100 ? dies : lives)));
  expect([workers.length, incidents.length]).toEqual([1200, 1]);
  expect(fleet.broken).toMatchObject([{ worker: name(1100), down: true }]);
}, 60_000);

test('each of 1,200 pods that died at once keeps its own cause, and is replaced by one new pod', async () => {
  const { workers, incidents } = await diagnose([
    times(1200, (n) => inPod(name(n), dies)),
    times(1200, (n) => inPod(name(n, '66c4b9d77'), [launch(60), ready(70), serving(72, 2)])),
  ]);
  expect([workers.length, incidents.length]).toEqual([1200, 1200]);
  expect(new Set(incidents.map(({ rootCause, state }) => `${rootCause.id} ${state}`))).toEqual(
    new Set(['gpu-oom recovered']),
  );
}, 60_000);

test('more than 10,000 workers are refused', async () => {
  const input = text(times(10_001, (n) => `w${n} | ${prefill(0)}`));
  const { status, stdout, stderr } = await sgltriage([], { input });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('more than the limit of 10,000 workers');
}, 60_000);
