// The optional parts of SGLang: how each shows in a stack, and what turns it off.
import { remove, set, type Change } from '../../deployment/change.js';
import { isDeepSeekV4, numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Match } from '../../model/observed.js';
import { framesOf } from '../errors/exceptions.js';

/** A way round a feature. `words` opens a sentence: `Remove --enable-eplb`. */
export interface Bypass {
  feature: string;
  words: string;
  change: Change;
}

interface Feature {
  name: string;
  /** py-spy prints only the end of a path, so these go by file names where they can. */
  frames: RegExp;
  /** Its names in an error or a source line, for where it runs inside shared code. */
  named?: RegExp;
  /** The flag that turns on a feature which is off by default. */
  flag?: string;
  /** For the others. Null where there is no safe way to do without it. */
  off?: (deployment: Deployment) => Change | null;
}

/** These models have one attention backend, and it needs DeepGEMM. */
function hasSparseAttention(deployment: Deployment): boolean {
  return (
    isDeepSeekV4(deployment) ||
    /^[nd]sa$/.test(String(deployment.flags.get('--attention-backend'))) ||
    /v3[._]?2|glm.?5|dsa/i.test(deployment.model)
  );
}

export function usesDeepEp({ flags }: Deployment): boolean {
  return flags.get('--moe-a2a-backend') === 'deepep' || flags.get('--enable-deepep-moe') === true;
}

/** The scheduler retracts less when it keeps more of the pool for the answers that are running. */
function retractLess(deployment: Deployment): Change | null {
  const flag = deployment.mode === 'decode' ? '--num-reserved-decode-tokens' : '--schedule-conservativeness';
  const present = numberFlag(deployment, flag);
  return present ? set(deployment, flag, 2 * present) : { text: `${flag} to twice its present value`, changes: [] };
}

function withoutExtraBuffer(deployment: Deployment): Change | null {
  const flag = ['--mamba-radix-cache-strategy', '--mamba-scheduler-strategy'].find((each) =>
    String(deployment.flags.get(each)).startsWith('extra_buffer'),
  );
  return flag ? remove(deployment, flag) : null;
}

