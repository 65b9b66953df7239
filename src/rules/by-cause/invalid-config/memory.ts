// Settings that leave too little GPU memory, or ask for too much of the host's.
import { remove, set } from '../../../deployment/change.js';
import { mayBeScaled, numberFlag } from '../../../deployment/deployment.js';
import { DEFAULT_RATIO } from '../../../deployment/hicache.js';
import type { Advice } from '../../../model/rule.js';
import type { Situation } from '../../advice/situation.js';
import { hundredths, now, toStart, verifiedBy } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';
import { fitHicache, scaleHicache } from '../../advice/hicache.js';
import { fullPool } from '../../advice/pools.js';

const FRACTION = '--mem-fraction-static';
/** Above this, activations and graphs have no room. */
const HIGHEST = 0.95;
const USUAL = 0.85;
/** The least fraction that starts leaves a KV pool of nothing. */
const FOR_THE_POOL = 0.05;
/** SGLang keeps this much RAM back. Older releases print the free memory before taking it off. */
const RESERVE_GB = 10;

const getsPool = verifiedBy('The start-up log shows a positive max_total_num_tokens.');

export function raiseFractionForPool({ deployment, match }: Situation): Advice[] {
  const [printed] = figures(match, /mem.fraction.static=(\d\.\d+)/);
  const [above] = figures(match, /static above (\d\.\d+)/);
  const { weightsGb = NaN, freeAtStartGb = NaN } = deployment.resolved;
  const fraction = Number(printed) || numberFlag(deployment, FRACTION);
  const least = Math.max(Number(above) || weightsGb / freeAtStartGb || 0, fraction ?? USUAL);
  const value = Math.min(Math.max(hundredths(least + FOR_THE_POOL), USUAL), HIGHEST);
  const change = value > least ? set(deployment, FRACTION, value) : null;
  const room = `Check with ${deployment.smi} that nothing else uses the GPUs, then double --tp-size or use a quantised checkpoint`;
  if (!change) return [getsPool(`${room}: the weights leave no room for a KV pool at any ${FRACTION}.`)];
  const raise = mayBeScaled(deployment, FRACTION)
    ? `Set ${change.text}${now(deployment, FRACTION)}`
    : `Raise ${FRACTION}${fraction ? ` from ${fraction}` : ''} to ${value}`;
  return [
    getsPool(
      `${raise}: the weights leave no room for the KV pool${above ? ` below ${above}` : ''}. This is the opposite of the cure for a GPU OOM.`,
      change,
    ),
    getsPool(`${room}, if that is not enough.`),
  ];
}

export function shrinkHicacheToFit({ deployment, match }: Situation): Advice {
  const [wanted, free] = figures(match, /Requesting ([\d.]+) GB but only have (-?[\d.]+)/).map(Number);
  const { text, change } =
    wanted && free !== undefined
      ? fitHicache(deployment, wanted, free > wanted ? free - RESERVE_GB : free)
      : scaleHicache(deployment, 0.5);
  return toStart(`${text}.`, change);
}

export function enlargeWindowPool({ deployment }: Situation): Advice[] {
  return fullPool(deployment, 'swa').advice.slice(0, -1);
}

export function enlargeHostPool({ deployment }: Situation): Advice {
  const ratio = set(deployment, '--hicache-ratio', DEFAULT_RATIO);
  const size = numberFlag(deployment, '--hicache-size') === 0 ? null : remove(deployment, '--hicache-size');
  return toStart(
    `Size HiCache with --hicache-ratio ${DEFAULT_RATIO}${size ? ' and no --hicache-size' : ''}: each rank's host pool must be larger than its GPU pool.`,
    size,
    ratio,
  );
}

export function sizeHicacheByRatio({ deployment }: Situation): Advice {
  const ratio = numberFlag(deployment, '--hicache-ratio') ?? DEFAULT_RATIO;
  return toStart(
    `Replace --hicache-size with --hicache-ratio ${ratio}: this model takes only the ratio. Each rank then uses that many times its GPU pool in host RAM.`,
    remove(deployment, '--hicache-size'),
    set(deployment, '--hicache-ratio', ratio),
  );
}
