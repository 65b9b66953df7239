import { numberFlag, type Deployment } from './deployment.js';

export const DEFAULT_RATIO = 2;
/** The servers' own processes, and the weights on their way to the GPUs, need the rest of the RAM. */
export const SHARE_OF_RAM = 0.8;
/** A host pool must be larger than the GPU's: releases before v0.5.15 refuse a smaller one, and it holds little. */
export const LEAST_RATIO = 1.1;

export interface HostPools {
  flag: '--hicache-size' | '--hicache-ratio';
  value: number;
  /** For all ranks on one host. An estimate when it comes from the ratio, and NaN when the log gives no basis. */
  gigabytes: number;
}

/** The host RAM that HiCache takes by its flags, or null when it is off. */
export function hostPools(deployment: Deployment): HostPools | null {
  const { flags, parallel, resolved } = deployment;
  if (flags.get('--enable-hierarchical-cache') !== true) return null;
  const ranks = flags.has('--tp-size') ? parallel.localRanks : NaN;
  const size = numberFlag(deployment, '--hicache-size');
  if (size) return { flag: '--hicache-size', value: size, gigabytes: size * ranks };
  const ratio = numberFlag(deployment, '--hicache-ratio') ?? DEFAULT_RATIO;
  const { freeAtStartGb = NaN, weightsGb = NaN } = resolved;
  const gpuPool = (numberFlag(deployment, '--mem-fraction-static') ?? NaN) * freeAtStartGb - weightsGb;
  return { flag: '--hicache-ratio', value: ratio, gigabytes: ratio * gpuPool * ranks };
}
