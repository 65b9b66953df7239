import type { LogLine } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { SpeedsView } from '../../model/observed.js';
import { copyLine } from '../../privacy/copy.js';

/** Sizes are told apart to half a doubling, and speeds to about 4%. Both logarithms bound the table. */
const SIZES_PER_DOUBLING = 2;
const SPEEDS_PER_DOUBLING = 16;
/** Idle time only ever lowers a printed speed, so the typical one is taken from the upper part. */
const TYPICAL = 0.75;

type Tally = Map<number, { speed: number; lines: number; logLine: LogLine }>;

const step = (value: number, perDoubling: number): number => Math.round(Math.log2(value) * perDoubling);

/** How fast a worker is at each size of batch, so that it can be compared with its peers. */
export class Speeds implements SpeedsView {
  private readonly tallies = { prefill: new Map<number, Tally>(), decode: new Map<number, Tally>() };

  /** `measuredRate` is prefill's speed without idle time, where this line shows it. */
  add(at: LogLine, { phase, running, newTokens, throughput }: Batch, measuredRate: number): void {
    const size = phase === 'decode' ? running : newTokens;
    const speed = phase === 'decode' ? throughput / running : measuredRate;
    if (!(size > 0 && speed > 0 && speed < Infinity)) return;
    const sizes = this.tallies[phase];
    const sizeStep = step(size, SIZES_PER_DOUBLING);
    let tally = sizes.get(sizeStep);
    if (!tally) sizes.set(sizeStep, (tally = new Map() as Tally));
    const speedStep = step(speed, SPEEDS_PER_DOUBLING);
    const seen = tally.get(speedStep);
    if (seen) seen.lines++;
    else tally.set(speedStep, { speed, lines: 1, logLine: copyLine(at) });
  }

  bySize(phase: Batch['phase']): ReturnType<SpeedsView['bySize']> {
    const typical: ReturnType<SpeedsView['bySize']> = new Map();
    for (const [size, tally] of this.tallies[phase]) {
      const lines = [...tally.values()].reduce((sum, each) => sum + each.lines, 0);
      let slower = 0;
      const found = [...tally].sort(([a], [b]) => a - b).find(([, each]) => (slower += each.lines) >= TYPICAL * lines);
      if (found) typical.set(size, { ...found[1], lines });
    }
    return typical;
  }
}
