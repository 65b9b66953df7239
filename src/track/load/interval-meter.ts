import type { Batch } from '../../model/event.js';
import type { Tally } from './tally.js';

/** A running set of this size does not empty and fill again between two lines. */
export const LARGE_BATCH = 8;
/** An interval this many times the usual one had idle time in it, unless requests ran throughout. */
const IDLE_FACTOR = 2;
/** A step time holds for batches within this factor of the one it was measured at, and for all small ones. */
const LIKE_BATCH = 1.5;
/** Stamps count whole seconds, so they show how the running set changed only over several. */
const SECONDS_FOR_STAMPS = 4;
/** With work in hand a scheduler prints well within this many seconds. */
const LONGEST_PASS = 30;
/** Usage is printed in hundredths, so ratios of it mean something only from here up. */
export const TELLING_USAGE = 0.2;

interface Interval {
  seconds: number;
  batch: number;
}

/** Turns one scheduler's batch lines into tokens and seconds. An interval runs from one decode line to the next. */
export class IntervalMeter {
  private hasLast = false;
  private readonly last = { second: NaN, running: NaN, waiting: NaN, isPrefill: true };
  /** When the interval began: by the stamp, and with the fraction of a second that the throughputs imply. */
  private readonly began = { second: NaN, exact: NaN, running: NaN, kvUsage: NaN };
  /** Requests that have ended, and that prefill lines still count. */
  private ended = 0;
  /** The middle one of the last three intervals that held only decode steps: any one of them may hide a stall. */
  private usual: Interval | undefined;
  private previous: Interval | undefined;
  private older: Interval | undefined;
  private most = 0;
  private runningSeconds = 0;
  private passes = { seconds: 0, runningSeconds: 0 };
  private prefilled = false;
  private emptied = false;

  /** `steps` is --decode-log-interval. */
  constructor(private readonly steps: number) {}

  /** Whether no request was running just before this line. */
  followsIdle({ phase, running, role }: Batch, second: number): boolean {
    if (!this.hasLast) return true;
    if (phase === 'prefill') return !running && (this.last.waiting < 2 || second - this.last.second > LONGEST_PASS);
    // A decode worker prints no prefill line that would show it empty.
    const usual = this.usual?.seconds ?? LONGEST_PASS;
    const gap = second - this.began.second;
    const isLarge = Math.min(running, this.began.running) >= LARGE_BATCH && gap < LONGEST_PASS;
    return role === 'decode' && !isLarge && gap > IDLE_FACTOR * usual + 1;
  }

  /** `second` is NaN without a clock. `shared` says that a DP rank that it keeps step with computed a prompt meanwhile. */
  add(batch: Batch, second: number, waiting: number, started: number, shared: boolean, tally: Tally): void {
    const running = this.stillRunning(batch);
    const isPrefill = batch.phase === 'prefill';
    const isIdle = this.followsIdle(batch, second);
    const { last } = this;
    const gap = second - last.second;
    if (gap > 0) {
      const queue = gap > LONGEST_PASS ? Math.min(last.waiting, isIdle ? 0 : waiting) : last.waiting;
      tally.waitedSeconds += queue * gap;
      if (queue >= 2) tally.queuedSeconds += gap;
      const held = ((last.running + running) / 2) * gap;
      this.runningSeconds += held;
      if (last.isPrefill && isPrefill && !isIdle && gap <= LONGEST_PASS) {
        this.passes.seconds += gap;
        this.passes.runningSeconds += held;
        if (batch.role === 'prefill') tally.prefillSeconds += gap;
      }
    }
    this.hasLast = true;
    last.second = second;
    last.running = running;
    last.waiting = waiting || 0;
    last.isPrefill = isPrefill;
    this.emptied ||= isIdle;
    this.prefilled ||= isPrefill || shared;
    this.most = Math.max(this.most, running + started);
    if (!isPrefill) this.close(batch, second, tally);
  }

