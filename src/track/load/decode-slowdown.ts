import { RecentRatio } from './recent-ratio.js';
import { SUDDEN_FALL } from './usual-speed.js';

/** Decode's speed moves more than prefill's with what is in the batch. */
export const DECODE_FACTOR = 3;
/** The usual speed remembers about this many lines. */
const MEMORY = 30;
/** A worker that gives this many times its usual tokens has more load, and that may be why its steps are slow. */
const MORE_LOAD = 1.2;
/** Prefill's usual share of the time is known only roughly, so more than this many times its work may take all of it. */
const MORE_PREFILL = 1.6;

/**
 * Finds where decode slows for a reason other than its load. A smaller batch should be no slower for each request, and a
 * larger one no slower in total. Slow answers then pile up, which hides the fall in the total, so the slowdown lasts for
 * as long as the steps stay slow.
 */
export class DecodeSlowdown {
  /** A fall is in doubt while idle time could explain it. */
  private state: 'usual' | 'in-doubt' | 'slow' = 'usual';
  private readonly total = new RecentRatio(MEMORY);
  private readonly perRequest = new RecentRatio(MEMORY);
  private readonly withoutPrefill = new RecentRatio(MEMORY);
  private readonly prefillRate = new RecentRatio(MEMORY);

  /**
   * The tokens a second to expect of this line, or NaN where idle time or more prefill than usual may have slowed it.
   * `prefillRate` is the worker's prefill work meanwhile, for each second.
   */
  expected(running: number, throughput: number, prefillRate: number, mayHaveIdled: boolean): number {
    const { total, perRequest, state } = this;
    const atUsualStep = total.weight > 1 ? perRequest.value * running : NaN;
    const least = Math.min(atUsualStep, total.value);
    const threefold = DECODE_FACTOR * throughput;
    const staysSlow = atUsualStep >= threefold && throughput < MORE_LOAD * total.value;
    const timeLeft = this.timeLeft(prefillRate);
    const isSurelySlow = staysSlow && timeLeft * atUsualStep >= threefold;
    if (state !== 'slow' || !staysSlow) {
      const hasFallen = timeLeft * least >= threefold || (state === 'in-doubt' && isSurelySlow);
      this.state = !hasFallen ? 'usual' : mayHaveIdled ? 'in-doubt' : 'slow';
    }
    if (this.state !== 'usual') return isSurelySlow && !mayHaveIdled ? atUsualStep : NaN;

    if (!(throughput < SUDDEN_FALL * least)) this.learn(running, throughput, prefillRate);
    return least < threefold ? least : NaN;
  }

  /** The share of its usual time that so much prefill leaves to decode, at the least. */
  private timeLeft(prefillRate: number): number {
    const usual = this.prefillRate.value;
    if (prefillRate <= usual) return 1;
    if (prefillRate > MORE_PREFILL * usual || this.withoutPrefill.weight === 0) return 0;
    const share = Math.max(1 - this.perRequest.value / this.withoutPrefill.value, 0);
    return (1 - (share * prefillRate) / usual) / (1 - share);
  }

  private learn(running: number, throughput: number, prefillRate: number): void {
    this.total.add(throughput, 1);
    this.perRequest.add(throughput / running, 1);
    this.prefillRate.add(prefillRate, 1);
    if (prefillRate === 0) this.withoutPrefill.add(throughput / running, 1);
  }
}
