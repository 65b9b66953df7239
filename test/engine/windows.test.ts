// The engine's windows, head starts and tie-breaks. Each case fails when the one that it names is switched off.
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';
import { access, at, crash, diagnose, diagnoseFiles, launch, prefill, ready } from '../support/lines.js';
import { serving, sigquit, times, traceback, transferFailure, type Lines } from '../support/lines.js';

const OOM = 'torch.OutOfMemoryError: CUDA out of memory.';
const up = [launch(-60), ready(-30), serving(0)];
const errors = (second: number) => times(4, () => access(second, 500));
const watchdog = (second: number) => at(second, 'Watchdog timeout (self.watchdog_timeout=300)', 'TP0');
const badAccess = (second: number) =>
  at(second, 'RuntimeError: CUDA error: an illegal memory access was encountered', 'TP0');
const sigterm = (second: number) => at(second, 'SIGTERM received. signum=15');
const disconnect = (second: number, id: number) =>
  at(second, `Request is disconnected from the client side (type 1). Abort request obj.rid='req-${id}'`);
const oomInRequest = (second: number) => [
  at(second, 'ERROR:    Exception in ASGI application'),
  traceback(['starlette/routing.py:app', 'sglang/srt/entrypoints/http_server.py:generate_request'], OOM),
];
const told = ({ incidents }) =>
  incidents.map(({ rootCause, state, impact }) => `${rootCause.id} ${state} ${impact.failedRequests}`);

test.each<[string, Lines, string[]]>([
  [
    'a placed error leads a named one that comes two seconds later',
    [up, watchdog(330), badAccess(332)],
    ['scheduler-hang ongoing 0'],
  ],
  [
    'a generic error leads a placed one that comes a second later',
    [up, at(20, 'Fatal Python error: Bus error'), watchdog(21)],
    ['shm-exhausted ongoing 0'],
  ],
  ['an echo can be printed before its error', [up, sigquit(20), crash(24, OOM)], ['gpu-oom ongoing 0']],
  [
    'an outage does not explain an error over half an hour later',
    [up, watchdog(48), crash(2048, OOM)],
    ['gpu-oom ongoing 0', 'scheduler-hang unknown 0'],
  ],
  [
    'a last batch of another rank is no survival',
    [up, badAccess(20), serving(21, 2), sigquit(24)],
    ['cuda-fault ongoing 0'],
  ],
  ['two seconds of work are no recovery', [up, errors(20), serving(21, 2)], ['unknown ongoing 4']],
  [
    'five quiet minutes are no longer ongoing, however far apart the failures were',
    [up, watchdog(330), errors(340), errors(640), at(940, 'Cache flushed successfully!')],
    ['scheduler-hang unknown 8'],
  ],
  [
    'trouble just before the last line goes on',
    [up, errors(20), at(50, 'Cache flushed successfully!')],
    ['unknown ongoing 4'],
  ],
  [
    'failures belong to an outage that lasts, and not to a later refusal',
    [up, crash(21, OOM), at(30, 'The request queue is full.'), errors(42)],
    ['gpu-oom ongoing 4', 'queue-limit-reached ongoing 0'],
  ],
  [
    'a failure belongs to a real error, and not to a later echo',
    [
      launch(0),
      access(32, 503),
      ready(32),
      transferFailure(33, 33, 'Lost connection with prefill instance'),
      crash(37, 'RuntimeError: Connection closed by peer', { rank: 'TP2' }),
    ],
    ['pd-peer-lost ongoing 2', 'unknown ongoing 0'],
  ],
  [
    "a cancel's own error reply explains no further one",
    [up, times(5, (id) => disconnect(32, id)), access(37, 503), access(49, 500)],
    ['unknown ongoing 1'],
  ],
  [
    'a stop does not take over a hang that began before it',
    [up, errors(120), sigterm(123), watchdog(148)],
    ['scheduler-hang ongoing 4'],
  ],
  [
    'a request with a better reason elsewhere did no harm here',
    [up, transferFailure(20, 1, 'odd'), transferFailure(200, 1, 'Lost connection with prefill instance')],
    ['pd-peer-lost ongoing 1'],
  ],
  [
    'one bare 500 does not make a backlog an incident',
    [
      up,
      times(30, (n) => prefill(20 + 2 * n, { queue: 30 - n, pending: 8192 * (30 - n), pd: false })).toSpliced(
        10,
        0,
        access(39, 500),
      ),
      serving(82, 60),
    ],
    [],
  ],
  [
    'a request cannot fail long before its cause',
    [up, transferFailure(23, 23, 'odd'), sigterm(31)],
    ['unknown ongoing 1'],
  ],
  [
    'a server that has lost its GPU can still answer a probe',
    [up, badAccess(20), access(90, 200, 'GET /health')],
    ['cuda-fault unknown 0'],
  ],
  [
    'an error in the warm-up request is a failed start',
    [launch(0), sigquit(70), oomInRequest(73)],
    ['gpu-oom ongoing 0'],
  ],
  [
    'an error long before the end of a start is not why it failed',
    [
      launch(0),
      traceback(['sglang/srt/x.py:<module>'], "ModuleNotFoundError: No module named 'vllm'"),
      crash(200, OOM),
    ],
    ['gpu-oom ongoing 0'],
  ],
  [
    'a failed start answers for the failures since its launch',
    [launch(0), access(70, 500), crash(95, OOM)],
    ['gpu-oom ongoing 1'],
  ],
])('%s', async (_, log, incidents) => {
  expect(told(await diagnose(log))).toEqual(incidents);
});

