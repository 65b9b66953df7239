// How long a decode step takes, by the size of the batch.
import type { Slice } from '../model/account.js';
import { groupBy } from '../util/group-by.js';
import { sum } from '../util/sum.js';

export interface StepTime {
  batch: number;
  seconds: number;
  /** The steps that it was measured on. */
  weight: number;
}

/** Batches within this factor count as one size. */
const SIZE_STEP = 1.3;
/** What is left after taking out prefill's time is mostly error when prefill took more than this share. */
const MOSTLY_PREFILL = 0.6;
/** Intervals of one size take up to this many times as long as their lower quartile. */
const SCATTER = 1.6;
/** A smaller batch can come and go between two lines, with idle time, so such sizes show no slope. */
const SMALL_BATCH = 6;
/** Stamps count whole seconds, so one or two intervals are no measurement. They join the next size. */
const FEWEST_INTERVALS = 3;
/** Keeps a model with no decode lines from dividing by zero. */
const INSTANT = 1e-9;

function merged(points: readonly StepTime[]): StepTime {
  const weight = sum(points, (point) => point.weight);
  const mean = (key: 'batch' | 'seconds'): number => sum(points, (point) => point[key] * point.weight) / weight;
  return { batch: mean('batch'), seconds: mean('seconds'), weight };
}

/** An idle moment or a stall makes an interval longer, so the slow ones are left out. */
function typical(points: readonly StepTime[]): StepTime {
  const sorted = points.toSorted((a, b) => a.seconds - b.seconds);
  const { seconds: usual } = sorted[points.length >> 2] as StepTime;
  return merged(points.filter(({ seconds }) => seconds <= SCATTER * usual));
}

/** In order of size, and never falling. Empty when the slices have no unbroken decoding. */
export function stepTimesOf(slices: readonly Slice[], prefillTokensPerSecond: number): StepTime[] {
  const timed = slices.filter(({ steadySteps, steadySeconds }) => steadySteps > 0 && steadySeconds > 0);
  const prefillShare = (slice: Slice): number =>
    slice.steadyPrefillTokens / prefillTokensPerSecond / slice.steadySeconds;
  const clear = timed.filter((slice) => prefillShare(slice) <= MOSTLY_PREFILL);
  const points = (clear.length > 0 ? clear : timed).map((slice) => ({
    batch: slice.steadyRunning / slice.steadySteps,
    seconds: (slice.steadySeconds * (1 - Math.min(prefillShare(slice), 0.9))) / slice.steadySteps,
    weight: slice.steadySteps,
  }));
  const sizes = groupBy(
    points.sort((a, b) => a.batch - b.batch),
    ({ batch }) => (batch < SMALL_BATCH ? 0 : Math.round(Math.log(batch) / Math.log(SIZE_STEP))),
  );
  const groups: StepTime[][] = [];
  for (const group of sizes.values())
    if ((groups.at(-1)?.length ?? Infinity) < FEWEST_INTERVALS) groups.at(-1)?.push(...group);
    else groups.push(group);
  if (groups.length > 1 && (groups.at(-1)?.length ?? 0) < FEWEST_INTERVALS) groups.push(groups.splice(-2).flat());
  const rising: StepTime[] = [];
  for (let point of groups.map(typical)) {
    while ((rising.at(-1)?.seconds ?? 0) > point.seconds) point = merged([rising.pop() as StepTime, point]);
    rising.push(point);
  }
  return rising;
}

/** Beyond the largest size seen, the slope from half that size is carried on. */
export function stepSeconds(points: readonly StepTime[], batch: number): number {
  const last = points[points.length - 1];
  if (!last) return INSTANT;
  if (batch > last.batch) {
    const half = stepSeconds(points, last.batch / 2);
    return last.seconds + ((last.seconds - half) * (batch - last.batch)) / (last.batch / 2);
  }
  let index = 0;
  while ((points[index] as StepTime).batch < batch) index++;
  const above = points[index] as StepTime;
  if (index === 0) return above.seconds;
  const below = points[index - 1] as StepTime;
  return below.seconds + ((above.seconds - below.seconds) * (batch - below.batch)) / (above.batch - below.batch);
}
