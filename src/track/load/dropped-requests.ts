import type { Batch } from '../../model/event.js';

/** What waits, plus what batches have taken, can only become more unless some is dropped. */
class Shortfall {
  total = 0;
  private taken = 0;
  private last = NaN;
  private highest = NaN;

  add(waiting: number, taken: number, noLineMissing: boolean): void {
    // The next batch is formed before a line is printed, so what it takes is already out of that line's queue.
    const gone = noLineMissing ? Math.max(this.highest - (this.last + taken), 0) || 0 : 0;
    this.total += gone;
    this.taken += taken || 0;
    const level = waiting + this.taken;
    this.highest = noLineMissing && this.highest >= 0 ? Math.max(this.highest - gone, this.last) : level;
    this.last = level;
  }
}

/** Counts requests that leave a queue without being computed. Arrivals hide drops, so the count is a lower bound. */
export class DroppedRequestCounter {
  /** `#new-seq` counts a chunked request on each of its passes, so this is sure, and misses a slow loss. */
  private readonly sequences = new Shortfall();
  /** Whether a pass went on with a chunk is a guess, so this counts only as far as the tokens bear it out. */
  private readonly starts = new Shortfall();
  private lostPrompts = 0;
  private pending = NaN;
  private meanPrompt = NaN;
  private reported = 0;

  /** Returns how many more had gone by the line before this one. */
  after(batch: Batch, waiting: number, started: number, noLineMissing: boolean): number {
    const { newSequences, newTokens, cachedTokens, pendingTokens, queue } = batch;
    this.sequences.add(waiting, newSequences || 0, noLineMissing);
    this.starts.add(waiting, started, noLineMissing);
    if (pendingTokens >= 0) {
      const lost = (this.pending - newTokens - cachedTokens - pendingTokens) / this.meanPrompt;
      if (noLineMissing && lost > 0) this.lostPrompts += lost;
      this.pending = pendingTokens;
      this.meanPrompt = pendingTokens / Math.max(queue, 1) || NaN;
    }
    const count = Math.max(this.sequences.total, Math.min(this.starts.total, Math.round(this.lostPrompts)));
    const more = count - this.reported;
    this.reported = count;
    if (waiting === 0 && more === 0 && pendingTokens === 0)
      this.reported = this.lostPrompts = this.starts.total = this.sequences.total = 0;
    return more;
  }
}
