import type { Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Condition } from '../../model/rule.js';
import type { RecentRatio } from './recent-ratio.js';
import { Stopwatch } from './stopwatch.js';

/** Stamps count whole seconds, so a sample spans several. */
const SAMPLE_SECONDS = 4;
/** A step this many times its best is mostly the batch's own cost, so a larger batch adds little throughput. */
export const SATURATED_SLOWDOWN = 2.5;
/** From here on the slower steps can explain callers who leave. */
export const TELLING_SLOWDOWN = 2;
/** A benchmark jumps to its concurrency and stays there. An overload sets new highs, sample after sample. */
const FEWEST_HIGHS = 4;
const NEW_HIGH = 1.03;
const LONGEST_PAUSE = 2;
/** Fewer requests may each have come and gone between two lines, so their count says nothing of the step. */
const STEADY_BATCH = 4;

/** With less of the time than this, decode's own part is not known. */
const LEAST_SHARE = 1 / 3;
/** Metrics may never show prefill alone. A light step waits for memory, and prefill computes at least this much in that time. */
const TOKENS_IN_A_STEP = 100;

/** Decode saturates when requests come faster than it finishes them: the running set climbs, and each step slows. */
export class Saturation {
  /** How many times its best a step took at the top of such a climb, without prefill's share. 0 once it is over. */
  slowdown = 0;
  private bestStep = Infinity;
  private lastRunning = NaN;
  private readonly since = new Stopwatch();
  private lines = 0;
  private stepsByRate = 0;
  private fewest = Infinity;
  private promptTokens = 0;
  private bestPrinted = 0;
  private wasSlow = false;
  private high = 0;
  private highs = 0;
  /** The running requests at `slowdown`. */
  private peak = 0;
  private pause = 0;

  /** `stepsPerLine` is --decode-log-interval. */
  constructor(private readonly stepsPerLine: number) {}

  /** `prefillSpeed` is that of compute alone, in tokens a second. Until a queue shows it, the best printed one serves. */
  update(
    { phase, running, throughput, acceptLength, newTokens, measured }: Batch,
    at: Moment,
    prefillSpeed: RecentRatio,
  ): void {
    if (phase === 'prefill') {
      this.promptTokens += newTokens || 0;
      // Between two scrapes, decode's time is in prefill's mean speed too.
      if (throughput > this.bestPrinted && measured !== 'mixed') this.bestPrinted = throughput;
      return;
    }
    this.lines++;
    this.stepsByRate += (((running + this.lastRunning) / 2) * (acceptLength || 1)) / throughput;
    this.fewest = Math.min(this.fewest, running, this.lastRunning);
    this.lastRunning = running;
    const seconds = this.since.secondsTo(at);
    if (seconds >= 0 && seconds < SAMPLE_SECONDS) return;
    const assumedSpeed = (measured && TOKENS_IN_A_STEP / this.bestStep) || Infinity;
    if (seconds > 0 && this.stepsByRate > 0)
      this.sample(running, seconds, prefillSpeed.value || this.bestPrinted || assumedSpeed);
    this.restart(at);
  }

  restart(at: Moment | null): void {
    if (at) this.since.start(at);
    else this.since.stop();
    this.lines = this.stepsByRate = this.promptTokens = 0;
    this.fewest = Infinity;
  }

  private sample(running: number, seconds: number, prefillSpeed: number): void {
    const isSteady = this.fewest >= STEADY_BATCH;
    // Lines may be missing between two stamps.
    const step = Math.min(seconds / this.stepsPerLine, isSteady ? this.stepsByRate : Infinity) / this.lines;
    this.bestStep = Math.min(this.bestStep, step);
    const isHigh = running > NEW_HIGH * this.high;
    this.pause = isHigh ? 0 : this.pause + 1;
    if (isHigh || this.pause > LONGEST_PAUSE || running < this.high / 2) {
      this.high = running;
      this.highs = isHigh ? this.highs + 1 : 0;
    }

    const decodeShare = 1 - this.promptTokens / prefillSpeed / seconds;
    const ratio = isSteady ? step / this.bestStep : 0;
    // Steps that are slow with prefill's share in them are no saturation, but can be slow enough to be left.
    const slowdown = Math.max(decodeShare > LEAST_SHARE ? ratio * decodeShare : 0, Math.min(ratio, TELLING_SLOWDOWN));
    // One slow sample can be a kernel that is being compiled.
    const climbs = this.highs >= FEWEST_HIGHS && this.pause === 0 && this.wasSlow;
    this.wasSlow = slowdown >= TELLING_SLOWDOWN;
    // Prefill's share is an estimate, so only the whole time of a step shows that it is over.
    if (step < TELLING_SLOWDOWN * this.bestStep || running < this.peak / 2) this.slowdown = 0;
    else if (climbs && slowdown > this.slowdown && this.wasSlow) [this.slowdown, this.peak] = [slowdown, running];
    if (this.slowdown === 0) this.peak = 0;
  }
}

export const SATURATED: Condition = {
  id: 'decode-saturated',
  // One line spans too little to show what else ran out meanwhile.
  minLines: 2,
  measure({ phase, running, transferQueue }, { decodeSlowdown }) {
    if (phase !== 'decode') return NaN;
    // A running set that climbs as its KV comes in is paced by prefill or the transfer.
    return transferQueue > running / 2 ? 0 : decodeSlowdown;
  },
};