  /** Old releases count requests that have ended until the next decode step. The KV that they freed gives them away. */
  private stillRunning({ phase, running, kvUsage }: Batch): number {
    const { began } = this;
    const isFirstPass = phase === 'prefill' && !this.last.isPrefill;
    if (isFirstPass && running > began.running / 2 && began.kvUsage >= TELLING_USAGE && kvUsage < began.kvUsage / 2)
      this.ended = running * (1 - kvUsage / began.kvUsage);
    if (!(running >= this.ended)) this.ended = 0;
    return (running || 0) - (phase === 'prefill' ? this.ended : 0);
  }

  private learn(latest: Interval): void {
    const a = this.previous ?? latest;
    const b = this.older ?? latest;
    const shorter = a.seconds < b.seconds ? a : b;
    const longer = shorter === a ? b : a;
    this.usual = latest.seconds < shorter.seconds ? shorter : latest.seconds > longer.seconds ? longer : latest;
    this.older = this.previous;
    this.previous = latest;
  }

  private close({ running, throughput, acceptLength, kvUsage }: Batch, second: number, tally: Tally): void {
    const { began } = this;
    const perRequest = this.steps * (acceptLength || 1);
    // A line counts the running requests after those that have just ended left.
    const ends = this.emptied || !running ? running || began.running : (running + (began.running || running)) / 2;
    let tokens = (ends || 1) * perRequest;
    let seconds = tokens / throughput;
    // The throughputs give the time below a second, and the stamps keep their errors from adding up.
    let exact = Math.min(Math.max(began.exact + seconds, second), second + 1);
    const printed = throughput * (exact - began.exact);
    // More than every request could have got means that lines are missing.
    const isWhole = printed > 0 && printed <= IDLE_FACTOR * Math.max(this.most, ends, 1) * perRequest;
    if (isWhole) {
      tokens = Math.max(printed, Math.min(perRequest, tokens));
      seconds = exact - began.exact;
    } else exact = second + 0.5;
    tally.decodeLines++;
    tally.outputTokens += tokens;
    if (acceptLength > 0) {
      tally.acceptedTokens += tokens;
      tally.verifiedSteps += tokens / acceptLength;
    }
    if (seconds < Infinity) this.book(tokens, tokens / perRequest, seconds, second - began.second, isWhole, tally);
    began.second = second;
    began.exact = exact;
    began.running = running;
    began.kvUsage = kvUsage;
    this.ended = 0;
    this.most = running;
    this.runningSeconds = this.passes.seconds = this.passes.runningSeconds = 0;
    this.prefilled = this.emptied = false;
  }

  private book(tokens: number, batch: number, seconds: number, stamped: number, isWhole: boolean, tally: Tally): void {
    if (!this.emptied && !this.prefilled) this.learn({ seconds, batch });
    const { usual } = this;
    const smaller = Math.min(batch, usual?.batch ?? NaN);
    const larger = Math.max(batch, usual?.batch ?? NaN);
    const isLike = larger <= LARGE_BATCH || larger <= LIKE_BATCH * smaller;
    const stepping = Math.min(usual?.seconds ?? NaN, seconds);
    if (this.emptied) {
      if (!usual) return;
      tally.timedTokens += tokens;
      tally.runningSeconds += batch * stepping + this.passes.runningSeconds;
      tally.decodeSeconds += stepping;
      tally.prefillSeconds += Math.min(this.passes.seconds, seconds - stepping);
      return;
    }
    const byStamps = isWhole && this.passes.seconds >= SECONDS_FOR_STAMPS;
    tally.timedTokens += tokens;
    tally.runningSeconds += (byStamps ? this.runningSeconds / stamped : batch) * seconds;
    if (!this.prefilled) tally.decodeSeconds += seconds;
    else if (isLike) {
      tally.decodeSeconds += stepping;
      tally.prefillSeconds += seconds - stepping;
    } else {
      const passes = byStamps ? Math.min(this.passes.seconds, seconds) : 0;
      tally.prefillSeconds += passes;
      tally.mixedSeconds += seconds - passes;
    }
  }
}
