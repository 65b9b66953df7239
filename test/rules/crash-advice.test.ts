import { expect, test } from 'vitest';
import { wholeLine } from '../deployment/support.js';
import { at, crash, diagnose, launch, ready, serving, transferFailure, type Lines } from '../support/lines.js';

const incident = async (log: Lines) => (await diagnose(log)).incidents[0];
const advice = async (log: Lines) => (await incident(log)).actions.map(({ text }) => text).join('\n');
const running = (settings: string) => [launch(0, settings), ready(1), serving(2)];
const failsIn = (frame: string, error = 'KeyError: 1') => crash(22, error, { frames: [frame] });

test.each([
  [
    'a feature that is off',
    'enable_hierarchical_cache=False',
    'sglang/srt/mem_cache/hiradix_cache.py:evict',
    'hierarchical',
  ],
  [
    'a switch that is set',
    'disable_custom_all_reduce=True',
    'sglang/srt/custom_all_reduce.py:reduce',
    '--disable-custom',
  ],
  ["a model's only backend", "attention_backend='dsv4'", 'flash_attn/interface.py:forward', '--attention-backend'],
  ['DeepGEMM under DeepEP', "moe_a2a_backend='deepep'", 'deep_gemm/jit.py:run', 'JIT_DEEPGEMM'],
  ['compiled parts with no torch.compile', 'enable_torch_compile=False', 'torch/_dynamo/utils.py:run', 'torch-compile'],
  [
    'the prefix cache under HiCache',
    'enable_hierarchical_cache=True',
    'sglang/srt/radix_cache.py:match',
    '--disable-radix',
  ],
])('no advice touches %s', async (_, settings, frame, never) => {
  expect(await advice([running(settings), failsIn(frame)])).not.toContain(never);
});

test.each([
  ['is set already', 'RuntimeError: stale. Please pass --disable-overlap-schedule.'],
  ['only makes the error say more', 'RuntimeError: stale. Set TORCHDYNAMO_VERBOSE=1 for more.'],
  ['is printed whatever failed', 'Exception: stale. Possible solutions: 1. set --page-size 1'],
])('the cure that an error names is passed over when it %s', async (_, error) => {
  const log = [running('disable_overlap_schedule=True'), failsIn('sglang/srt/a.py:run', error)];
  expect(await advice(log)).not.toContain('as the error asks');
});

test("a change is spelt for the server's release and side", async () => {
  const error = 'RuntimeError: CUDA error: an illegal memory access was encountered';
  const log = [launch(0, wholeLine(516, "disaggregation_mode='decode'")), ready(1), crash(22, error)];
  expect((await incident(log)).actions[0].changes).toEqual([
    { target: 'decode', setting: '--cuda-graph-backend-decode', value: 'disabled' },
    { target: 'decode', setting: '--cuda-graph-backend-prefill', value: 'disabled' },
    { target: 'decode', setting: 'CUDA_LAUNCH_BLOCKING', value: '1' },
  ]);
});

test('a PD timer that was shortened on purpose is not raised', async () => {
  const log = transferFailure(0, 1, 'Request 1 timed out after 30.0s in KVPoll.WaitingForInput');
  expect(await advice(log)).not.toContain('WAITING_TIMEOUT');
});

test("Mooncake's probe is advised only where the release has it", async () => {
  const log = (release: number) => [
    launch(0, wholeLine(release, "disaggregation_mode='prefill'")),
    ready(1),
    at(9, 'Session d:1 failed.', 'TP0'),
  ];
  expect(await advice(log(513))).toContain('SGLANG_ENABLE_FAILED_SESSION_PROBE=1');
  expect(await advice(log(510))).not.toContain('SESSION_PROBE');
});

const building = { frames: ['sglang/srt/model_executor/model_runner.py:__init__'] };
const blacklisted = at(9, 'Session d:1 failed.', 'TP0');
const xid = (code: number) => `Jun 18 20:00:00 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): ${code}, pid=7`;

test.each([
  ['a crash while serving', [serving(0), crash(20, 'KeyError: 1')], 'helps'],
  ['a fragment of a failed start', crash(0, 'KeyError: 1', building), 'does-not-help'],
  ['a fragment of a failed rendezvous', crash(0, 'RuntimeError: Socket Timeout', building), 'unknown'],
  ['a cut fragment of a start', crash(0, '', building), 'unknown'],
  ['a GPU off the bus', xid(79), 'does-not-help'],
  ['a contained ECC error', xid(94), 'helps'],
  ['a blacklisted peer', blacklisted, 'helps'],
  [
    'a peer blacklisted for a fault that lasts',
    ['E0618 20:00:08.1 7 tcp_transport.cpp:1] Bad address', blacklisted],
    'does-not-help',
  ],
  ['a lost peer', transferFailure(0, 1, 'Lost connection with prefill instance (bootstrap_addr: p:1)'), 'unknown'],
])('the restart answer fits %s', async (_, log, answer) => {
  expect((await incident(log)).restart.answer).toBe(answer);
});