test('an unknown error is offered as the reason for ten minutes', async () => {
  const after = async (seconds: number) =>
    (await diagnose([up, at(20, 'ERROR the frobnicator broke', 'TP0'), serving(22, seconds), errors(22 + seconds)]))
      .incidents[0].unexplained.length;
  expect([await after(100), await after(700)]).toEqual([1, 0]);
});

test('failures without a clock are not given to one of two incidents', async () => {
  const balancer = times(5, () => 'INFO:     10.0.0.7:50000 - "POST /generate HTTP/1.1" 500 Internal Server Error');
  const first = [up, crash(20, OOM), launch(30), ready(60), serving(62, 280)];
  const failed = async (server: Lines) =>
    (
      await diagnoseFiles({
        'server.log': server,
        'router.log': ['WARNING:sglang_router.mini_lb:MiniLB is only for debugging', balancer],
      })
    ).incidents
      .filter(({ rootCause }) => rootCause.id === 'gpu-oom')
      .map(({ impact }) => impact.failedRequests);
  expect([await failed(first), await failed([first, crash(345, OOM)])]).toEqual([[5], [0, 0]]);
});

test("a worker's own crash is found behind those of eighty others", async () => {
  const others = Object.fromEntries(
    times(80, (n) => ({ name: `other${n}.log` })).map(({ name }) => [name, [up, crash(21, OOM)]]),
  );
  const { incidents } = await diagnoseFiles({ 'first.log': [up, crash(20, OOM), sigquit(25)], ...others });
  expect([...new Set(incidents.map(({ rootCause }) => rootCause.id))]).toEqual(['gpu-oom']);
});

test("on one line, a team's own rule comes before the built-in one", async () => {
  const rule = {
    id: 'shared-gpu',
    pattern: 'CUDA out of memory',
    harm: 'crash',
    explains: ['gpu-oom'],
    advice: 'Evict it.',
  };
  const rules = [`${scratch({ 'rules.yaml': JSON.stringify({ version: 1, rules: [rule] }) })}/rules.yaml`];
  expect(told(await diagnose([up, at(20, OOM, 'TP0')], { rules }))).toEqual(['shared-gpu ongoing 0']);
});
