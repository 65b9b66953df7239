import { momentOf, type Entry, type Origin } from '../../model/entry.js';
import { MINUTE } from '../../time/zone.js';
import type { Clocks } from './clocks.js';
import { JITTER, type RangedClock } from './ranged-clock.js';
import { hasYear } from '../../time/stamps.js';
import { isSummerTimeChange } from '../../time/summer-time.js';

const MAX_PLACES = 2000;

/** Follows the stamps of one kind from one place, and moves to a new clock where they jump. */
class Cursor {
  /** The cursor for the same place's next kind of stamp. */
  other: Cursor | null = null;

  constructor(
    readonly plain: RangedClock,
    public clock: RangedClock,
    public latest: number,
  ) {}

  /** For a stamp that is not near the latest. */
  leap(entry: Entry, clocks: Clocks): void {
    const { clock, latest: from } = this;
    const { stamp: to, source, line } = entry;
    const { jump } = clock;
    this.latest = to;
    if (hasYear(from) !== hasYear(to)) return;
    if (jump && jump.to < jump.from && from - jump.to <= JITTER && to > from && to >= jump.from - JITTER) {
      jump.undone = true;
      this.clock = jump.previous;
      this.clock.jumpedAt = Infinity;
    } else if (to < from || (clock.kind !== 'utc' && isSummerTimeChange(from, to, 1)))
      this.clock = clocks.after({ previous: clock, from, to, source, line, undone: false });
  }
}

/** Puts each entry of one source on the clock of the place that wrote it, because places may differ in zone. */
export class Placer {
  private readonly cursors = new Map<string, Cursor>();
  private place = '';
  private cursor: Cursor | null = null;
  private unclocked: RangedClock | null = null;

  constructor(
    private readonly clocks: Clocks,
    private readonly file: Origin,
    private readonly source: string,
    private readonly ownClocks: boolean,
  ) {}

  add(entry: Entry): void {
    const { origin, stamp } = entry;
    const plain = entry.clock as RangedClock;
    if (plain.kind === 'none') return void (this.unclocked = plain);

    const place = origin.host || (origin.pid !== 0 || origin.name === 'kernel' ? this.file.key : origin.key);
    let cursor = place === this.place ? this.cursor : null;
    if (cursor?.plain !== plain) cursor = this.cursorFor(place, plain, entry);
    const step = stamp - cursor.latest;
    // A library that stamps its own lines may do so in any zone, so those lines move nothing.
    if (step !== 0 && (entry.prefix !== 'none' || origin.pid !== 0 || plain.kind === 'utc')) {
      if (step > JITTER || step < -JITTER) cursor.leap(entry, this.clocks);
      else if (step > 0) cursor.latest = stamp;
    }
    entry.clock = cursor.clock;
    if (this.unclocked) this.unclocked.next = momentOf(entry);
    this.unclocked = null;
  }

  private cursorFor(place: string, plain: RangedClock, { origin, stamp }: Entry): Cursor {
    if (this.cursors.size >= MAX_PLACES) this.cursors.clear();
    const head = this.cursors.get(place);
    let cursor = head ?? null;
    while (cursor && cursor.plain !== plain) cursor = cursor.other;
    if (!cursor) {
      const name = origin.host || (place === this.file.key ? this.source : origin.name);
      const { clocks } = this.clocks.timelineOf(plain, this.ownClocks ? { key: place, name } : null);
      // A rotated file goes on where the one before it ended, which may be after a jump.
      const ended = clocks.findLast(({ jump, last }) => jump && !jump.undone && Math.abs(stamp - last) <= MINUTE);
      cursor = new Cursor(plain, ended ?? (clocks[0] as RangedClock), stamp);
      cursor.other = head ?? null;
      this.cursors.set(place, cursor);
    }
    this.place = place;
    return (this.cursor = cursor);
  }
}
