import type { Clock, Moment } from '../../model/entry.js';

/** The time since a line. It copies the stamp, because storing a new object in an old one on every line is slow. */
export class Stopwatch {
  private clock: Clock | null = null;
  private stamp = NaN;

  get isRunning(): boolean {
    return this.clock !== null;
  }

  start({ clock, stamp }: Moment): void {
    if (clock !== this.clock) this.clock = clock;
    this.stamp = stamp;
  }

  stop(): void {
    this.clock = null;
  }

  /** NaN when it is not running, or the line is on another clock. */
  secondsTo({ clock, stamp }: Moment): number {
    return clock === this.clock ? (stamp - this.stamp) / 1000 : NaN;
  }
}
