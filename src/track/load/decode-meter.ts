import type { Slice } from '../../model/account.js';
import type { Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { WorkerStats } from '../../model/observed.js';
import { Stopwatch } from './stopwatch.js';
import { UsualSpeed } from './usual-speed.js';

/** The speed of one scheduler's decoding. Printed throughput includes idle time, so only unbroken stretches count. */
export class DecodeMeter {
  measuredRate = NaN;
  usualRate = NaN;
  private readonly last = new Stopwatch();
  private lastRunning = NaN;
  private lastComparable = false;
  private lastUsedTokens = NaN;
  private prefilledSince = 0;
  private usualRunning = NaN;
  private usualPerRequest = new UsualSpeed();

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
    const unbroken =
      running >= 8 ? this.lastRunning >= 8 : running === this.lastRunning && growth >= 10 && growth <= 256;
    const backToBack = this.last.isRunning && this.prefilledSince === 0 && throughput > 0;
    const comparable = backToBack && unbroken;
    const overlapping = running >= 2 && this.lastRunning >= 2;
    if (comparable) this.compare(running, throughput);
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
  }

  /** A smaller batch should be no slower for each request, and a larger one no slower in total. */
  private compare(running: number, throughput: number): void {
    this.measuredRate = throughput;
    this.usualRate = this.usualPerRequest.value * Math.min(running, this.usualRunning);
    if (throughput < 0.6 * this.usualRate) return;
    if (!(running <= 1.5 * this.usualRunning && running >= this.usualRunning / 1.5)) {
      this.usualRunning = running;
      this.usualPerRequest = new UsualSpeed();
    }
    this.usualPerRequest.learn(throughput / running);
  }
}
