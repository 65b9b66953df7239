import type { Clock, Moment } from '../../model/entry.js';
import type { ZoneSpan } from './zones.js';

export type WindowSide = 'before' | 'inside' | 'after';

/** A window is given in stamps as printed. The lines on either side of its edges say where it lies once clocks are aligned. */
export class WindowEdges {
  private readonly stamps: Record<WindowSide, Map<Clock, ZoneSpan>> = {
    before: new Map(),
    inside: new Map(),
    after: new Map(),
  };

  add({ clock, stamp }: Moment, place: WindowSide): void {
    if (clock.kind === 'none') return;
    const span = this.stamps[place].get(clock);
    if (!span) this.stamps[place].set(clock, { first: stamp, last: stamp });
    else if (stamp > span.last) span.last = stamp;
    else if (stamp < span.first) span.first = stamp;
  }

  /** The times of the first and the last line in a place. They are infinite when it has none. */
  lines(place: WindowSide): ZoneSpan {
    const span = { first: Infinity, last: -Infinity };
    for (const [clock, { first, last }] of this.stamps[place]) {
      span.first = Math.min(span.first, clock.resolve(first));
      span.last = Math.max(span.last, clock.resolve(last));
    }
    return span;
  }

  /** All the time between the last line before the window and the first one after it. */
  span(): { from: number; to: number } {
    const { first, last } = this.lines('inside');
    return { from: Math.min(first, this.lines('before').last + 1), to: Math.max(last, this.lines('after').first - 1) };
  }
}
