import { isDeepSeekV4, isPd, type Deployment } from './deployment.js';

/** Why a setting that the release has would still do no good on a deployment. */
export interface Constraint {
  id: 'refused-by-model' | 'inert-in-mode' | 'other-vendor';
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
];

export function constraintsOn(deployment: Deployment, setting: string, value: string): Constraint[] {
  return CONSTRAINTS.filter(({ settings, applies }) => settings.includes(setting) && applies(deployment, value));
}
