import { remove, set } from '../../deployment/change.js';
import { isDeepSeekV4, numberFlag, type Deployment } from '../../deployment/deployment.js';
import type { Advice } from '../../model/rule.js';
import { formatNumber } from '../../text/wording.js';
import { hundredths, now, verifiedBy } from './wording.js';

export type Pool = 'full' | 'swa' | 'mamba' | 'slots';

export const POOL_NAMES: Readonly<Record<Pool, string>> = {
  full: 'the KV pool',
  swa: 'the sliding-window pool',
  mamba: 'the Mamba state pool',
  slots: 'the pool of request slots',
};

const FRACTION = '--mem-fraction-static';
const RUNNING = '--max-running-requests';
/** SGLang's tuning guide leaves up to this much GPU memory, in GB, for activations. */
export const ACTIVATIONS_GB = 8;
const HIGHEST_FRACTION = 0.93;
/** The running requests go on growing, so a limit has to be somewhat under the number that filled the pool. */
const SAFE_SHARE = 0.8;

const enlarge = verifiedBy('That usage stays under 0.90 at the same load.');
const relieve = verifiedBy('No request is retracted at the same load.');

/** With DP attention `--max-running-requests` is the total, and a batch line counts one rank. */
export function overAllRanks({ parallel }: Deployment, running: number): { total: number; note: string } {
  const ranks = parallel.dpAttention ? parallel.dp : 1;
  const each = Math.max(Math.floor(running), 1);
  return { total: each * ranks, note: ranks > 1 ? ` (${each} for each of ${ranks} DP ranks)` : '' };
}

function liftCap(deployment: Deployment): Advice[] {
  const cap = numberFlag(deployment, '--max-total-tokens');
  // The pool is rounded down to whole pages. One that is much smaller was limited by memory, and not by the cap.
  if (cap === undefined || (deployment.resolved.poolTokens ?? cap) < 0.95 * cap) return [];
  return [
    enlarge(
      `Remove --max-total-tokens ${cap}: it caps the KV pool, which would otherwise take all the memory that ${FRACTION} allows.`,
      remove(deployment, '--max-total-tokens'),
    ),
  ];
}

function moreMemory(deployment: Deployment): Advice[] {
  const fraction = numberFlag(deployment, FRACTION);
  const { freeAtStartGb: total, freeWhenBuiltGb: free } = deployment.resolved;
  if (fraction !== undefined && fraction >= HIGHEST_FRACTION) return [];
  if (fraction === undefined || !total || free === undefined) {
    return [
      enlarge(
        `Enlarge the KV pool: raise ${FRACTION}${now(deployment, FRACTION)} by 0.02 at a time, while available_gpu_mem in the start-up log stays above ${ACTIVATIONS_GB} GB.`,
      ),
    ];
  }
  const raised = Math.min(Math.floor((fraction + (free - ACTIVATIONS_GB) / total) * 100) / 100, HIGHEST_FRACTION);
  const change = raised > fraction ? set(deployment, FRACTION, raised) : null;
  const spare = `${formatNumber(free)} GB of each GPU is unused, and ${ACTIVATIONS_GB} GB is enough`;
  return change
    ? [enlarge(`Enlarge the KV pool with ${change.text}${now(deployment, FRACTION)}: ${spare}.`, change)]
    : [];
}

function smallerEntries(deployment: Deployment): Advice[] {
  const { flags, vendor } = deployment;
  const already = /fp[48]/.test(String(flags.get('--kv-cache-dtype'))) || isDeepSeekV4(deployment);
  const change =
    already || vendor === 'ascend' || vendor === 'other' ? null : set(deployment, '--kv-cache-dtype', 'fp8_e4m3');
  const needs = vendor === 'amd' ? '' : 'It needs an Ada, Hopper or later GPU. ';
  return change
    ? [enlarge(`To double the KV pool, set ${change.text}. ${needs}Check the answers' quality.`, change)]
    : [];
}