/** Those with a flag are in the order in which to suspect them when no frame points to one. */
const FEATURES: readonly Feature[] = [
  {
    name: 'speculative decoding',
    frames: /speculative\/|eagle_\w+\.py/,
    named: /spec_info|draft_|Eagle[A-Z]/,
    flag: '--speculative-algorithm',
  },
  {
    name: "HiCache's storage tier",
    frames: /mem_cache\/storage\/|hicache_storage|mooncake_store|:\w{0,20}(?:prefetch_progress|storage_control)/,
    flag: '--hicache-storage-backend',
  },
  {
    name: 'HiCache',
    frames: /hiradix|hi_mamba|cache_controller|pool_host|hicache|load_back/,
    named: /HiRadix|host_(?:value|indices|hit)/,
    flag: '--enable-hierarchical-cache',
  },
  {
    name: 'two-batch overlap',
    frames: /two_batch_overlap/,
    named: /\btbo_|Tbo[A-Z]/,
    flag: '--enable-two-batch-overlap',
  },
  { name: 'expert rebalancing', frames: /eplb_manager|expert_location_updater/, flag: '--enable-eplb' },
  { name: 'symmetric memory', frames: /pynccl_allocator/, flag: '--enable-symm-mem' },
  { name: 'mixed chunks', frames: /:mix_with_running/, flag: '--enable-mixed-chunk' },
  {
    name: 'priority scheduling',
    frames: /:preempt_to_schedule/,
    named: /\bpriority\b/,
    flag: '--enable-priority-scheduling',
  },
  {
    name: 'retraction, which runs only when the KV pool is full',
    frames: /:(?:retract_decode|resume_retracted_reqs)$/,
    off: retractLess,
  },
  {
    name: "the extra buffer for Mamba's states",
    frames: /:\w{0,40}(?:mamba_track|ping_pong|mamba_radix_cache_v2)/,
    named: /mamba_(?:ping_pong|track|next_track|last_track)/,
    off: withoutExtraBuffer,
  },
  // Parts of SGLang are compiled whatever the flags, so only the arguments line can show that this one is set.
  {
    name: 'torch.compile',
    frames: /torch\/_(?:dynamo|inductor)/,
    named: /torch[/.]_(?:dynamo|inductor)/,
    off: (deployment) =>
      deployment.flags.get('--enable-torch-compile') ? remove(deployment, '--enable-torch-compile') : null,
  },
  {
    name: 'the custom all-reduce',
    frames: /custom_all_reduce/,
    off: (deployment) => set(deployment, '--disable-custom-all-reduce'),
  },
  {
    name: "FlashInfer's all-reduce fusion",
    frames: /flashinfer_comm_fusion|trtllm_allreduce/,
    off: (deployment) =>
      deployment.flags.has('--enforce-disable-flashinfer-allreduce-fusion') || deployment.flags.size === 0
        ? set(deployment, '--enforce-disable-flashinfer-allreduce-fusion')
        : remove(deployment, '--enable-flashinfer-allreduce-fusion'),
  },
  {
    name: "FlashInfer's autotuner",
    frames: /flashinfer\/autotuner|flashinfer_autotune/,
    off: (deployment) => set(deployment, '--disable-flashinfer-autotune'),
  },
  {
    name: 'the sampling kernel',
    frames: /(?:flashinfer|sgl_kernel)\/sampling/,
    off: (deployment) => set(deployment, '--sampling-backend', 'pytorch'),
  },
  {
    name: 'the attention backend',
    frames:
      /(?:flashinfer|flashattention|flashmla|aiter|trtllm|cutlass)(?:_m[lh]a)?_backend\.py|flash[-_]att(?:n|ention)|flashinfer\/(?:prefill|decode|attention|mla)/,
    off: (deployment) => (hasSparseAttention(deployment) ? null : set(deployment, '--attention-backend', 'triton')),
  },
  {
    name: 'DeepGEMM',
    frames: /deep_?gemm/i,
    off: (deployment) =>
      hasSparseAttention(deployment) || usesDeepEp(deployment)
        ? null
        : set(deployment, 'SGLANG_ENABLE_JIT_DEEPGEMM', 0),
  },
  { name: 'AITER', frames: /(?:^|\/)aiter\//, off: (deployment) => set(deployment, 'SGLANG_USE_AITER', 0) },
  {
    name: 'XGrammar',
    frames: /xgrammar/,
    // llguidance is a choice from v0.4.4.
    off: (deployment) => set(deployment, '--grammar-backend', deployment.release.to < 404 ? 'outlines' : 'llguidance'),
  },
  {
    name: 'the fast image processor',
    frames: /image_processing\w{0,30}_fast\.py/,
    off: (deployment) => set(deployment, '--disable-fast-image-processor'),
  },
  {
    name: 'the prefix cache',
    frames: /radix_cache\.py/,
    // SGLang refuses this flag beside HiCache.
    off: (deployment) =>
      deployment.flags.get('--enable-hierarchical-cache')
        ? remove(deployment, '--enable-hierarchical-cache')
        : set(deployment, '--disable-radix-cache'),
  },
  {
    name: 'the prefill graph',
    frames: /(?:piecewise|prefill|breakable)_cuda_graph_runner|cuda_piecewise_backend/,
    off: (deployment) => set(deployment, '--cuda-graph-backend-prefill', 'disabled'),
  },
  {
    name: 'a captured graph',
    frames: /(?:^|\/)(?:cuda|npu|decode_cuda)_graph_runner\.py|:init_(?:cuda|device)_graphs/,
    off: (deployment) => set(deployment, '--disable-cuda-graph'),
  },
  {
    name: 'the overlap scheduler',
    frames: /overlap_utils\.py|overlap_thread\.py:resolve_/,
    off: (deployment) => set(deployment, '--disable-overlap-schedule'),
  },
];

function bypass(deployment: Deployment, { name, flag, off }: Feature): Bypass | undefined {
  const change = flag ? remove(deployment, flag) : off?.(deployment);
  if (!change) return undefined;
  const value = change.changes[0]?.value;
  const verb = value === null ? 'Remove' : value === '' ? 'Add' : 'Set';
  return { feature: name, words: `${verb} ${change.text}`, change };
}

/** The way round the innermost feature on a stack, which is given outermost first. */
export function bypassOnStack(deployment: Deployment, frames: readonly string[]): Bypass | undefined {
  return frames
    .toReversed()
    .flatMap((frame) => FEATURES.filter((feature) => feature.frames.test(frame)))
    .map((feature) => bypass(deployment, feature))
    .find(Boolean);
}

/** The error's own line lies further in than any frame, but a name in it counts only for a feature that is seen to be on. */
export function bypassOfError(deployment: Deployment, match: Match): Bypass | undefined {
  const said = `${match.first.text} ${match.exception?.statement ?? ''}`;
  const named = FEATURES.filter(({ named, flag }) => named?.test(said) && (!flag || deployment.flags.get(flag)));
  return (
    named.map((feature) => bypass(deployment, feature)).find(Boolean) ?? bypassOnStack(deployment, framesOf(match))
  );
}

/** The way round the likeliest of the optional features that the arguments line shows to be on. */
export function bypassInUse(deployment: Deployment): Bypass | undefined {
  const feature = FEATURES.find(({ flag }) => flag && deployment.flags.get(flag));
  return feature && bypass(deployment, feature);
}
