import type { Slice } from '../../model/account.js';
import type { Moment } from '../../model/entry.js';
import type { Batch, Config } from '../../model/event.js';
import type { Gauges, WorkerStats } from '../../model/observed.js';
import { DecodeMeter, SMALLEST_TELLING_PASS } from './decode-meter.js';
import { IntervalMeter } from './interval-meter.js';
import { emptyTally } from './tally.js';
import { RecentRatio } from './recent-ratio.js';
import { StartedRequestCounter } from './started-requests.js';
import { Saturation } from './saturation.js';
import { Starvation } from './starvation.js';
import { Stopwatch } from './stopwatch.js';
import { UsualSpeed } from './usual-speed.js';
import { DroppedRequestCounter } from './dropped-requests.js';

/** The busy rate remembers about this many seconds, and the prompts' size and cached share this many requests. */
const MEMORY = 20;
/** A longer gap is a stall, which says nothing about speed. */
const LONGEST_PASS = 120;
/** A lone line's throughput may have idle time averaged in, unless the pass was this short. */
const LONGEST_LONE_PASS = 10;
/** Stamps count whole seconds, so a rate taken from them needs several. */
const SECONDS_FOR_STAMP_RATE = 5;

/**
 * Derives the gauges of one scheduler from its batch lines, and records its work. Printed throughput includes idle time,
 * so a gap between two lines counts only when the first left work waiting.
 */
export class Meter implements Gauges {
  waiting = NaN;
  waitingTokens = NaN;
  busyRate = NaN;
  backlogSeconds = NaN;
  promptTokens = NaN;
  measuredRate = NaN;
  usualRate = NaN;
  starvedSeconds = 0;
  decodeSlowdown = 0;
  timedTokens = 0;
  runningSeconds = 0;
  /** Requests that the last line took from the queue. */
  started = 0;

  private readonly lastPrefill = new Stopwatch();
  private readonly lastLine = new Stopwatch();
  private lastTokens = NaN;
  private leftWork = false;
  private leftQueue = false;
  private decodedSincePrefill = false;
  private busyPasses = 0;
  private sampleTokens = 0;
  private sampleSeconds = 0;
  private samplePeerTokens = 0;
  /** What the other DP ranks computed during this rank's last pass. */
  private peerTokens = 0;
  /** What the worker had computed by the end of this rank's last prefill line. */
  private workerTokens = 0;
  /** The speed of large passes with nothing between them. It still holds when the next queue forms. */
  private readonly computeSpeed = new RecentRatio(MEMORY);
  private readonly busySpeed = new RecentRatio(MEMORY);
  private readonly startsPerSecond = new RecentRatio(3 * MEMORY);
  private readonly computedPerPrompt = new RecentRatio(MEMORY);
  private readonly cachedPerPrompt = new RecentRatio(MEMORY);
  private readonly usualPrefill = new UsualSpeed();
  /** Of all the worker's DP ranks together. */
  private readonly usualTotal = new UsualSpeed();
  private readonly dropCounter = new DroppedRequestCounter();
  private readonly starts: StartedRequestCounter;
  private readonly decode: DecodeMeter;
  private readonly starvation = new Starvation();
  private readonly saturation: Saturation;
  private intervals: IntervalMeter;
  private readonly tally = emptyTally();
  /** The worker's count of prefill lines at this rank's last line. */
  private seenPasses = 0;
  /** With DP attention, a pass of one rank holds up all. */
  private readonly keepsStep: boolean;

  constructor(
    private readonly stats: WorkerStats,
    private readonly decodeStepsPerLine: number,
    config: Config | null,
  ) {
    this.keepsStep = config?.enable_dp_attention === true;
    this.starts = new StartedRequestCounter(config);
    this.decode = new DecodeMeter(stats, decodeStepsPerLine);
    this.intervals = new IntervalMeter(decodeStepsPerLine);
    this.saturation = new Saturation(decodeStepsPerLine);
  }

