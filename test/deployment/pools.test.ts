import { expect, test } from 'vitest';
import { fullPool, type Pool } from '../../src/rules/advice/pools.js';
import { at, launch, type Lines } from '../support/lines.js';
import { deploymentIn } from './support.js';

const built = (free: number) => [
  at(1, 'Load weight begin. avail mem=80.00 GB'),
  at(2, `max_total_num_tokens=9000, max_prefill_tokens=1, max_running_requests=50, available_gpu_mem=${free} GB`),
];

async function changes(settings: string, pool: Pool, running?: number, lines: Lines = []) {
  const { advice } = fullPool(await deploymentIn([launch(0, settings), lines]), pool, running);
  return advice.flatMap(({ changes = [] }) =>
    changes.map(({ target, setting, value }) => `${target} ${setting} ${value}`),
  );
}

test('a cap on the pool is lifted, but only when it is what limits the pool', async () => {
  expect(await changes('max_total_tokens=9000', 'full', 0, built(20))).toEqual(['server --max-total-tokens null']);
  expect(await changes('max_total_tokens=90000', 'full', 0, built(5))).toEqual(['server --kv-cache-dtype fp8_e4m3']);
});

test('the fraction is raised by what is spare, and not at all when nothing is', async () => {
  const settings = "mem_fraction_static=0.7, kv_cache_dtype='fp8_e5m2'";
  expect(await changes(settings, 'full', 0, built(20.5))).toEqual(['server --mem-fraction-static 0.85']);
  expect(await changes(settings, 'full', 0, built(6))).toEqual([]);
});

test('the dtype changes on both PD sides, and not on Ascend or DeepSeek V4', async () => {
  expect(await changes("disaggregation_mode='decode'", 'full')).toEqual([
    'prefill --kv-cache-dtype fp8_e4m3',
    'decode --kv-cache-dtype fp8_e4m3',
  ]);
  expect(await changes("device='npu'", 'full')).toEqual([]);
  expect(await changes("model_path='DeepSeek-V4'", 'full')).toEqual([]);
});

test('a limit on running requests is the total over DP ranks', async () => {
  const dp = "device='npu', tp_size=8, dp_size=8, enable_dp_attention=True";
  expect(await changes(dp, 'full', 40)).toEqual(['server --max-running-requests 256']);
  expect(await changes(dp, 'slots', 40)).toEqual(['server --max-running-requests 640']);
  expect(await changes(dp, 'slots', undefined, built(5))).toEqual(['server --max-running-requests 320']);
});

test.each([
  ["model_path='DeepSeek-V4'", 'swa', 'server --swa-full-tokens-ratio 0.2'],
  ['swa_full_tokens_ratio=0.8', 'swa', 'server --swa-full-tokens-ratio 1'],
  ['mamba_full_memory_ratio=0.9', 'mamba', 'server --mamba-full-memory-ratio 1.8'],
  ['max_mamba_cache_size=100', 'mamba', 'server --max-mamba-cache-size 150'],
] as const)('with %s a full %s pool has its own cure', async (settings, pool, change) => {
  expect(await changes(settings, pool)).toEqual([change]);
});
