import { expect, test } from 'vitest';
import { scratch, sgltriage } from '../support/cli.js';
import { at, diagnose, launch, ready, serving, text, times, type Lines } from '../support/lines.js';

const LOOP = ['event_loop_overlap (scheduler.py:9)', 'run_scheduler_process (scheduler.py:9)'];
const WAITING = ['broadcast (torch/distributed/distributed_c10d.py:9)', 'recv_requests (scheduler.py:9)'];
const ON_GPU = ['synchronize (torch/cuda/streams.py:9)', 'process_batch_result (scheduler.py:9)'];
const IN_HICACHE = ['all_reduce (torch/distributed/distributed_c10d.py:9)', 'writing_check (hiradix_cache.py:9)'];
const BUILDING = ['communicate (subprocess.py:9)', 'run_ninja (flashinfer/jit/cpp_ext.py:9)'];
const LOCKED_OUT = ['wait (torch/utils/file_baton.py:9)', 'load_kernel (kernels.py:9)'];
const IN_GRAMMAR = ['fill_next_token_bitmask (xgrammar/matcher.py:9)'];

const dump = (frames: string[], rank: number, title = `sglang::scheduler_TP${rank}`) => [
  `Process ${500 + rank}: ${title}`,
  'Python v3.12.3 (/usr/bin/python3.12)',
  '',
  `Thread ${500 + rank} (idle): "MainThread"`,
  [...frames, ...LOOP].map((frame) => `    ${frame}`),
  'Thread 900 (idle): "Thread-1"',
  '    communicate (subprocess.py:9)',
  '    run_ninja (elsewhere.py:9)',
];
const watchdog = (rank = 0) => at(319, 'Watchdog timeout (self.watchdog_timeout=300)', `TP${rank}`);
const dumps = (ranks: string[][], title?: string) =>
  ranks.map((frames, rank) => [
    at(319, 'Pyspy dump for PID 500:', `TP${rank}`),
    dump(frames, rank, title),
    watchdog(rank),
  ]);
const started = (settings = 'tp_size=4, nnodes=1') => [launch(-9, settings), ready(-8), serving(0)];

async function hang(log: Lines) {
  const { incidents } = await diagnose(log);
  expect(incidents.map(({ rootCause }) => rootCause.id)).toEqual(['scheduler-hang']);
  const [{ chain, actions, restart }] = incidents;
  return { cause: chain[0], action: actions[0], restart };
}

test('the odd rank is named with its frame, which is cited', async () => {
  const { cause, action, restart } = await hang([started(), dumps([WAITING, WAITING, IN_HICACHE, WAITING])]);
  expect(cause.summary).toBe(
    'the scheduler stops: no batch for 5m 00s after this one; TP2 is in a HiCache collective at writing_check (hiradix_cache.py); TP0, TP1 and TP3 are waiting in a collective at recv_requests (scheduler.py)',
  );
  expect(cause.evidence[1].text).toBe('writing_check (hiradix_cache.py:9)');
  expect(action.changes).toEqual([{ target: 'server', setting: '--enable-hierarchical-cache', value: null }]);
  expect(restart).toEqual({ answer: 'helps', reason: 'TP2 hung for 5m 00s, and the server is down' });
});

test.each([
  ['the stuck rank', [WAITING, WAITING, IN_HICACHE, WAITING], 'TP2'],
  ['no rank when all wait alike', [WAITING, WAITING, WAITING, WAITING], null],
])('the headline names %s, and not the first to report', async (_, ranks, rank) => {
  expect((await diagnose([started(), dumps(ranks)])).incidents[0].rootCause.rank).toBe(rank);
});

test('a captured hang keeps its stacks', async () => {
  const cwd = scratch();
  const deep = [...times(8, () => 'wrapper (torch/utils.py:9)'), ...IN_HICACHE];
  await sgltriage(['capture', '-o', 'case'], { cwd, input: text([started(), dumps([WAITING, WAITING, deep])]) });
  expect((await sgltriage(['case'], { cwd })).stdout.replace(/\s+/g, ' ')).toMatch(/rank TP2.*writing_check/);
});

