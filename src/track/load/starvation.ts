import type { Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Condition } from '../../model/rule.js';
import { NOTICEABLE_SECONDS, STARVED_ID } from './backlog.js';
import type { RecentRatio } from './recent-ratio.js';
import { Stopwatch } from './stopwatch.js';

/** With prefill taking less of the time than this, decode still has its turns. */
const NEARLY_ALL = 0.8;
/** A benchmark's wave arrives at once. Under a sustained load the requests in the server grow by more than this. */
const GROWTH = 1.2;
/** A few long prompts in a row hold the answers up for less than this on any busy server. */
const TELLING_SECONDS = 20;

/** Prefill goes first on a unified server, so the running answers stand still for as long as it has work. */
export class Starvation {
  /** How long they have stood still while requests kept coming. Otherwise 0. */
  seconds = 0;
  private readonly since = new Stopwatch();
  private decodes = false;
  private tokens = 0;
  private presentAtFirst = 0;

  /** `prefillSpeed` is that of compute alone, in tokens a second. */
  update({ phase, running, queue, newSequences, newTokens }: Batch, at: Moment, prefillSpeed: RecentRatio): void {
    // A log that was filtered for prefill lines, or a prefill worker's, has no decode lines to miss.
    this.decodes ||= phase === 'decode';
    if (phase === 'decode' || !this.decodes || !(running > 0) || !this.since.isRunning) return this.restart(at);
    const seconds = this.since.secondsTo(at);
    const present = running + queue + newSequences;
    this.tokens += newTokens || 0;
    if (seconds < NOTICEABLE_SECONDS) this.presentAtFirst = Math.max(this.presentAtFirst, present);
    else if (!(this.tokens / prefillSpeed.value >= NEARLY_ALL * seconds)) this.restart(at);
    else if (this.seconds > 0 || present > GROWTH * (this.presentAtFirst ||= present)) this.seconds = seconds;
  }

  restart(at: Moment | null): void {
    if (at) this.since.start(at);
    else this.since.stop();
    this.seconds = this.tokens = this.presentAtFirst = 0;
  }
}

/** Its level is the whole standstill in seconds: what has passed, and the work that still goes first. */
export const STARVED: Condition = {
  id: STARVED_ID,
  measure(_batch, { starvedSeconds, backlogSeconds }) {
    const standstill = starvedSeconds + (backlogSeconds || 0);
    return starvedSeconds === 0 ? 0 : standstill >= TELLING_SECONDS ? standstill : NaN;
  },
};
