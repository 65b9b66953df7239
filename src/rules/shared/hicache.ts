import type { Config } from '../../model/event.js';
import type { Worker } from '../../model/observed.js';
import { numberSetting } from '../../track/config.js';

/** Fewer prompt tokens than this say nothing about reuse. */
const ENOUGH_TOKENS = 20_000;

/** Each scheduler process on a host takes its own HiCache pool. */
export function localRanks(config: Config | null): number {
  const size = (key: string): number => numberSetting(config, key) ?? 1;
  const replicas = config?.enable_dp_attention === true ? 1 : size('dp_size');
  return Math.max(Math.round((size('tp_size') * size('pp_size') * replicas) / size('nnodes')), 1);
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
