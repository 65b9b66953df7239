import { expect, test } from 'vitest';
import { at, crash, diagnoseFiles, launch, ready, serving, sigquit } from '../support/lines.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';
const node = (second: number, rank: number) => launch(second, `nnodes=2, node_rank=${rank}`);
const pools = (second: number) =>
  at(second, 'max_total_num_tokens=90000, chunked_prefill_size=8192, max_prefill_tokens=16384', 'TP8');
const healthServer = (second: number) =>
  at(second, 'Dummy health check server started in background thread at 0.0.0.0:30000');

test.each([
  ['says that its health server started', healthServer],
  ['says nothing when it is ready', () => []],
])('a crash on a second node that %s is over when the first serves again', async (_, up) => {
  const { incidents, fleet } = await diagnoseFiles({
    'node0.log': [node(0, 0), ready(30), serving(40), node(100, 0), ready(130), serving(140, 200)],
    'node1.log': [node(0, 1), pools(28), up(29), crash(62, OOM), sigquit(63), node(100, 1), pools(128), up(129)],
  });
  expect(incidents).toMatchObject([{ rootCause: { id: 'gpu-oom' }, state: 'recovered', impact: { restarts: 1 } }]);
  expect(fleet.broken).toEqual([]);
});

test('a crash on the first node is over although the second prints no batch', async () => {
  const lost = 'RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.1]:4242';
  const { incidents, fleet } = await diagnoseFiles({
    'node0.log': [
      node(0, 0),
      ready(30),
      serving(40),
      crash(62, OOM),
      sigquit(63),
      node(100, 0),
      ready(130),
      serving(140, 200),
    ],
    'node1.log': [node(0, 1), pools(28), crash(64, lost, { rank: 'TP8' }), sigquit(65), node(100, 1), pools(128)],
  });
  expect(incidents).toMatchObject([{ rootCause: { id: 'gpu-oom', worker: 'node0' }, state: 'recovered' }]);
  expect(fleet.broken).toEqual([]);
});

test.each([
  ['its own log shows', { 'node1.log': [node(0, 1), healthServer(29), crash(9000, OOM), sigquit(9001)] }],
  [
    "the first node's log shows",
    { 'node0.log': [node(0, 0), ready(30), serving(8970)], 'node1.log': [node(0, 1), crash(9000, OOM), sigquit(9001)] },
  ],
])('a second node that had been serving, as %s, is restarted with the others', async (_, files) => {
  expect((await diagnoseFiles(files)).incidents).toMatchObject([
    { restart: { answer: 'helps', reason: expect.stringContaining('all its nodes must restart together') } },
  ]);
});

test("a second node's failed start is not mended by a later start of the first", async () => {
  const { incidents } = await diagnoseFiles({
    'node0.log': [node(0, 0), node(100, 0), ready(130)],
    'node1.log': [node(0, 1), crash(20, OOM), sigquit(21)],
  });
  expect(incidents[0]).toMatchObject({ rootCause: { id: 'gpu-oom' }, restart: { answer: 'does-not-help' } });
  expect(incidents[0].state).not.toBe('recovered');
});
