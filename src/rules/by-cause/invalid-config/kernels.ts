// Limits of a kernel or a device that one setting gets round.
import { set } from '../../../deployment/change.js';
import { numberFlag } from '../../../deployment/deployment.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { toStart, verifiedBy } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';
import { overAllRanks } from '../../advice/pools.js';

const GIB = 2 ** 30;
/** For Qwen2, Qwen3 and MiMo, and in deterministic mode, SGLang overwrites the variable with these sizes. */
const FIXED_WORKSPACES = [GIB / 2, 2 * GIB];
const DEEPEP_CAP = 'SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK';
const DEEPEP_DEFAULT = 128;
const DEEPEP_MOST = 1024;

const survives = verifiedBy('The same load runs without the error.');

export function switchToTriton({ deployment, argument: why }: Situation): Advice {
  const change = set(deployment, '--attention-backend', 'triton');
  return survives(
    change ? `Set ${change.text}: ${why}.` : `Upgrade SGLang: ${why}, and Triton is already in use.`,
    change,
  );
}

export function enlargeWorkspace(situation: Situation): Advice {
  const { deployment, match } = situation;
  const [wanted = 0, there = 0] = figures(match, /size (\d+) and alignment \d+, but only (\d+)/).map(Number);
  const fixed =
    FIXED_WORKSPACES.includes(there) ||
    /(?:Qwen[23]|MiMo)ForCausalLM|Qwen3VL/.test(deployment.model) ||
    deployment.flags.get('--enable-deterministic-inference') === true;
  // Other buffers share the workspace, so it needs more than the one that failed.
  const gibibytes = Math.max(Math.ceil((2 * Math.max(wanted, there)) / GIB), 1);
  const change = fixed ? null : set(deployment, 'SGLANG_FLASHINFER_WORKSPACE_SIZE', gibibytes * GIB);
  return change
    ? survives(`Set ${change.text} (${gibibytes} GiB): FlashInfer's workspace is too small for this batch.`, change)
    : switchToTriton({
        ...situation,
        argument: "FlashInfer's workspace is too small, and this model or release fixes its size",
      });
}

export function raiseDispatchCap({ deployment }: Situation): Advice[] {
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

export function withoutFp8({ deployment }: Situation): Advice {
  const dtype = deployment.flags.get('--kv-cache-dtype');
  const why = 'this GPU has no FP8 E4M3, which needs Ada, Hopper or later';
  const change = dtype === 'fp8_e4m3' ? set(deployment, '--kv-cache-dtype', 'fp8_e5m2') : null;
  if (change) return toStart(`Set ${change.text}: ${why}.`, change);
  const orCache = dtype === undefined ? ', and no --kv-cache-dtype fp8_e4m3' : '';
  return toStart(`Use a BF16, AWQ, GPTQ or INT8 checkpoint in place of an FP8 one${orCache}: ${why}.`);
}
