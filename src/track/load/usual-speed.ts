/** A speed below this share of the usual one is not learnt from. */
export const SUDDEN_FALL = 0.6;

/** A speed that follows small changes but not a sudden fall, so that the fall can be measured against it. */
export class UsualSpeed {
  private mean = NaN;
  private samples = 0;

  get value(): number {
    return this.samples >= 2 ? this.mean : NaN;
  }

  learn(speed: number): void {
    if (speed < SUDDEN_FALL * this.mean) return;
    this.samples++;
    this.mean = this.samples === 1 ? speed : this.mean + (speed - this.mean) / Math.min(this.samples, 30);
  }
}
