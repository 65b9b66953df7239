import type { Slice } from '../../model/account.js';
import type { Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { WorkerStats } from '../../model/observed.js';
import { DecodeSlowdown } from './decode-slowdown.js';
import { LARGE_BATCH } from './interval-meter.js';
import { Stopwatch } from './stopwatch.js';

/** The time of a smaller pass is mostly overhead. */
export const SMALLEST_TELLING_PASS = 512;

/** The speed of one scheduler's decoding. Printed throughput includes idle time, so only unbroken stretches count. */
export class DecodeMeter {
  measuredRate = NaN;
  usualRate = NaN;
  private readonly last = new Stopwatch();
  private lastRunning = NaN;
  private lastComparable = false;
  private lastUsedTokens = NaN;
  private prefilledSince = 0;
  private lastPrefillWork = 0;
  private readonly slowdown = new DecodeSlowdown();

  /** `stepsPerLine` is --decode-log-interval. */
  constructor(
    private readonly stats: WorkerStats,
    private readonly stepsPerLine: number,
  ) {}

  skip(): void {
    this.last.stop();
  }

  interrupt(promptTokens: number): void {
    this.prefilledSince += promptTokens || 1;
  }

  update({ running, usedTokens, throughput, acceptLength }: Batch, at: Moment, slice: Slice): void {
    this.measuredRate = this.usualRate = NaN;
    // A few requests may each have come and gone, with idle time between. The same ones show as steady growth.
    const growth = (usedTokens - this.lastUsedTokens) / running;
    const isLarge = Math.min(running, this.lastRunning) >= LARGE_BATCH;
    const unbroken = isLarge || (running === this.lastRunning && growth >= 10 && growth <= 256);
    const backToBack = this.last.isRunning && this.prefilledSince === 0 && throughput > 0;
    const comparable = backToBack && unbroken;
    const overlapping = running >= 2 && this.lastRunning >= 2;
    if (comparable) this.measuredRate = throughput;
    // One step of steady growth can be chance, and an idle gap would drag the mean far down.
    if ((comparable && this.lastComparable) || (backToBack && overlapping)) {
      this.stats.busyDecodeRateSum += throughput;
      this.stats.busyDecodeLines++;
    }
    const byStamps = this.last.secondsTo(at);
    const batch = (running + this.lastRunning) / 2;
    // The throughput gives the time below a second, as far as the batch kept its size.
    const printed = (batch * this.stepsPerLine * (acceptLength || 1)) / throughput;
    const seconds = Math.abs(printed - byStamps) < 1 ? printed : byStamps;
    // The passes of the other DP ranks hold this one up too.
    const prefillWork = this.stats.newTokens + SMALLEST_TELLING_PASS * this.stats.prefillBatches;
    if (this.last.isRunning && printed > 0 && printed < Infinity) {
      const prefillRate = Math.max(prefillWork - this.lastPrefillWork, 0) / printed;
      this.usualRate = this.slowdown.expected(batch, throughput, prefillRate, !comparable && !isLarge);
    }
    if ((unbroken || overlapping) && seconds >= 0) {
      slice.steadyRunning += batch * this.stepsPerLine;
      slice.steadySteps += this.stepsPerLine;
      slice.steadySeconds += seconds;
      slice.steadyPrefillTokens += this.prefilledSince;
    }
    if (usedTokens > slice.usedTokens) slice.usedTokens = usedTokens;
    slice.generatedTokens += (running || 0) * this.stepsPerLine;
    this.lastComparable = comparable;
    this.lastRunning = running;
    this.lastUsedTokens = usedTokens;
    this.last.start(at);
    this.prefilledSince = 0;
    this.lastPrefillWork = prefillWork;
  }
}