  update(batch: Batch, at: Moment, slice: Slice): void {
    const waiting = batch.queue + (batch.handshakeQueue || 0);
    const soonAfterLast = this.lastLine.secondsTo(at) <= LONGEST_LONE_PASS;
    this.started = 0;
    if (batch.phase === 'prefill') {
      const printedGapFits = this.updatePrefill(batch, at, slice, waiting);
      const noLineMissing = !batch.measured && (Number.isNaN(batch.throughput) ? soonAfterLast : printedGapFits);
      slice.dropped += this.dropCounter.after(batch, waiting, this.started, noLineMissing);
    } else {
      this.decode.update(batch, at, slice);
      this.decodedSincePrefill = true;
      this.measuredRate = this.decode.measuredRate;
      this.usualRate = this.decode.usualRate;
      // Without prefill lines, nothing shows what the queue gave up to a batch.
      slice.dropped += this.dropCounter.after(
        batch,
        waiting,
        0,
        soonAfterLast && this.lastPrefill.isRunning && !batch.role && !batch.measured,
      );
    }
    // Scrapes do not show how the two phases shared the time between them.
    if (batch.measured === 'mixed') this.measuredRate = this.usualRate = NaN;
    this.lastLine.start(at);
    this.waiting = waiting;
    this.estimateBacklog(batch);
    this.timeTokens(batch, at);
    this.starvation.update(batch, at, this.computeSpeed);
    this.saturation.update(batch, at, this.computeSpeed);
    this.starvedSeconds = this.starvation.seconds;
    this.decodeSlowdown = this.saturation.slowdown;
  }

  /** The speeds that it has learnt still hold. */
  skip(): void {
    this.lastLine.stop();
    this.lastPrefill.stop();
    this.waiting = this.lastTokens = NaN;
    this.leftWork = this.leftQueue = false;
    this.starts.skip();
    this.decode.skip();
    this.intervals = new IntervalMeter(this.decodeStepsPerLine);
    this.starvation.restart(null);
    this.saturation.restart(null);
  }

  private timeTokens(batch: Batch, { clock, stamp }: Moment): void {
    const { tally, stats } = this;
    const second = clock.kind === 'none' ? NaN : Math.floor(stamp / 1000);
    const shared = this.keepsStep && stats.prefillBatches > this.seenPasses;
    this.seenPasses = stats.prefillBatches;
    tally.timedTokens = tally.runningSeconds = 0;
    this.intervals.add(batch, second, this.waiting || 0, this.started, shared, tally);
    // One odd line must not spoil a counter for good.
    const isTimed = tally.timedTokens > 0 && Number.isFinite(tally.timedTokens + tally.runningSeconds);
    this.timedTokens = isTimed ? tally.timedTokens : 0;
    this.runningSeconds = isTimed ? tally.runningSeconds : 0;
  }

  private estimateBacklog({ phase, queue, handshakeQueue, pendingTokens }: Batch): void {
    const computed = this.computedPerPrompt.value || NaN;
    // `#pending-token` counts whole prompts, and throughput only what is computed.
    const share = computed / (computed + this.cachedPerPrompt.value) || 1;
    if (phase === 'prefill')
      this.promptTokens = pendingTokens > 0 && queue > 2 ? (pendingTokens * share) / queue : computed;
    const handshakes = phase === 'prefill' ? handshakeQueue || 0 : 0;
    const queuedTokens = pendingTokens >= 0 ? pendingTokens * share : queue * this.promptTokens;
    this.waitingTokens = queuedTokens + (handshakes > 0 ? handshakes * this.promptTokens : 0);
    // With all of it in the bootstrap queue, decode sets the pace.
    if (handshakes >= 2 && !this.leftWork) this.backlogSeconds = handshakes / (this.startsPerSecond.value || NaN);
    else this.backlogSeconds = this.waitingTokens === 0 ? 0 : this.waitingTokens / this.busyRate;
  }

