import type { LogLine } from '../../model/entry.js';
import type { SpeedPeriod } from '../../model/observed.js';
import type { SizeTally, TimeBin } from '../../model/speed.js';

export type Tallies = SpeedPeriod['sizes'];

/** In doublings: about 15%, which is short of the fifth that is worth a warning. */
export const CLEAR_DRIFT = 0.2;

export function openTally(sizes: Tallies, key: number, kind: SizeTally['kind'], sample: LogLine): SizeTally {
  const tally = { kind, sample, bins: new Map<number, TimeBin>(), lines: 0, logMs: 0 };
  sizes.set(key, tally);
  return tally;
}

export function binOf({ bins }: SizeTally, step: number): TimeBin {
  let bin = bins.get(step);
  if (!bin) bins.set(step, (bin = { lines: 0, ms: 0, size: 0, acceptLength: 0, context: 0 }));
  return bin;
}

export function addTallies(sum: Tallies, more: Tallies, only?: readonly SizeTally['kind'][]): void {
  for (const [key, { kind, sample, bins, lines, logMs }] of more) {
    if (only && !only.includes(kind)) continue;
    const tally = sum.get(key) ?? openTally(sum, key, kind, sample);
    tally.lines += lines;
    tally.logMs += logMs;
    for (const [step, bin] of bins) {
      const into = binOf(tally, step);
      into.lines += bin.lines;
      into.ms += bin.ms;
      into.size += bin.size;
      into.acceptLength += bin.acceptLength;
      into.context += bin.context;
    }
  }
}

export function talliesOf(periods: readonly SpeedPeriod[], only?: readonly SizeTally['kind'][]): Tallies {
  const sum = new Map<number, SizeTally>();
  for (const { sizes } of periods) addTallies(sum, sizes, only);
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
