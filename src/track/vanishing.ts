/**
 * Counts requests that leave a queue without being computed. Those that wait, plus those that batches have taken, can
 * only become more, unless some are dropped. Arrivals hide drops, so the count is a lower bound.
 */
export class Vanishing {
  private taken = 0;
  private last = NaN;
  private highest = NaN;

  /** Returns how many had gone by the line before this one. */
  after(waiting: number, taken: number, noLineMissing: boolean): number {
    // The next batch is formed before a line is printed, so its requests are already out of that line's queue.
    const gone = noLineMissing ? Math.max(this.highest - (this.last + taken), 0) || 0 : 0;
    this.taken += taken || 0;
    const level = waiting + this.taken;
    this.highest = noLineMissing && this.highest >= 0 ? Math.max(this.highest - gone, this.last) : level;
    this.last = level;
    return gone;
  }
}
