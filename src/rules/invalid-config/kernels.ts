// Limits of a kernel or a device that one setting gets round.
import { remove, set } from '../../deployment/change.js';
import { numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Sighting } from '../../model/observed.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { fitted, toStart, verifiedBy } from '../shared/cures.js';
import { figures } from '../shared/exceptions.js';
import { overAllRanks } from '../shared/pools.js';

const GIB = 2 ** 30;
/** For Qwen2, Qwen3 and MiMo, and in deterministic mode, SGLang overwrites the variable with these sizes. */
const FIXED_WORKSPACES = [GIB / 2, 2 * GIB];
const DEEPEP_CAP = 'SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK';
const DEEPEP_DEFAULT = 128;
const DEEPEP_MOST = 1024;

const survives = verifiedBy('The same load runs without the error.');

function triton(deployment: Deployment, why: string): Advice {
  const change = set(deployment, '--attention-backend', 'triton');
  return survives(
    change ? `Set ${change.text}: ${why}.` : `Upgrade SGLang: ${why}, and Triton is already in use.`,
    change,
  );
}

function enlargeWorkspace(deployment: Deployment, sighting: Sighting): Advice {
  const [wanted = 0, there = 0] = figures(sighting, /size (\d+) and alignment \d+, but only (\d+)/).map(Number);
  const fixed =
    FIXED_WORKSPACES.includes(there) ||
    /(?:Qwen[23]|MiMo)ForCausalLM|Qwen3VL/.test(deployment.model) ||
    deployment.flags.get('--enable-deterministic-inference') === true;
  // Other buffers share the workspace, so it needs more than the one that failed.
  const gibibytes = Math.max(Math.ceil((2 * Math.max(wanted, there)) / GIB), 1);
  const change = fixed ? null : set(deployment, 'SGLANG_FLASHINFER_WORKSPACE_SIZE', gibibytes * GIB);
  return change
    ? survives(`Set ${change.text} (${gibibytes} GiB): FlashInfer's workspace is too small for this batch.`, change)
    : triton(deployment, "FlashInfer's workspace is too small, and this model or release fixes its size");
}

function raiseDispatchCap(deployment: Deployment): Advice[] {
  const drafts = numberFlag(deployment, '--speculative-num-draft-tokens') ?? 1;
  const graph = numberFlag(deployment, '--cuda-graph-max-bs-decode') ?? numberFlag(deployment, '--cuda-graph-max-bs');
  const needed = (graph ?? 0) * drafts;
  const cap = needed > DEEPEP_DEFAULT ? Math.min(2 ** Math.ceil(Math.log2(needed)), DEEPEP_MOST) : 4 * DEEPEP_DEFAULT;
  const change = set(deployment, DEEPEP_CAP, cap);
  const each = Math.floor((change ? cap : DEEPEP_DEFAULT) / drafts);
  const { total } = overAllRanks(deployment, each);
  const limits = [
    (numberFlag(deployment, '--max-running-requests') ?? Infinity) > total &&
      set(deployment, '--max-running-requests', total),
    (graph ?? 0) > each && set(deployment, '--cuda-graph-max-bs-decode', each),
  ].flatMap((limit) => limit || []);
  const within = limits.map(({ text }) => text).join(' ') || 'a lower --max-running-requests';
  const lowLatency = deployment.flags.get('--deepep-mode') === 'low_latency' && deployment.mode !== 'decode';
  const mode = lowLatency ? set(deployment, '--deepep-mode', 'auto') : null;
  const why = "a rank's batch has more tokens than DeepEP's low-latency mode sends";
  return [
    ...(mode ? [survives(`Set ${mode.text}: low_latency cannot carry a prefill batch.`, mode)] : []),
    ...(change ? [survives(`Set ${change.text} on every node (by default 128, at most 1024): ${why}.`, change)] : []),
    survives(`Keep batches within the cap with ${within}.`, ...limits),
  ];
}

function withoutFp8(deployment: Deployment): Advice {
  const dtype = deployment.flags.get('--kv-cache-dtype');
  const why = 'this GPU has no FP8 E4M3, which needs Ada, Hopper or later';
  const change = dtype === 'fp8_e4m3' ? set(deployment, '--kv-cache-dtype', 'fp8_e5m2') : null;
  if (change) return toStart(`Set ${change.text}: ${why}.`, change);
  const orCache = dtype === undefined ? ', and no --kv-cache-dtype fp8_e4m3' : '';
  return toStart(`Use a BF16, AWQ, GPTQ or INT8 checkpoint in place of an FP8 one${orCache}: ${why}.`);
}

export const KERNELS: readonly Matcher[] = [
  {
    phrases: ['in AlignedAllocator', 'Failed to allocate memory for batch_'],
    harm: 'fault',
    advice: fitted(enlargeWorkspace),
  },
  {
    phrases: ['<= num_max_dispatch_tokens_per_rank'],
    harm: 'fault',
    summary: 'DeepEP asserts: a batch has more tokens than num_max_dispatch_tokens_per_rank',
    advice: fitted(raiseDispatchCap),
  },
  {
    phrases: ['type fp8e4nv not supported', 'fp8e4nv data type is not supported'],
    harm: 'fault',
    summary: 'Triton cannot compile a kernel: type fp8e4nv is not supported on this GPU',
    advice: fitted(withoutFp8),
  },
  {
    on: ['exception'],
    phrases: ['Bfloat16 is only supported on GPUs', "Feature '.bf16' requires"],
    harm: 'fault',
    advice: fitted((deployment) =>
      toStart(
        'Set --dtype float16: this GPU is older than Ampere and has no bfloat16.',
        set(deployment, '--dtype', 'float16'),
      ),
    ),
  },
  {
    on: ['exception'],
    phrases: [
      'is not supported for the current GPU',
      'quantization is currently not supported in',
      'Unexpected type fp8',
    ],
    harm: 'fault',
    advice: fitted((deployment) =>
      toStart(
        `Use ${deployment.vendor === 'ascend' ? 'a W8A8 or BF16 checkpoint' : 'an unquantised checkpoint, or one quantised another way'}, without --quantization: this device has no kernels for the present format.`,
        remove(deployment, '--quantization'),
      ),
    ),
  },
  {
    on: ['exception'],
    phrases: [
      'FlashAttention only supports Ampere',
      'Unsupported head_dim',
      'FlashInfer Internal Error: Invalid configuration',
    ],
    harm: 'fault',
    advice: fitted((deployment) => triton(deployment, 'the attention backend has no kernel for this GPU or model')),
  },
  {
    on: ['exception'],
    phrases: ['Unsupported kernel config for moe', 'does not support this GEMM problem'],
    harm: 'fault',
    probable: true,
    advice: fitted((deployment) =>
      toStart(
        "Set SGLANG_USE_AITER=0, which falls back to slower Triton kernels: aiter has none for this model's shape at this --tp-size.",
        set(deployment, 'SGLANG_USE_AITER', 0),
      ),
    ),
  },
];
