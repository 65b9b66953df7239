import { describe, expect, test } from 'vitest';
import { remove, set } from '../../src/deployment/change.js';
import { at, crash, launch, prefill, ready } from '../support/lines.js';
import { deploymentIn, wholeLine } from './support.js';

const started = (settings: string) => deploymentIn(launch(0, settings));

describe('the deployment', () => {
  test.each([
    ["device='npu'", '', 'ascend', 'npu-smi info'],
    ["device='cpu'", '', 'other', "the vendor's device monitor"],
    ["device='cuda', attention_backend='aiter'", '', 'amd', 'rocm-smi'],
    ["device='cuda', attention_backend='fa3'", '', 'nvidia', 'nvidia-smi'],
    ["device='cuda', attention_backend='triton'", 'HIP error: invalid argument', 'amd', 'rocm-smi'],
    ["device='cuda'", 'CUDA error: invalid argument', 'nvidia', 'nvidia-smi'],
    ["device='cuda'", 'Capture cuda graph failed', 'unknown', 'nvidia-smi (or rocm-smi)'],
  ])('has the vendor that %s and "%s" show', async (settings, error, vendor, smi) => {
    expect(await deploymentIn([launch(0, settings), crash(1, `RuntimeError: ${error}`)])).toMatchObject({
      vendor,
      smi,
    });
  });

  test('has the release of a whole arguments line, and only a bound from part of one', async () => {
    expect((await started(wholeLine(409))).release).toEqual({ from: 409, to: 409 });
    expect((await started(wholeLine(518))).release).toEqual({ from: 518, to: Infinity });
    expect((await started('hicache_size=0')).release).toEqual({ from: 406, to: Infinity });
    expect((await started('hicache_size=0, enable_ep_moe=False')).release).toEqual({ from: 406, to: 502 });
    expect((await started('cp_strategy=None, enable_ep_moe=False')).release).toEqual({ from: 514, to: Infinity });
  });

  test('has a least release from batch lines or frames', async () => {
    const frames = ['sglang/srt/model_executor/runner/base_runner.py:run'];
    expect((await deploymentIn(prefill(0))).release.from).toBe(511);
    expect((await deploymentIn(crash(0, 'KeyError: 1', { frames }))).release.from).toBe(514);
  });

  test('has the values to pass, where DP attention printed others', async () => {
    const dp = 'tp_size=16, dp_size=8, nnodes=2, enable_dp_attention=True, chunked_prefill_size=2048';
    const { flags, parallel } = await started(`${dp}, schedule_conservativeness=0.3`);
    expect([flags.get('--chunked-prefill-size'), flags.get('--schedule-conservativeness')]).toEqual([16384, 1]);
    expect(parallel).toEqual({ tp: 16, dp: 8, pp: 1, nodes: 2, dpAttention: true, localRanks: 8 });
    expect((await started(wholeLine(403, dp))).flags.get('--chunked-prefill-size')).toBe(4096);
  });

  test("has what the start resolved, and not the draft model's", async () => {
    const { resolved, model } = await deploymentIn([
      launch(0),
      at(1, 'Load weight begin. avail mem=78.10 GB'),
      at(2, 'Load weight end. type=Qwen3ForCausalLM, dtype=torch.bfloat16, avail mem=46.20 GB, mem usage=31.90 GB.'),
      at(3, 'Load weight begin. avail mem=9.00 GB'),
      at(4, 'Load weight end. type=LlamaForCausalLMEagle3, avail mem=8.00 GB, mem usage=1.00 GB.'),
      at(
        5,
        'max_total_num_tokens=143003, max_prefill_tokens=16384, max_running_requests=2048, context_len=40960, available_gpu_mem=6.22 GB',
      ),
      ready(6),
    ]);
    expect(model).toBe('/models/tiny Qwen3ForCausalLM');
    expect(resolved).toEqual({
      modelClass: 'Qwen3ForCausalLM',
      freeAtStartGb: 78.1,
      weightsGb: 31.9,
      freeWhenBuiltGb: 6.22,
      poolTokens: 143003,
      maxRunningRequests: 2048,
      contextLength: 40960,
    });
  });
});

