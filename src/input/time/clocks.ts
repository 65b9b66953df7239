import type { Analysis } from '../../model/analysis.js';
import type { Clock, Moment } from '../../model/entry.js';
import { listed } from '../../text/wording.js';
import { isoTime, fixedZone, fromWallTime } from '../../text/zone.js';
import { hasYear, inNearestYear, PLACEHOLDER_YEAR } from './stamps.js';

const QUARTER_HOUR = 900_000;
const LARGEST_OFFSET = 14 * 3_600_000;
/** Sources without a clock are placed far apart, before 1970, so that nothing in one is near anything in another. */
const UNCLOCKED_BASE = -1e15;
const UNCLOCKED_SPACING = 1e11;

/** The zone offset that explains a difference between two stamps of one event, or NaN when none does. */
export function zoneDifference(difference: number, tolerance: number): number {
  const offset = Math.round(difference / QUARTER_HOUR) * QUARTER_HOUR;
  return Math.abs(difference - offset) <= tolerance && Math.abs(offset) <= LARGEST_OFFSET ? offset + 0 : NaN;
}

export class RangedClock implements Clock {
  first = Infinity;
  last = -Infinity;
  /** The first stamp that has a year. */
  firstDated = NaN;
  resolve = (stamp: number): number => stamp;

  constructor(readonly kind: Clock['kind']) {}

  get used(): boolean {
    return this.first <= this.last;
  }

  include(stamp: number): void {
    if (stamp > this.last) this.last = stamp;
    if (stamp < this.first) this.first = stamp;
    if (!(stamp >= this.firstDated) && hasYear(stamp)) this.firstDated = stamp;
  }
}

/** The first and last inference request on each clock. The same traffic on two clocks shows their offset. */
export type Traffic = ReadonlyMap<Clock, { first: number; last: number }>;

/** The clocks of all sources, and how they are brought together once the fold is done. */
export class Clocks {
  readonly utc = new RangedClock('utc');
  readonly local = new RangedClock('local');
  readonly router = new RangedClock('router');
  /** How far local time is ahead of UTC, where one line showed both. */
  observedOffset = NaN;
  private readonly unclocked: { source: string; clock: RangedClock; next: Moment | null }[] = [];
  private lines = 0;

  constructor(private readonly zone: string | undefined) {}

  /** Notes that a line is part of the analysis. */
  include({ clock, stamp }: Moment): void {
    (clock as RangedClock).include(stamp);
  }

  nextOrder(): number {
    return this.lines++;
  }

  /** For the lines of a source before its first stamp. They take the time of `next` when there is one. */
  addUnclocked(source: string): { clock: RangedClock; next: Moment | null } {
    const entry = { source, clock: new RangedClock('none'), next: null };
    this.unclocked.push(entry);
    return entry;
  }

  align(traffic: Traffic): Analysis['clock'] {
    const assumptions: string[] = [];
    const zone = this.zone ?? this.inferZone(traffic, assumptions);
    const reference = [this.local, this.utc, this.router].map((clock) => clock.firstDated).find(hasYear);
    const offsets = new Map<number, number>();
    this.local.resolve = (stamp) => {
      const dated = reference === undefined || hasYear(stamp) ? stamp : inNearestYear(stamp, reference);
      const quarter = Math.floor(dated / QUARTER_HOUR) * QUARTER_HOUR;
      if (!offsets.has(quarter)) offsets.set(quarter, quarter - fromWallTime(zone, quarter));
      return dated - (offsets.get(quarter) ?? 0);
    };
    this.unclocked.forEach(({ clock, next }, index) => {
      clock.resolve = (stamp) =>
        next ? next.clock.resolve(next.stamp) : UNCLOCKED_BASE + index * UNCLOCKED_SPACING + stamp;
    });

    const times = [this.utc, this.local, this.router]
      .filter((clock) => clock.used)
      .flatMap((clock) => [clock.first, clock.firstDated, clock.last].filter(Number.isFinite).map(clock.resolve));
    const yearKnown = times.length === 0 || reference !== undefined;
    if (!yearKnown) assumptions.push(`No line gives the year, so dates are shown in ${PLACEHOLDER_YEAR}.`);
    const timeless = this.unclocked.filter(({ clock, next }) => clock.used && !next).map(({ source }) => source);
    if (timeless.length > (times.length > 0 ? 0 : 1)) {
      assumptions.push(
        `No wall-clock time in ${listed(timeless)}: the order between sources is unknown, so no cause is drawn from it.`,
      );
    }
    return { start: isoTime(Math.min(...times)), end: isoTime(Math.max(...times)), zone, yearKnown, assumptions };
  }

  private inferZone(traffic: Traffic, assumptions: string[]): string {
    const { local, router, utc } = this;
    if (!local.used) return 'UTC';
    const offset = Number.isNaN(this.observedOffset) ? this.offsetFromTraffic(traffic) : this.observedOffset;
    if (!Number.isNaN(offset)) {
      const zone = fixedZone(offset);
      if (offset !== 0)
        assumptions.push(
          `Local stamps are read as UTC${zone}, to agree with the lines in UTC. Set --tz if that is wrong.`,
        );
      return zone;
    }
    const apart = [router, utc].some(
      (clock) => clock.used && hasYear(local.last) && (clock.first > local.last || clock.last < local.first),
    );
    assumptions.push(
      apart
        ? 'Local stamps are read as UTC but do not overlap the lines in UTC, so their order is uncertain. Set --tz.'
        : 'Stamps have no zone and are read as UTC (--tz sets it).',
    );
    return 'UTC';
  }

  private offsetFromTraffic(traffic: Traffic): number {
    const local = traffic.get(this.local);
    const universal = traffic.get(this.router) ?? traffic.get(this.utc);
    if (!local || !universal) return NaN;
    const differences = [local.first - universal.first, local.last - universal.last];
    const offsets = differences
      .map((difference) => zoneDifference(difference, 5000))
      .filter((offset) => !Number.isNaN(offset));
    if (offsets.includes(0)) return 0;
    // One end can agree by chance, so it is believed only when the logs do not overlap as they stand.
    const overlap = local.first <= universal.last && universal.first <= local.last;
    return offsets[0] === offsets[1] || !overlap ? (offsets[0] ?? NaN) : NaN;
  }
}