test.each([
  ['a build', [LOCKED_OUT, LOCKED_OUT, BUILDING], 'Set --watchdog-timeout 1800', 'does-not-help'],
  ['a lock that nobody holds', [LOCKED_OUT, LOCKED_OUT], 'With the server stopped, delete the lock', 'helps'],
  [
    'the GPU on every rank',
    [ON_GPU, ON_GPU],
    'Add --disable-custom-all-reduce and run the same load: every rank',
    'helps',
  ],
  ['the GPU on one rank', [WAITING, ON_GPU, WAITING], 'a GPU kernel of TP1 never ends', 'helps'],
  ['one collective', [WAITING, WAITING], 'a collective never completes', 'helps'],
  ['a feature', [WAITING, IN_GRAMMAR], 'Set --grammar-backend llguidance and run the same load: TP1 is stuck', 'helps'],
  ['other code', [['spin (policy.py:9)'], WAITING], 'issues for "spin hang"', 'helps'],
])('ranks that are held up by %s get its cure', async (_, ranks, says, answer) => {
  const { action, restart } = await hang([started(), dumps(ranks)]);
  expect(action.text).toContain(says);
  expect(restart.answer).toBe(answer);
});

test("py-spy's native frames tell a wait for the GPU from other code", async () => {
  const native = [`cudaStreamSynchronize<${'long, '.repeat(200)}> (libcudart.so.12)`, 'sample (sampler.py:9)'];
  expect((await hang([started(), dumps([native])])).cause.summary).toContain('waiting for the GPU at sample');
});

test("a rank with no name in its title takes the watchdog's", async () => {
  const { cause } = await hang([started(), dumps([WAITING, IN_HICACHE], 'sglang::scheduler')]);
  expect(cause.summary).toContain('TP1 is in a HiCache collective');
});

test('a rank that gives no stack is named, unless the server has other nodes', async () => {
  const log = (settings: string) => [started(settings), at(20, 'Cache flushed', 'TP1'), dumps([WAITING])];
  expect((await hang(log('nnodes=1'))).action.text).toContain('what stopped TP1');
  expect((await hang(log('nnodes=2'))).action.text).toContain('the logs of all 2 nodes');
});

test('a dump that was taken by hand is read', async () => {
  const { cause, restart } = await hang([WAITING, IN_HICACHE, WAITING].map((frames, rank) => dump(frames, rank)));
  expect(cause.summary).toContain('TP1 is in a HiCache collective');
  expect(restart).toEqual({ answer: 'helps', reason: 'TP1 has been stuck' });
});

test("faulthandler's main thread is the one that runs the scheduler", async () => {
  const thread = (...frames: string[]) => [
    'Thread 0x7f (most recent call first):',
    frames.map((frame) => `  File "/venv/${frame.replace(':', '", line 9 in ')}`),
    '',
  ];
  const main = thread('torch/cuda/streams.py:synchronize', 'sglang/srt/scheduler.py:run_scheduler_process');
  const { cause } = await hang([started(), 'Timeout (0:05:00)!', thread('cpp_ext.py:run_ninja'), main, watchdog()]);
  expect(cause.summary).toContain('the scheduler is waiting for the GPU');
});

test.each([
  ['py-spy missing', at(319, 'Pyspy failed to dump PID 5. Error: py-spy: not found', 'TP0'), 'pip install py-spy'],
  ['py-spy refused', at(319, 'Pyspy failed (py-spy dump --pid 5). Error: Permission Denied', 'TP0'), 'SYS_PTRACE'],
  ['a build announced', at(20, 'Entering DeepGEMM JIT Pre-Compile session.', 'TP0'), 'sglang.compile_deep_gemm'],
  ['a build that ended', ['Loading JIT ops: a', 'Finished loading JIT ops: a'], 'this log has no stacks'],
])('with no stacks and %s, the advice fits', async (_, lines, says) => {
  expect((await hang([started(), lines, watchdog()])).action.text).toContain(says);
});

test('only the latest stacks of a flood are kept', async () => {
  const flood = times(1100, (rank) => [dump(rank === 0 ? IN_HICACHE : WAITING, rank)]);
  expect((await hang([started(), watchdog(), flood])).cause.summary).toContain('; 1024 ranks are waiting');
});
