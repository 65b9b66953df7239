import { isDeepSeekV4, isPd, numberFlag, type Deployment } from './deployment.js';

/** Why a setting that the release has would still do no good on a deployment. */
export interface Constraint {
  id: 'refused-by-model' | 'inert-in-mode' | 'other-vendor' | 'refused-at-start';
  settings: readonly string[];
  applies: (deployment: Deployment, value: string) => boolean;
  reason: string;
  cure: string;
}

/** Decode compares these with prefill's at first contact, and dies when they differ. */
export const SHARED_IN_PD: readonly string[] = ['--kv-cache-dtype', '--page-size'];

const CAP_IN_A_PROXY = 'Cap requests in flight in a proxy before the router.';

export const CONSTRAINTS: readonly Constraint[] = [
  {
    id: 'inert-in-mode',
    settings: ['--max-queued-requests', 'SGLANG_REQ_WAITING_TIMEOUT', 'SGLANG_REQ_RUNNING_TIMEOUT'],
    applies: isPd,
    reason: 'SGLang ignores it in PD mode',
    cure: CAP_IN_A_PROXY,
  },
  {
    id: 'refused-by-model',
    settings: ['--hicache-size'],
    applies: (deployment, value) => isDeepSeekV4(deployment) && Number(value) > 0,
    reason: 'DeepSeek V4 refuses it, after loading its weights, at every start',
    cure: 'Size HiCache with --hicache-ratio.',
  },
  {
    id: 'refused-by-model',
    settings: ['--kv-cache-dtype'],
    applies: (deployment, value) => isDeepSeekV4(deployment) && !/^(?:auto|fp8_e4m3|bf16|bfloat16)$/.test(value),
    reason: 'DeepSeek V4 takes only fp8_e4m3, its default, or bfloat16',
    cure: 'Leave it out.',
  },
  {
    id: 'other-vendor',
    settings: [
      '--attention-backend',
      '--prefill-attention-backend',
      '--decode-attention-backend',
      '--sampling-backend',
    ],
    applies: ({ vendor }, value) =>
      vendor !== 'unknown' &&
      ((/^(?:flashinfer|fa[34]|flashmla|cutlass_mla|trtllm_\w+)$/.test(value) && /amd|ascend/.test(vendor)) ||
        (/^(?:aiter|wave)$/.test(value) && vendor !== 'amd') ||
        (value === 'ascend' && vendor !== 'ascend')),
    reason: "that backend is for another vendor's devices",
    cure: 'Leave it out, and SGLang chooses one for the device.',
  },
  {
    id: 'inert-in-mode',
    settings: ['--hicache-size', '--hicache-ratio', '--hicache-write-policy'],
    applies: ({ flags }) =>
      flags.get('--enable-hierarchical-cache') === false &&
      !flags.get('--disaggregation-decode-enable-offload-kvcache'),
    reason: 'HiCache is off',
    cure: 'Add --enable-hierarchical-cache, or leave it out.',
  },
  {
    id: 'inert-in-mode',
    settings: ['--disaggregation-transfer-backend', '--disaggregation-bootstrap-port'],
    applies: ({ mode }) => mode === 'unified',
    reason: 'this server is not disaggregated',
    cure: 'Add --disaggregation-mode, or leave it out.',
  },
  {
    id: 'refused-at-start',
    settings: ['--enable-hierarchical-cache'],
    applies: (deployment) => !hasRadixCache(deployment),
    reason: 'HiCache needs the radix cache, which is off on a decode server or with --disable-radix-cache',
    cure: 'Use HiCache on prefill, or on a server with the radix cache.',
  },
  {
    id: 'refused-at-start',
    settings: ['--disable-radix-cache'],
    applies: ({ flags }) => flags.get('--enable-hierarchical-cache') === true,
    reason: 'HiCache is on, and needs the radix cache',
    cure: 'Remove --enable-hierarchical-cache as well.',
  },
  {
    id: 'refused-at-start',
    settings: ['--mem-fraction-static', '--swa-full-tokens-ratio'],
    applies: (_, value) => !(Number(value) > 0 && Number(value) <= 1),
    reason: 'it is a share, above 0 and at most 1',
    cure: 'Give a value such as 0.8.',
  },
  {
    id: 'refused-at-start',
    settings: ['--mem-fraction-static'],
    applies: ({ resolved: { weightsGb = NaN, freeAtStartGb = NaN } }, value) =>
      Number(value) <= weightsGb / freeAtStartGb,
    reason: 'the weights alone took more of each GPU than that, so no KV pool would be left',
    cure: 'Give a higher value.',
  },
  {
    id: 'refused-at-start',
    settings: ['--tp-size', '--dp-size', '--attn-dp-size', '--enable-dp-attention'],
    applies: ({ flags, parallel }) => flags.has('--tp-size') && parallel.dpAttention && parallel.tp % parallel.dp !== 0,
    reason: 'with DP attention, --tp-size must be a multiple of --dp-size',
    cure: 'Give --tp-size the number of GPUs in all.',
  },
  {
    id: 'refused-at-start',
    settings: ['--chunked-prefill-size'],
    applies(deployment, value) {
      const { mode, parallel } = deployment;
      const each = Math.floor(Number(value) / (parallel.dpAttention ? parallel.dp : 1));
      return mode !== 'decode' && each > 0 && each % (numberFlag(deployment, '--page-size') ?? 1) !== 0;
    },
    reason: "each rank's chunk must be a multiple of --page-size",
    cure: 'Give a power of two.',
  },
];

export function hasRadixCache({ mode, flags }: Deployment): boolean {
  return mode === 'decode'
    ? flags.get('--disaggregation-decode-enable-radix-cache') === true
    : flags.get('--disable-radix-cache') !== true;
}

export function constraintsOn(deployment: Deployment, setting: string, value: string): Constraint[] {
  return CONSTRAINTS.filter(({ settings, applies }) => settings.includes(setting) && applies(deployment, value));
}