describe('a change', () => {
  test('gives the words and the data', async () => {
    const deployment = await started("disaggregation_mode='decode'");
    expect(set(deployment, '--max-running-requests', 64)).toEqual({
      text: '--max-running-requests 64',
      changes: [{ target: 'decode', setting: '--max-running-requests', value: '64' }],
    });
    expect(set(deployment, 'SGLANG_WARMUP_TIMEOUT', 900)?.text).toBe('SGLANG_WARMUP_TIMEOUT=900');
    expect(set(deployment, '--disable-retries')?.changes).toEqual([
      { target: 'router', setting: '--disable-retries', value: '' },
    ]);
  });

  test('goes on both PD sides when they must agree', async () => {
    const change = set(await started("disaggregation_mode='decode'"), '--kv-cache-dtype', 'fp8_e4m3');
    expect(change?.text).toBe('--kv-cache-dtype fp8_e4m3 on both prefill and decode');
    expect(change?.changes.map(({ target }) => target)).toEqual(['prefill', 'decode']);
  });

  test.each([
    [wholeLine(509), '--cuda-graph-max-bs-decode', '8', '--cuda-graph-max-bs 8'],
    [wholeLine(513, 'cp_strategy=None'), '--cuda-graph-max-bs-decode', '8', '--cuda-graph-max-bs 8'],
    ['', '--cuda-graph-max-bs-decode', '8', '--cuda-graph-max-bs 8'],
    [wholeLine(516), '--cuda-graph-max-bs', '8', '--cuda-graph-max-bs-decode 8'],
    [wholeLine(511), '--cuda-graph-backend-prefill', 'disabled', '--disable-piecewise-cuda-graph'],
    [wholeLine(409), 'SGLANG_ENABLE_JIT_DEEPGEMM', '0', 'SGL_ENABLE_JIT_DEEPGEMM=0'],
    ['', 'SGLANG_ENABLE_JIT_DEEPGEMM', '0', 'SGLANG_ENABLE_JIT_DEEPGEMM=0'],
    [
      wholeLine(516),
      '--disable-cuda-graph',
      '',
      '--cuda-graph-backend-decode disabled --cuda-graph-backend-prefill disabled',
    ],
  ])("is in the release's spelling (%#)", async (settings, name, value, text) => {
    expect(set(await started(settings), name, value)?.text).toBe(text);
  });

  test.each([
    ['already set', 'page_size=64', '--page-size', '64'],
    ['already on', 'disable_radix_cache=True', '--disable-radix-cache', ''],
    ['not in the release', wholeLine(409), '--max-queued-requests', '8'],
    [
      'not in a build just before its release',
      wholeLine(409, 'swa_full_tokens_ratio=0.8'),
      '--max-queued-requests',
      '8',
    ],
    ['not in the table', '', '--max-queue', '8'],
    ['inert', "disaggregation_mode='prefill'", '--max-queued-requests', '8'],
    ['refused by the model', "model_path='/m/DeepSeek-V4-Flash'", '--hicache-size', '100'],
    ["another vendor's variable", "device='npu'", 'SGLANG_USE_AITER', '0'],
    ["another vendor's backend", "attention_backend='aiter'", '--attention-backend', 'flashinfer'],
  ])('is nothing when it is %s', async (_, settings, name, value) => {
    expect(set(await started(settings), name, value)).toBeNull();
  });

  test('removes only what may be set', async () => {
    const deployment = await started('enable_mixed_chunk=True, enable_torch_compile=False');
    expect(remove(deployment, '--enable-mixed-chunk')?.changes).toEqual([
      { target: 'server', setting: '--enable-mixed-chunk', value: null },
    ]);
    expect(remove(deployment, '--enable-torch-compile')).toBeNull();
  });
});