function moreGpus({ mode }: Deployment): Advice {
  const which = mode === 'prefill' || mode === 'decode' ? `${mode} worker` : 'replica';
  return enlarge(`Add a ${which}, or have callers send a lower max_new_tokens.`);
}

function fewerAtOnce(deployment: Deployment, running: number | undefined): Advice[] {
  if (!running || running < 2 || deployment.mode === 'prefill') return [];
  const { total, note } = overAllRanks(deployment, running * SAFE_SHARE);
  const change = set(deployment, RUNNING, total);
  return change ? [relieve(`To stop retractions, set ${change.text}${note}. Further requests then wait.`, change)] : [];
}

function widerWindowPool(deployment: Deployment): Advice[] {
  const flag = '--swa-full-tokens-ratio';
  const ratio = numberFlag(deployment, flag) ?? (isDeepSeekV4(deployment) ? 0.1 : undefined);
  const why = 'It moves memory from the full pool to the sliding-window pool, which is the one that is full.';
  if (ratio === undefined)
    return [enlarge(`Double ${flag}, to at most 1 (by default 0.8, or 0.1 on DeepSeek V4). ${why}`)];
  const change = set(deployment, flag, Math.min(hundredths(2 * ratio), 1));
  return change ? [enlarge(`Set ${change.text} (now ${ratio}). ${why}`, change)] : moreMemory(deployment);
}

function moreMambaSlots(deployment: Deployment): Advice[] {
  const size = numberFlag(deployment, '--max-mamba-cache-size');
  // A size that is given overrides the ratio, whose default is 0.9.
  const [flag, value] = size
    ? ['--max-mamba-cache-size', Math.ceil(1.5 * size)]
    : ['--mamba-full-memory-ratio', hundredths(2 * (numberFlag(deployment, '--mamba-full-memory-ratio') ?? 0.9))];
  const change = set(deployment, flag, value);
  const why = 'It moves memory from the KV pool to the Mamba state pool, which is the one that is full.';
  return change ? [enlarge(`Set ${change.text}${now(deployment, flag)}. ${why}`, change)] : [];
}

function slots(deployment: Deployment, running: number | undefined): Advice[] {
  const limit = running || deployment.resolved.maxRunningRequests;
  const { total, note } = overAllRanks(deployment, (limit ?? 0) * (running ? 2 : SAFE_SHARE));
  const passed = numberFlag(deployment, RUNNING);
  const change = limit
    ? set(deployment, RUNNING, total)
    : passed
      ? set(deployment, RUNNING, Math.ceil(passed * SAFE_SHARE))
      : null;
  const what = change ? `Set ${change.text}${limit ? note : ''}` : `Lower ${RUNNING} by a fifth`;
  const why = running
    ? 'every request slot is taken. Watch that token usage stays under 0.90'
    : 'the scheduler admitted more requests than it has slots for. The KV pool is not the limit';
  return [verifiedBy('No request waits for a slot or is denied one at the same load.')(`${what}: ${why}.`, change)];
}

/**
 * Names a pool that is full and gives its cures, the best first. `running` is one rank's `#running-req` at the time.
 * For `slots`, a count means that requests wait at the limit, which should rise. None means that SGLang's allocator
 * ran out of slots, which asks for a lower one.
 */
export function fullPool(deployment: Deployment, pool: Pool, running?: number): { name: string; advice: Advice[] } {
  const name = POOL_NAMES[pool];
  if (pool === 'slots') return { name, advice: slots(deployment, running) };
  const cap = pool === 'mamba' ? [] : liftCap(deployment);
  const own = {
    full: () => (cap.length > 0 ? [] : [...moreMemory(deployment), ...smallerEntries(deployment)]),
    swa: () => widerWindowPool(deployment),
    mamba: () => moreMambaSlots(deployment),
  }[pool]();
  return { name, advice: [...cap, ...own, ...fewerAtOnce(deployment, running), moreGpus(deployment)] };
}
