import { remove, set, type Change } from '../../deployment/change.js';
import { numberFlag, type Deployment } from '../../deployment/deployment.js';
import { DEFAULT_RATIO, LEAST_RATIO, SHARE_OF_RAM } from '../../deployment/hicache.js';
import type { Worker } from '../../model/observed.js';
import { formatNumber, plural } from '../../text/wording.js';

/** Fewer prompt tokens than this say nothing about reuse. */
export const ENOUGH_TOKENS = 20_000;

export interface Resize {
  /** A sentence without its full stop. */
  text: string;
  change: Change | null;
}

/** HiCache keeps evicted prefixes in host RAM. It pays when prefixes recur and the GPU pool is too busy to hold them. */
export function hicacheProspects({ stats }: Worker): { helps: boolean; because: string } | null {
  const promptTokens = stats.newTokens + stats.cachedTokens;
  const usage = stats.peakKvUsage?.value;
  if (promptTokens < ENOUGH_TOKENS || usage === undefined) return null;
  const reuse = stats.cachedTokens / promptTokens;
  const because = `${Math.round(reuse * 100)}% of prompt tokens were reused and KV usage peaked at ${usage.toFixed(2)}`;
  if (reuse >= 0.1 && usage >= 0.7) return { helps: true, because };
  return reuse < 0.05 || usage < 0.3 ? { helps: false, because } : null;
}

/** Multiplies HiCache's host pool, through whichever of its two flags is in force. */
export function scaleHicache(deployment: Deployment, factor: number): Resize {
  const size = numberFlag(deployment, '--hicache-size');
  const ratio = numberFlag(deployment, '--hicache-ratio') ?? DEFAULT_RATIO;
  if (size === undefined && !deployment.flags.has('--hicache-ratio')) {
    const verb = factor > 1 ? 'Raise' : 'Lower';
    return {
      text: `${verb} --hicache-size or --hicache-ratio to ${Math.floor(factor * 100)}% of its value`,
      change: null,
    };
  }
  const [flag, was, value, least] = size
    ? ['--hicache-size', size, Math.floor(size * factor), 1]
    : ['--hicache-ratio', ratio, Math.floor(ratio * factor * 10) / 10, LEAST_RATIO];
  const change = value >= least ? set(deployment, flag, value) : null;
  if (change) return { text: `Set ${change.text} (now ${was})`, change };
  return {
    text: `Add RAM or remove --enable-hierarchical-cache, as no useful ${flag} fits`,
    change: remove(deployment, '--enable-hierarchical-cache'),
  };
}

/** Shrinks HiCache from what one rank takes to its share of the RAM that there is. */
export function fitHicache(deployment: Deployment, eachGb: number, roomGb: number): Resize {
  const usable = Math.max(SHARE_OF_RAM * roomGb, 0);
  if (!deployment.flags.has('--tp-size')) {
    const text = `Lower --hicache-size or --hicache-ratio until the pools of all ranks on the host add up to ${formatNumber(usable)} GB at most. Each rank now asks for ${formatNumber(eachGb)} GB`;
    return { text, change: null };
  }
  const ranks = deployment.parallel.localRanks;
  const { text, change } = scaleHicache(deployment, usable / ranks / eachGb);
  const room = `${plural(ranks, 'rank')} must fit in ${formatNumber(Math.max(roomGb, 0))} GB`;
  return { text: `${text}: each rank takes a pool of its own, and ${room}`, change };
}
