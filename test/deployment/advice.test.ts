import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exampleLog, readCauses } from '../../src/config/cause-files.js';
import { ROOT } from '../support/cli.js';
import { crash, diagnose, launch, ready, serving, type Lines } from '../support/lines.js';
import type { RuleCases } from '../support/rule-cases.js';
import { dies } from './saying.js';
import { wholeLine } from './support.js';

/** Three lines of the first screen. */
const LONGEST = 3 * 68;
const OOM = 'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.';

const incidentIn = async (log: Lines) => (await diagnose(log)).incidents[0];
const changesFor = async (log: Lines) =>
  (await incidentIn(log)).actions.flatMap(({ changes }) =>
    changes.map(({ target, setting, value }) => `${target} ${setting} ${value}`),
  );

const causes = readCauses(`${ROOT}/src/causes`).map(({ cause }) => cause);

/** The logs that a cause fires on, from its own file and from its longer cases. */
async function logsOf(id: string) {
  const file = `${ROOT}/test/rules/cases/${id}.ts`;
  const { fires = {}, examples = [] }: RuleCases = existsSync(file) ? (await import(file)).default : {};
  const written = causes
    .filter((cause) => cause.id === id)
    .flatMap((cause) => [cause, ...(cause.matches ?? [])])
    .flatMap((each) => each.examples?.fires ?? [])
    .map(exampleLog);
  return [...Object.values(fires), ...[...examples, ...written].map((log) => ({ log, options: {} }))];
}

test.each([
  'gpu-oom',
  'host-oom',
  'invalid-config',
  'missing-dependency',
  'model-load-failure',
  'port-in-use',
  'shm-exhausted',
  'kv-pool-leak',
  'request-too-long',
  'warm-up-failed',
  'hicache-host-memory',
  'hicache-no-benefit',
  'hicache-degraded',
  'low-speculative-acceptance',
])('every form of %s has advice that fits the screen, with no hole in it', async (id) => {
  const logs = await logsOf(id);
  expect(logs).not.toEqual([]);
  const faulty = [];
  for (const { log, options } of logs) {
    const { incidents, warnings } = await diagnose(log, options);
    const texts = (incidents[0] ?? warnings[0]).actions.map(({ text }) => text);
    if (!(texts[0]?.length <= LONGEST) || /undefined|NaN|\bnull\b| {2}|: \./.test(texts.join('\n')))
      faulty.push([log, texts].flat(9).slice(-2).join(' → '));
  }
  expect(faulty.join('\n')).toBe('');
});

describe('changes', () => {
  test('replace a mistyped flag and keep its value', async () => {
    expect(await changesFor('sglang serve: error: unrecognized arguments: --max-queue-size 32')).toEqual([
      'server --max-queue-size null',
      'server --max-queued-requests 32',
    ]);
  });

  test('go to the side that failed', async () => {
    const settings = "disaggregation_mode='prefill', mem_fraction_static=0.9, chunked_prefill_size=8192";
    expect(await changesFor(dies(settings, OOM, 'model_runner.py:forward_extend'))).toEqual([
      'prefill --mem-fraction-static 0.85',
      'prefill --chunked-prefill-size 4096',
    ]);
  });

  test('leave the allocator alone where KV is transferred', async () => {
    const fragmented = `${OOM} GPU 0 has a total capacity of 80.00 GiB. 9.00 GiB is reserved by PyTorch but unallocated.`;
    expect((await changesFor(dies("disaggregation_mode='decode'", fragmented))).join()).not.toContain('ALLOC_CONF');
  });

  test('do without a variable that the release lacks', async () => {
    const overflow = 'RuntimeError: Failed to allocate memory for batch_prefill_tmp_v with size 9 in AlignedAllocator';
    expect(await changesFor(dies(wholeLine(409), overflow))).toEqual(['server --attention-backend triton']);
  });
});

test.each([
  ['a refused flag', 'sglang serve: error: unrecognized arguments: --x', 'does-not-help'],
  ['a missing module', crash(0, "ModuleNotFoundError: No module named 'zmq'"), 'does-not-help'],
  [
    'weights that do not fit',
    crash(0, OOM, { frames: ['sglang/srt/model_loader/loader.py:load_model'] }),
    'does-not-help',
  ],
  ['an OOM while serving', [launch(0), ready(1), serving(2), crash(30, OOM)], 'helps'],
  [
    'a port that SGLang picked',
    dies('', "zmq.error.ZMQError: Address already in use (addr='tcp://127.0.0.1:41000')"),
    'helps',
  ],
  [
    'a port that was given',
    "zmq.error.ZMQError: Address already in use (addr='tcp://127.0.0.1:30235')",
    'does-not-help',
  ],
  [
    'a limit that only some batches pass',
    [serving(0), crash(30, 'RuntimeError: overflow in AlignedAllocator')],
    'helps',
  ],
  [
    'a kill on a second node',
    [launch(0, 'node_rank=1'), 'Scheduler or DataParallelController 7 terminated with -9'],
    'unknown',
  ],
  ['a Hub that is busy', dies('', 'OSError: 429 Client Error for url: https://huggingface.co/m'), 'unknown'],
  ['a small /dev/shm', 'RuntimeError: unable to write to file </torch_1>: No space left on device', 'does-not-help'],
])('the restart answer for %s', async (_, log, answer) => {
  expect((await incidentIn(log)).restart.answer).toBe(answer);
});

test.each([
  ['--sidecar has no effect without --grpc-port.', 'Start without --sidecar:'],
  [
    '--sidecar requires --grpc-port or SGLANG_PORT.',
    'Meet the condition ("requires --grpc-port or SGLANG_PORT"), or start without --sidecar.',
  ],
  ['--grpc-port is incompatible with --api-key.', 'Start without --grpc-port:'],
  ['Unset --grpc-port or set --tokenizer-worker-num 1.', 'Remove --grpc-port, as'],
  ['Use --disable-cuda-graph, set SGLANG_X=1, or wait.', 'Add --disable-cuda-graph, as'],
  [
    'Use --page-size 64 together with --attention-backend triton.',
    'Set --page-size 64 and set --attention-backend triton, as',
  ],
  ['Set SGLANG_PLATFORM to select one.', "Follow the error's own advice"],
  ['Please specify --lora-target-modules during startup.', "Follow the error's own advice"],
  ['Use --dist-init-addr tcp://<ip>:<port> here.', "Follow the error's own advice"],
  ["Set --deepep-mode to 'auto' or 'normal'.", 'Set --deepep-mode auto, as'],
  ['Get a licence to use --enable-flexkv.', 'Start without --enable-flexkv:'],
  ["Install it through 'pip install netifaces'", 'Run python -m pip install netifaces with'],
])('"%s" is read as: %s', async (message, advice) => {
  const { actions } = await incidentIn(dies('', `ValueError: ${message}`, 'managers/scheduler.py:__init__'));
  expect(actions[0].text.slice(0, advice.length)).toBe(advice);
});
