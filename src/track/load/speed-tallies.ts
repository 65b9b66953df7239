import type { SpeedPeriod } from '../../model/observed.js';
import type { SizeTally, TimeBin } from '../../model/speed.js';

export type Tallies = SpeedPeriod['sizes'];

/** In doublings: about 15%, which is short of the fifth that is worth a warning. */
export const CLEAR_DRIFT = 0.2;

export function addTallies(sum: Tallies, more: Tallies): void {
  for (const [key, { kind, sample, bins, lines, logMs }] of more) {
    let tally = sum.get(key);
    if (!tally) sum.set(key, (tally = { kind, sample, bins: new Map<number, TimeBin>(), lines: 0, logMs: 0 }));
    tally.lines += lines;
    tally.logMs += logMs;
    for (const [step, bin] of bins) {
      const into = tally.bins.get(step);
      if (!into) {
        tally.bins.set(step, { ...bin });
        continue;
      }
      into.lines += bin.lines;
      into.ms += bin.ms;
      into.size += bin.size;
      into.acceptLength += bin.acceptLength;
      into.context += bin.context;
    }
  }
}

export function talliesOf(periods: readonly SpeedPeriod[]): Tallies {
  const sum = new Map<number, SizeTally>();
  for (const { sizes } of periods) addTallies(sum, sizes);
  return sum;
}

/** A rough and cheap comparison: by how many doublings the time at like size rose. NaN with no size in common. */
export function drift(before: Tallies, after: Tallies): number {
  let [sum, lines] = [0, 0];
  for (const [key, now] of after) {
    const then = before.get(key);
    if (!then || now.kind === 'interrupted') continue;
    sum += now.logMs - (now.lines * then.logMs) / then.lines;
    lines += now.lines;
  }
  return sum / lines;
}