  /** Returns whether the gap that the printed throughput implies is the one between the stamps. */
  private updatePrefill(batch: Batch, at: Moment, slice: Slice, waiting: number): boolean {
    this.measuredRate = this.usualRate = NaN;
    // Up to v0.5.10 the throughput divides the previous batch's tokens, even on a line that is printed after its pass.
    const printedSeconds =
      (batch.pendingTokens >= 0 || batch.measured ? batch.newTokens : this.lastTokens) / batch.throughput;
    const tokens = batch.timesOwnPass ? batch.newTokens : this.lastTokens;
    const stampSeconds = at.clock.kind === 'none' ? NaN : this.lastPrefill.secondsTo(at);
    const exact = Number.isFinite(printedSeconds) && !(Math.abs(printedSeconds - stampSeconds) > 2);
    const seconds = exact ? printedSeconds : stampSeconds;
    // The other ranks' tokens are spread over the whole gap, and the stamps show it to within a second.
    const inPass = stampSeconds - 1 > seconds ? seconds / (stampSeconds - 1) : 1;
    this.peerTokens = inPass * Math.max(this.stats.newTokens - this.workerTokens, 0) || 0;
    // A queue can also empty because its callers left, and then the gap before the next line is idle time.
    const emptied =
      tokens < this.starts.largestPass / 2 || this.waiting > batch.newSequences + (batch.handshakeQueue || 0);
    const abandoned = batch.queue === 0 && emptied && tokens / seconds < this.busyRate / 3;
    if (!this.leftWork && !(this.waiting >= 2)) this.forgetLastQueue();
    if (this.leftWork && !abandoned && tokens > 0 && seconds >= 0 && seconds <= LONGEST_PASS)
      this.addBusyPass(batch, tokens, seconds, exact, slice);
    else if (!this.lastPrefill.isRunning && batch.queue > 0 && printedSeconds <= LONGEST_LONE_PASS)
      this.busyRate = batch.throughput;
    if (exact && seconds > 0) slice.printedRate = Math.max(slice.printedRate, tokens / seconds);

    this.started = this.starts.after(batch);
    if (this.starts.mixed) slice.generatedTokens += batch.running || 0;
    if (this.waiting >= 2 && seconds >= 0) this.startsPerSecond.add(this.started, seconds);
    // The prompts that matter are those of this queue, not the short ones before it.
    if (!this.leftQueue && batch.queue > 0 && !(this.waiting > waiting / 2)) {
      this.computedPerPrompt.reset();
      this.cachedPerPrompt.reset();
    }
    this.computedPerPrompt.add(batch.newTokens || 0, this.started);
    this.cachedPerPrompt.add(batch.cachedTokens || 0, this.started);

    this.leftQueue = batch.queue > 0;
    this.leftWork = this.leftQueue || this.starts.lastWasFull || batch.pendingTokens > 0;
    this.lastTokens = batch.newTokens;
    this.workerTokens = this.stats.newTokens + batch.newTokens;
    this.lastPrefill.start(at);
    this.decodedSincePrefill = false;
    this.decode.interrupt(batch.newTokens);
    return exact;
  }

  /** The pace of an earlier queue may have been set by cached prompts or by decode, so only the speed of compute stays. */
  private forgetLastQueue(): void {
    this.busySpeed.copy(this.computeSpeed);
    this.busyRate = this.computeSpeed.weight >= 1 ? this.computeSpeed.value : NaN;
    this.startsPerSecond.reset();
  }

  private addBusyPass(batch: Batch, tokens: number, seconds: number, exact: boolean, slice: Slice): void {
    this.stats.busyPrefillTokens += tokens;
    this.stats.busyPrefillSeconds += seconds;
    // The first pass after a pause often compiles kernels, so one slow pass alone sets no rate.
    if (this.busyPasses++ === 0 && seconds > LONGEST_LONE_PASS) return;
    this.busySpeed.add(tokens, seconds);
    if ((exact && seconds > 0) || this.busySpeed.weight >= 2) this.busyRate = this.busySpeed.value;
    const large = tokens >= Math.max(this.starts.largestPass / 2, 2 * SMALLEST_TELLING_PASS);
    const backToBack = batch.role === 'prefill' || (this.starts.lastWasFull && !this.decodedSincePrefill);
    if (large && (backToBack || !this.decodedSincePrefill)) {
      this.computeSpeed.add(tokens, seconds);
      slice.fullTokens += tokens;
      slice.fullSeconds += seconds;
    }
    if (backToBack) this.compareSpeed(tokens, seconds, exact);
  }

  /**
   * Speeds compare fairly only between large passes. DP ranks may share the experts, and then each is slower the more of
   * them are busy. So a rank has slowed only as far as their sum has too.
   */
  private compareSpeed(tokens: number, seconds: number, exact: boolean): void {
    const { peerTokens } = this;
    if (tokens < this.starts.largestPass / 2) {
      // A small pass is less efficient, so it cannot show a slowdown. It still shows a speed that was reached.
      if (exact && tokens >= SMALLEST_TELLING_PASS) this.learnSpeed(tokens, peerTokens, seconds);
      return;
    }
    this.sampleTokens += tokens;
    this.samplePeerTokens += peerTokens;
    this.sampleSeconds += seconds;
    if (!exact && this.sampleSeconds < SECONDS_FOR_STAMP_RATE) return;
    this.measuredRate = this.sampleTokens / this.sampleSeconds;
    const share = this.sampleTokens / (this.sampleTokens + this.samplePeerTokens);
    this.usualRate = Math.min(this.usualPrefill.value, share * this.usualTotal.value);
    this.learnSpeed(this.sampleTokens, this.samplePeerTokens, this.sampleSeconds);
    this.sampleTokens = this.samplePeerTokens = this.sampleSeconds = 0;
  }

  private learnSpeed(tokens: number, peerTokens: number, seconds: number): void {
    this.usualPrefill.learn(tokens / seconds);
    this.usualTotal.learn((tokens + peerTokens) / seconds);
  }
}
