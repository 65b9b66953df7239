import { timeOf, type Clock, type Entry } from '../../model/entry.js';
import { MINUTE } from '../../time/zone.js';

/** Longer than the second for which one input's old lines can wait for another's. */
const PAUSE = 1500;
/** A busy server never pauses. Over this long, old lines cover far more of the log's time than new ones can. */
const PACE_SPAN = 3000;
const STAMP_RESOLUTION = 1000;
/** How far ahead of this machine's clock a new line's stamp may be. */
const SKEW = 5000;

/**
 * Tells the old lines that a watch begins with from new ones. Stamps alone cannot, since many have no zone, and a wrong
 * guess would mark every later event as old. So the replay ends for good once the reading has caught up.
 */
export class CatchUp {
  private state: 'waiting' | 'replaying' | 'over' = 'waiting';
  private readonly started: number;
  private last: Entry | null = null;
  private sample = { at: 0, stamps: new Map<Clock, number>() };

  /** `now` gives milliseconds since 1970. */
  constructor(private readonly now: () => number) {
    this.started = now();
  }

  get underWay(): boolean {
    return this.state === 'replaying';
  }

  /** Whether what the log shows at present was there before the watch began. */
  get showsThePast(): boolean {
    return this.underWay && !this.isNew(this.last as Entry);
  }

  add(entry: Entry): void {
    this.last = entry;
    if (this.state !== 'waiting') return;
    this.state = this.isNew(entry) ? 'over' : 'replaying';
    this.sample = { at: this.now(), stamps: new Map() };
  }

  /** `quiet` is the time since a line came, and `latest` the last line on each clock. */
  tick(quiet: number, latest: ReadonlyMap<Clock, Entry>): void {
    if (!this.underWay) return;
    const span = this.now() - this.sample.at;
    if (quiet < PAUSE && span < PACE_SPAN) return;
    const keepsPace = ([clock, { stamp }]: [Clock, Entry]): boolean =>
      clock.kind === 'none' || stamp - (this.sample.stamps.get(clock) ?? -Infinity) <= span + 2 * STAMP_RESOLUTION;
    if (quiet >= PAUSE || [...latest].every(keepsPace)) this.state = 'over';
    this.sample = { at: this.now(), stamps: new Map([...latest].map(([clock, { stamp }]) => [clock, stamp])) };
  }

  private isNew(entry: Entry): boolean {
    const inOwnZone = entry.stamp + new Date(this.started).getTimezoneOffset() * MINUTE;
    const readings = entry.clock.kind === 'local' ? [timeOf(entry), inOwnZone] : [timeOf(entry)];
    return readings.some((time) => time > this.started - STAMP_RESOLUTION && time < this.now() + SKEW);
  }
}
