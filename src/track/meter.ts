import { elapsed, type Moment } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import type { Gauges, WorkerStats } from '../model/observed.js';

/** The busy rate remembers about this many seconds. */
const RATE_MEMORY = 20;
/** A longer gap is a stall, which says nothing about speed. */
const LONGEST_PASS = 120;
/** A lone line's throughput may have idle time averaged in, unless the pass was this short. */
const LONGEST_LONE_PASS = 10;
/** Stamps count whole seconds, so a rate taken from them needs several. */
const SECONDS_FOR_STAMP_RATE = 5;
const SMALLEST_TELLING_PASS = 512;

/** A speed that follows small changes but not a sudden fall, so that the fall can be measured against it. */
class UsualSpeed {
  private mean = NaN;
  private samples = 0;

  get value(): number {
    return this.samples >= 2 ? this.mean : NaN;
  }

  learn(speed: number): void {
    if (speed < 0.6 * this.mean) return;
    this.samples++;
    this.mean = this.samples === 1 ? speed : this.mean + (speed - this.mean) / Math.min(this.samples, 30);
  }
}

/**
 * Derives the gauges of one scheduler from its batch lines. Printed throughput includes idle time, so a gap between
 * two lines counts only when the first left work waiting.
 */
export class Meter implements Gauges {
  waitingTokens = NaN;
  busyRate = NaN;
  backlogSeconds = NaN;
  promptTokens = NaN;
  measuredRate = NaN;
  usualRate = NaN;

  private lastPrefill: Moment | null = null;
  private lastTokens = NaN;
  private leftWork = false;
  private leftQueue = false;
  private leftChunk = false;
  private largestPass = 0;
  private busyPasses = 0;
  private recentTokens = 0;
  private recentSeconds = 0;
  private sampleTokens = 0;
  private sampleSeconds = 0;
  private promptTokenSum = 0;
  private promptCount = 0;
  private readonly usualPrefill = new UsualSpeed();

  private lastDecode: Moment | null = null;
  private lastRunning = NaN;
  private lastComparable = false;
  private lastUsedTokens = NaN;
  private decodedSincePrefill = false;
  private usualRunning = NaN;
  private usualPerRequest = new UsualSpeed();

  constructor(private readonly stats: WorkerStats) {}

  update(batch: Batch, at: Moment): void {
    this.measuredRate = this.usualRate = NaN;
    if (batch.phase === 'prefill') this.updatePrefill(batch, at);
    else this.updateDecode(batch, at);
    const { pendingTokens, queue } = batch;
    this.waitingTokens = pendingTokens >= 0 ? pendingTokens : queue * this.promptTokens;
    this.backlogSeconds = this.waitingTokens === 0 ? 0 : this.waitingTokens / this.busyRate;
  }

  private updatePrefill(batch: Batch, at: Moment): void {
    const tokens = batch.timesOwnPass ? batch.newTokens : this.lastTokens;
    const printedSeconds = tokens / batch.throughput;
    const stampSeconds = this.lastPrefill && at.clock.kind !== 'none' ? elapsed(this.lastPrefill, at) / 1000 : NaN;
    const exact = Number.isFinite(printedSeconds) && !(Math.abs(printedSeconds - stampSeconds) > 2);
    const seconds = exact ? printedSeconds : stampSeconds;

    // A queue can also empty because its callers left, and then the gap before the next line is idle time.
    const abandoned = batch.queue === 0 && tokens < this.largestPass / 2 && tokens / seconds < this.busyRate / 3;
    if (this.leftWork && !abandoned && tokens > 0 && seconds >= 0 && seconds <= LONGEST_PASS)
      this.addBusyPass(batch, tokens, seconds, exact);
    else if (!this.lastPrefill && batch.queue > 0 && printedSeconds <= LONGEST_LONE_PASS)
      this.busyRate = batch.throughput;
    this.updatePromptLength(batch);

    if (batch.newTokens > this.largestPass) this.largestPass = batch.newTokens;
    const fullPass = batch.newTokens === this.largestPass && batch.newTokens >= 1024 && batch.newTokens % 256 === 0;
    this.leftChunk = fullPass && batch.pendingTokens !== 0;
    this.leftQueue = batch.queue > 0;
    this.leftWork = this.leftQueue || this.leftChunk || batch.pendingTokens > 0;
    this.lastTokens = batch.newTokens;
    this.lastPrefill = at;
    this.lastDecode = null;
    this.decodedSincePrefill = false;
  }

