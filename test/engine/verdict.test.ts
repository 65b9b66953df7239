import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { analyse, plan } from '../../src/index.js';
import { fixtureText, scratch, sgltriage } from '../support/cli.js';
import {
  access,
  at,
  crash,
  decode,
  diagnose,
  diagnoseFiles,
  launch,
  outline,
  prefill,
  ready,
  router,
  routerReply,
  serving,
  sigquit,
  text,
  times,
  traceback,
  transferFailure,
  type Lines,
} from '../support/lines.js';

const life = (from: number, settings = '') => [launch(from, settings), ready(from + 20), serving(from + 22)];
const screen = async (lines: Lines) => (await sgltriage([], { input: text(lines) })).stdout.replace(/\s+/g, ' ');
const doubts = ({ doubts }) => doubts.map(({ id }) => id);
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

describe('the input is read whole', () => {
  test('every command gives status 3 and the reason for an empty log beside a healthy one', async () => {
    const cwd = scratch({ 'a.log': fixtureText('planned-restart'), 'b.log': '' });
    for (const command of [[], ['-f', 'json'], ['check'], ['plan'], ['report']]) {
      const { status, stdout } = await sgltriage([...command, 'a.log', 'b.log'], { cwd });
      expect(status, command.join(' ')).toBe(3);
      expect(stdout.replace(/\s+/g, ' '), command.join(' ')).toContain('b.log is empty');
    }
    expect((await sgltriage(['report', '-o', 'r.md', 'a.log', 'b.log'], { cwd })).status).toBe(3);
    expect(readFileSync(`${cwd}/r.md`, 'utf8')).toContain('b.log is empty');
  });

  test('a reading that was interrupted is not healthy', async () => {
    const log = { name: '-', stream: [fixtureText('planned-restart')] };
    const interrupted = () => {
      const stop = new AbortController();
      return { signal: stop.signal, afterChunk: () => stop.abort() };
    };
    const analysis = await analyse(log, interrupted());
    expect(analysis.verdict).toBe('inconclusive');
    expect(doubts(analysis)).toEqual(['interrupted']);
    expect((await plan(log)).status).toBe('healthy');
    expect((await plan(log, interrupted())).status).toBe('too-thin');
  });

  test('batch lines that cannot be read are a doubt, unless they are very few', async () => {
    const garbled = at(50, 'Decode batch, #running-requests=4', 'TP0');
    expect(doubts(await diagnose([life(0), garbled, garbled]))).toEqual(['batch-format']);
    expect((await diagnose([life(0), serving(50, 300), garbled, garbled])).verdict).toBe('healthy');
  });
});

