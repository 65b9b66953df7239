// How findings are weighed against each other, on logs that tempt a wrong link.
import { expect, test } from 'vitest';
import { analyse } from '../../src/index.js';
import { fixturePath, fixtureText, scratch, sgltriage } from '../support/cli.js';
import {
  access,
  at,
  crash,
  decode,
  diagnose,
  diagnoseFiles,
  launch,
  outline,
  ready,
  router,
  routerReply,
  serving,
  sigquit,
  times,
  traceback,
  transferFailure,
} from '../support/lines.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';
const up = [launch(-60), ready(-30), serving(0)];
const probes = times(6, (n) => access(60 + 30 * n, 200, 'GET /health'));
const disconnect = (second: number, id = 0) =>
  at(second, `Request is disconnected from the client side (type 1). Abort request obj.rid='req-${id}'`);
const tooLong = at(20, "ValueError: The input (9 tokens) is longer than the model's context length (8 tokens).");
const killed = (second: number, pid: number) =>
  at(second, `Child process unexpectedly failed with an exit code 9. pid=${pid}`);

test.each<[string, Parameters<typeof diagnose>[0], string[]]>([
  [
    'one cancel does not excuse a run of 500s',
    [up, disconnect(20), times(60, (n) => access(21 + n, 500))],
    ['unknown'],
  ],
  [
    'one long prompt does not explain many timeouts',
    [tooLong, times(20, (n) => transferFailure(300, n, 'Request 1 timed out after 300.0s in KVPoll.Bootstrapping'))],
    ['pd-handshake-timeout'],
  ],
  [
    'an error that the start got past is not the cause of its crash',
    [
      launch(0),
      traceback(['sglang/srt/x.py:<module>'], "ModuleNotFoundError: No module named 'vllm'"),
      at(5, 'Load weight begin. avail mem=9 GB'),
      crash(8, OOM),
    ],
    ['gpu-oom'],
  ],
  ['two killed ranks and a sigquit are no planned stop', [up, killed(20, 7), killed(21, 8), sigquit(22)], ['host-oom']],
  [
    'the kill of another Python does not explain a later fault',
    [
      up,
      'Jun 18 20:00:20 h kernel: Out of memory: Killed process 9999 (python3)',
      serving(22, 30),
      crash(53, 'RuntimeError: CUDA error: an illegal memory access was encountered'),
    ],
    ['cuda-fault'],
  ],
  [
    'a fault just after the watchdog is the same incident',
    [
      up,
      at(330, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0'),
      crash(335, 'RuntimeError: CUDA error: unspecified launch failure'),
    ],
    ['scheduler-hang'],
  ],
  [
    'two crashes with minutes of service between are two',
    [up, crash(20, OOM), launch(30), ready(60), serving(62, 280), crash(345, OOM)],
    ['gpu-oom', 'gpu-oom'],
  ],
  [
    'a failed probe that passes again',
    [up, at(45, "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds."), probes],
    [],
  ],
  [
    'an error on an idle server that goes on answering',
    [up, traceback(['sglang/srt/grammar.py:compile'], 'RuntimeError: bad grammar'), probes],
    [],
  ],
  [
    "a failed test that passes through SGLang's utilities",
    [
      up,
      traceback(
        ['unittest/case.py:run', 'test/srt/test_eval.py:test_gsm8k', 'sglang/srt/utils/common.py:retry'],
        'Exception: retry() exceed maximum number of retries.',
      ),
    ],
    [],
  ],
  [
    "another script's import error",
    [up, traceback(['plot.py:<module>'], "ModuleNotFoundError: No module named 'seaborn'")],
    [],
  ],
  ['three cancels in an idle hour', [up, times(3, (n) => disconnect(600 + 1200 * n, n))], []],
  [
    'a script that ends the process tree',
    [up, at(30, 'kill_process_tree called: parent_pid=5, include_parent=True, pid=9'), killed(30, 7)],
    [],
  ],
  [
    'a shell\'s "Killed" after a finished run',
    [launch(-60), ready(-30), times(120, (n) => decode(n, { running: 1, pd: false })), 'Killed'],
    [],
  ],
  ['one 429 among many good replies', [times(50, (n) => routerReply(n, n === 20 ? 429 : 200))], []],
  [
    'cancels after one retraction',
    [
      up,
      at(20, 'KV cache pool is full. Retract requests.', 'TP0'),
      serving(20, 10),
      times(3, (n) => disconnect(31, n)),
    ],
    [],
  ],
])('%s', async (_, log, incidents) => {
  expect(outline(await diagnose(log)).incidents).toEqual(incidents);
});

test('a peer that works on for a long time and then hangs has an incident of its own', async () => {
  const { incidents } = await diagnoseFiles({
    first: [decode(0), crash(1, OOM)],
    second: [times(180, (n) => decode(5 * n)), at(1200, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0')],
  });
  expect(incidents.map(({ rootCause: { id, worker } }) => `${id} ${worker}`)).toEqual([
    'scheduler-hang second',
    'gpu-oom first',
  ]);
});

test('a crash loop longer than the runs that are kept is one incident', async () => {
  const { incidents } = await diagnose(
    times(700, (n) => [launch(20 * n), ...crash(20 * n + 5, OOM), sigquit(20 * n + 6)]),
  );
  expect(incidents.map(({ impact }) => impact.restarts)).toEqual([699]);
});

test("a failed relaunch does not take over the earlier run's teardown", async () => {
  const { incidents } = await diagnose([
    up,
    crash(20, OOM),
    sigquit(21),
    launch(25),
    crash(30, 'OSError: [Errno 98] Address already in use'),
  ]);
  expect(incidents.map(({ chain }) => chain.map(({ id }) => id)).sort()).toEqual([
    ['gpu-oom', 'process-died'],
    ['port-in-use'],
  ]);
});

test('batches that go on after another process has died are no restart', async () => {
  const { workers } = await diagnose([
    up,
    at(20, 'DetokenizerManager hit an exception: Traceback (most recent call last):'),
    'KeyError: 1',
    serving(20, 60),
    sigquit(81),
  ]);
  expect(workers[0].healthChanges.map(({ health }) => health)).toEqual(['starting', 'serving', 'down']);
});

test("a router's log alone can show a recovery", async () => {
  const { incidents } = await diagnose([
    times(5, (n) => [router(n, 'No available workers'), routerReply(n, 503)]),
    times(60, (n) => routerReply(10 + n)),
  ]);
  expect(incidents.map(({ state }) => state)).toEqual(['recovered']);
});

test('a crash stays with its server when another role is concatenated after it', async () => {
  const { incidents } = await diagnose([
    launch(100, "disaggregation_mode='decode'"),
    crash(110, OOM),
    launch(0, "disaggregation_mode='prefill'"),
    ready(10),
  ]);
  expect(incidents.map(({ rootCause, impact }) => [rootCause.worker, impact.restarts])).toEqual([['decode', 0]]);
});

test('restarts and failed requests are the same in the incident and on its workers', async () => {
  const loop = await analyse(fixturePath('hicache-crash-loop'));
  expect([loop.incidents[0].impact.restarts, loop.workers.find(({ role }) => role === 'prefill')!.restarts]).toEqual([
    3, 3,
  ]);
  const { impact } = (await analyse(fixturePath('queue-meltdown'))).incidents[0];
  expect(impact.workers.map(({ failedRequests }) => failedRequests)).toEqual([3, 22]);
});

test('busy decode throughput leaves out the idle time between lone requests', async () => {
  const { workers } = await analyse(fixturePath('planned-restart'));
  expect(workers.find(({ role }) => role === 'decode')!.busyDecodeThroughput).toBeGreaterThan(40);
});

test('a worker keeps its unit as its name when --since leaves its start out', async () => {
  expect((await analyse(fixturePath('queue-meltdown'), { since: '20:05' })).incidents[0].rootCause.worker).toBe(
    'sglang-dsv4-prefill',
  );
});

test('a window with no lines in it is named as the reason', async () => {
  expect(await sgltriage([fixturePath('queue-meltdown'), '--since', '2026-06-19'])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('lies within --since'),
  });
});

test('a verdict saved beside the log is not read as a log', async () => {
  const saved = async (...flags: string[]) =>
    (await sgltriage([fixturePath('real-oom-under-backlog'), ...flags])).stdout;
  const folder = scratch({
    'a.log': fixtureText('real-oom-under-backlog'),
    'verdict.txt': await saved(),
    'baseline.json': await saved('-f', 'json'),
  });
  expect((await analyse(folder)).sources).toHaveLength(1);
});

test("a cut traceback through SGLang's frames is not foreign", async () => {
  const { incidents } = await diagnose(traceback(['sglang/srt/managers/scheduler.py:run_scheduler_process'], ''));
  expect(incidents.map(({ chain }) => chain[0].id)).toEqual(['cut-traceback']);
});

test('a router that gives up registering a worker says so', async () => {
  const { warnings } = await diagnose(
    router(0, 'Failed job: type=AddWorker, worker=http://10.0.0.2:1, error=timeout', 'WARN'),
  );
  expect(warnings.map(({ summary }) => summary)).toEqual([expect.stringContaining('gives up registering')]);
});

test('an OOM with more free than wanted is not given the stock advice', async () => {
  const { incidents } = await diagnose(`${OOM} Tried to allocate 512.00 MiB. GPU 0 has 4.00 GiB is free.`);
  expect(incidents[0].actions[0].text).toContain('suspect fragmentation');
});

test('a line that two rules read alike is one step', async () => {
  const probe = (second: number) =>
    at(second, "Health check failed. Server couldn't get a response from detokenizer for last 20 seconds.");
  const { incidents } = await diagnose([
    serving(0),
    'Memory access fault by GPU node-4 on address 0x7f00.',
    times(4, (n) => probe(70 + 30 * n)),
  ]);
  expect(incidents[0].chain.filter(({ summary }) => summary.startsWith('health checks fail'))).toHaveLength(1);
});

test("a restart is not promised to help when a later error's frames show a failed start", async () => {
  const { incidents } = await diagnose([
    at(0, 'Rank 0 scheduler is dead. Please check if there are relevant logs.'),
    at(1, 'Exit code: -9'),
    traceback(
      ['sglang/srt/entrypoints/engine.py:_launch_subprocesses', 'multiprocessing/connection.py:_recv'],
      'EOFError',
    ),
  ]);
  expect(incidents).toMatchObject([{ rootCause: { id: 'host-oom' }, restart: { answer: 'does-not-help' } }]);
});

test("the router's log alone does not show whether a worker needs a restart", async () => {
  const { incidents } = await diagnose(times(3, (n) => [router(n, 'No available workers'), routerReply(n, 503)]));
  expect(incidents).toMatchObject([{ rootCause: { id: 'no-healthy-workers' }, restart: { answer: 'unknown' } }]);
});