  private addBusyPass(batch: Batch, tokens: number, seconds: number, exact: boolean): void {
    const kept = RATE_MEMORY / (RATE_MEMORY + seconds);
    this.recentTokens = this.recentTokens * kept + tokens;
    this.recentSeconds = this.recentSeconds * kept + seconds;
    // The first pass after a pause often compiles kernels, so one slow pass alone sets no rate.
    const lone = this.busyPasses++ === 0 && seconds > LONGEST_LONE_PASS;
    if (lone) this.recentTokens = this.recentSeconds = 0;
    else if (exact || this.recentSeconds >= 2) this.busyRate = this.recentTokens / this.recentSeconds;
    this.stats.busyPrefillTokens += tokens;
    this.stats.busyPrefillSeconds += seconds;

    // Speeds compare fairly only between large passes with no decode steps between them.
    const backToBack = batch.role === 'prefill' || (this.leftChunk && !this.decodedSincePrefill);
    if (!backToBack) return;
    if (tokens < this.largestPass / 2) {
      // A small pass is less efficient, so it cannot show a slowdown. It still shows a speed that was reached.
      if (exact && tokens >= SMALLEST_TELLING_PASS) this.usualPrefill.learn(tokens / seconds);
      return;
    }
    this.sampleTokens += tokens;
    this.sampleSeconds += seconds;
    if (!exact && this.sampleSeconds < SECONDS_FOR_STAMP_RATE) return;
    this.measuredRate = this.sampleTokens / this.sampleSeconds;
    this.usualRate = this.usualPrefill.value;
    this.usualPrefill.learn(this.measuredRate);
    this.sampleTokens = this.sampleSeconds = 0;
  }

  private updatePromptLength({ newSequences, newTokens, pendingTokens, queue }: Batch): void {
    // The prompts that matter are those of this queue, not the short ones before it.
    if (!this.leftQueue && queue > 0) this.promptTokenSum = this.promptCount = 0;
    // A chunked request is counted again on each of its passes.
    const started = Math.max(newSequences - (this.leftChunk ? 1 : 0), 0);
    if (started >= 0 && newTokens >= 0) {
      const kept = 20 / (20 + started);
      this.promptTokenSum = this.promptTokenSum * kept + newTokens;
      this.promptCount = this.promptCount * kept + started;
    }
    this.promptTokens =
      pendingTokens > 0 && queue > 0 ? pendingTokens / queue : this.promptTokenSum / Math.max(this.promptCount, 1);
  }

  private updateDecode({ running, usedTokens, throughput }: Batch, at: Moment): void {
    // A few requests may each have come and gone, with idle time between. The same ones show as steady growth.
    const growth = (usedTokens - this.lastUsedTokens) / running;
    const unbroken =
      running >= 8 ? this.lastRunning >= 8 : running === this.lastRunning && growth >= 10 && growth <= 256;
    const comparable = this.lastDecode !== null && unbroken && throughput > 0;
    if (comparable) this.compareDecode(running, throughput);
    // One step of steady growth can be chance, and an idle gap would drag the mean far down.
    if (
      (comparable && this.lastComparable) ||
      (this.lastDecode && running >= 2 && this.lastRunning >= 2 && throughput > 0)
    ) {
      this.stats.busyDecodeRateSum += throughput;
      this.stats.busyDecodeLines++;
    }
    this.lastComparable = comparable;
    this.lastRunning = running;
    this.lastUsedTokens = usedTokens;
    this.lastDecode = at;
    this.decodedSincePrefill = true;
  }

  /** A smaller batch should be no slower for each request, and a larger one no slower in total. */
  private compareDecode(running: number, throughput: number): void {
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