describe('each server is accounted for', () => {
  test('a start with no stop before it is a warning', async () => {
    const analysis = await diagnose([life(0), decode(43, { running: 1, pd: false }), life(60)]);
    expect(outline(analysis)).toEqual({ verdict: 'degraded', incidents: [], warnings: ['process-died'] });
  });

  test('it is an incident with requests in flight', async () => {
    const analysis = await diagnose([life(0), decode(43, { running: 9, pd: false }), life(60)]);
    expect(outline(analysis).incidents).toEqual(['unknown']);
    expect(analysis.incidents[0].chain[0].summary).toContain('with 9 requests in flight');
  });

  test('the last answers of a run that ended long before the next are not in flight, but its queue is', async () => {
    const apart = (queue: number) => diagnose([life(0), decode(43, { running: 9, queue, pd: false }), life(9000)]);
    expect((await apart(0)).verdict).toBe('degraded');
    expect((await apart(1)).verdict).toBe('incident');
  });

  test('it is an incident when it keeps happening under the same flags', async () => {
    const starts = (count: number, settings: (index: number) => string) =>
      diagnose(
        times(count, (index) => [
          life(60 * index, settings(index)),
          decode(60 * index + 43, { running: 1, pd: false }),
        ]),
      );
    expect(outline(await starts(4, () => '')).incidents).toEqual(['unknown']);
    expect((await starts(3, () => '')).verdict).toBe('degraded');
    expect((await starts(4, (index) => `chunked_prefill_size=${1024 << index}`)).verdict).toBe('degraded');
  });

  test.each([
    ['Compose', (lines: string[]) => [lines.map((line) => `llm-1  | ${line}`), 'llm-1 exited with code 137']],
    [
      'supervisord',
      (lines: string[]) => [lines, '2026-06-18 20:00:50,120 WARN exited: llm (terminated by SIGKILL; not expected)'],
    ],
    ['Slurm', (lines: string[]) => [lines, 'srun: error: gpu07: task 0: Exited with exit code 1']],
    [
      'mpirun',
      (lines: string[]) => [
        lines,
        'mpirun noticed that process rank 0 with PID 0 on node gpu07 exited on signal 9 (Killed).',
      ],
    ],
    ['systemd', (lines: string[]) => [lines, "sglang.service: Failed with result 'signal'."]],
  ])("%s's word of a failed exit is a death", async (_, wrap) => {
    const { incidents } = await diagnose(wrap(life(0).flat()));
    expect(incidents.map(({ impact }) => impact.workers.map(({ ended }) => ended))).toEqual([[true]]);
  });

  test('a container that exits after SIGTERM has not failed', async () => {
    const lines = life(0)
      .flat()
      .map((line) => `llm-1  | ${line}`);
    expect((await diagnose([lines, 'llm-1 exited with code 143'])).verdict).toBe('healthy');
  });

  test('a restart that has not finished is not health', async () => {
    const stop = at(50, 'SIGTERM received. signum=None frame=None. Draining requests and shutting down...');
    expect(doubts(await diagnose([life(0), stop, launch(60)]))).toEqual(['not-ready']);
  });

  test.each([
    ['with their start-ups', () => [life(0), crash(43, OOM), sigquit(44), life(1), serving(44, 100)]],
    ['as tails', () => [serving(0, 40), crash(43, OOM), sigquit(44), serving(10, 140)]],
    ['the living one first', () => [serving(10, 140), serving(0, 40), crash(43, OOM), sigquit(44)]],
  ])('a server that was already running is not the restart of another: %s', async (_, lines) => {
    const [{ state, restart }] = (await diagnose(lines())).incidents;
    expect(state).not.toBe('recovered');
    expect(restart.answer).toBe('helps');
  });

  test("a router that fails to its last line has not recovered by a server's later work", async () => {
    const failing = times(12, (index) => [
      router(30 + index, 'Failed to select PD pair error=No available decode workers'),
      routerReply(30 + index, 503),
    ]);
    const states = async (after: Lines) =>
      (await diagnoseFiles({ 'router.log': [routerReply(1), failing, after], 'a.log': serving(500) })).incidents.map(
        ({ state }) => state,
      );
    expect(await states([])).toEqual(['unknown']);
    expect(await states(routerReply(505))).toEqual(['recovered']);
  });

  test('a thread that dies does not make the server down', async () => {
    const frames = ['threading.py:_bootstrap_inner', 'sglang/srt/managers/cache_controller.py:backup_thread_func'];
    const shown = await screen([
      'Exception in thread Thread-7:',
      traceback(frames, "AttributeError: no attribute 'x'"),
    ]);
    expect(shown).toContain('unhandled-exception');
    expect(shown).not.toMatch(/\bdown\b/);
  });

  test('an error that ends an offline script is an incident', async () => {
    const frames = ['sweep.py:<module>', 'sglang/srt/managers/tokenizer_manager.py:_validate_one_request'];
    const error = "ValueError: The input (4096 tokens) is longer than the model's context length (4096 tokens).";
    const analysis = await diagnose(traceback(frames, error));
    expect(outline(analysis).incidents).toEqual(['request-too-long']);
    expect(analysis.incidents[0].impact.workers[0].ended).toBe(true);
  });

  test('a finished offline job is neither down nor still starting', async () => {
    const job = [launch(0), prefill(30, { pd: false }), decode(32, { running: 1, pd: false })];
    expect((await diagnose(job)).verdict).toBe('healthy');
    const peer = crash(34, 'RuntimeError: [gloo/transport/tcp/pair.cc:544] Connection closed by peer', { rank: 'TP8' });
    const result = '====== Offline Throughput Benchmark Result =======';
    expect((await diagnose([job, result, peer, sigquit(34)])).verdict).toBe('healthy');
  });
});

describe('requests were served', () => {
  const refusals = (from: number, count: number, status = 401) => times(count, (index) => access(from + index, status));

  test('two successes do not excuse sixty refusals, nor do many that all came before', async () => {
    expect(outline(await diagnose([serving(0, 4), refusals(5, 60), access(70)])).incidents).toEqual([
      'requests-rejected',
    ]);
    expect(outline(await diagnose([serving(0, 400), refusals(401, 20)])).incidents).toEqual(['requests-rejected']);
    expect((await diagnose([serving(0, 400), refusals(401, 20), serving(430)])).verdict).toBe('degraded');
    expect((await diagnose([serving(0, 4), refusals(5, 60, 429)])).verdict).toBe('incident');
  });

  test('refusals of most requests have the reason that a line gives', async () => {
    const tooLong = "ValueError: The input (9000 tokens) is longer than the model's context length (4096 tokens).";
    const lines = [serving(0, 4), times(30, (index) => [at(5 + index, tooLong), access(5 + index, 400)])];
    expect(outline(await diagnose(lines)).incidents).toEqual(['request-too-long']);
  });

  test('aborts with no batch line are not health, and the log level is named', async () => {
    const aborts = times(30, (index) => transferFailure(2 * index, index));
    expect((await diagnose(aborts)).verdict).toBe('inconclusive');
    expect(await screen(aborts)).toContain('--log-level');
  });

  test('a server that only came up has served nobody', async () => {
    expect(doubts(await diagnose([launch(0), ready(20)]))).toEqual(['evidence']);
  });

  test('the Python balancer alone can be healthy', async () => {
    const replies = times(5, () => 'INFO:     10.4.0.9:41018 - "POST /generate HTTP/1.1" 200 OK');
    expect((await diagnose(['[MiniLB] Overriding policy to random', replies])).verdict).toBe('healthy');
  });

  test("a test runner's report is not the server's error", async () => {
    const report = [
      'ERROR: test_speed (__main__.TestSpeed.test_speed)',
      'FAILED (errors=1)',
      'FAILED tests/test_a.py::test_b',
    ];
    expect((await diagnose([life(0), report])).verdict).toBe('healthy');
  });
});
