import type { Clock, Entry, Moment } from '../../model/entry.js';
import type { Event, TransferFailure } from '../../model/event.js';
import { MINUTE } from '../../time/zone.js';
import { hasYear } from '../../time/stamps.js';
import { Voices } from './voices.js';

/** Processes that share a log write a little out of order. Stamps that go back by more than this have jumped. */
export const JITTER = 30_000;

/** Where the stamps of one place stopped following on from each other. */
export interface Jump {
  readonly previous: RangedClock;
  readonly from: number;
  readonly to: number;
  readonly source: string;
  readonly line: number;
  /** The stamps soon went back to where they had been, so these were only late lines. */
  undone: boolean;
}

/** Two files of one machine see the same jump, each between two lines of its own. */
export function isSameJump(one: Jump, other: Jump): boolean {
  return (
    Math.max(Math.abs(one.from - other.from), Math.abs(one.to - other.to)) <= 5 * MINUTE &&
    one.to < one.from === other.to < other.from
  );
}

/** The clocks of one place: a host, or else a container or a file. Each but the first begins with a jump. */
export interface Timeline {
  readonly name: string;
  readonly clocks: RangedClock[];
}

interface TransferListener {
  add(clock: RangedClock, stamp: number, failure: TransferFailure): void;
}

export class RangedClock implements Clock {
  first = Infinity;
  last = -Infinity;
  /** The first stamp that has a year. */
  firstDated = NaN;
  resolve = (stamp: number): number => stamp;
  /** For the lines of a source before its first stamp: the line whose time they take. */
  next: Moment | null = null;
  /** Lines stamped after this came by a source that missed a jump, and say nothing of what led up to it. */
  jumpedAt = Infinity;
  readonly voices = new Voices();

  constructor(
    readonly kind: Clock['kind'],
    readonly timeline: Timeline,
    private readonly rooms: TransferListener | null = null,
    readonly jump: Jump | null = null,
  ) {
    timeline.clocks.push(this);
  }

  get used(): boolean {
    return this.first <= this.last;
  }

  include(stamp: number): void {
    if (stamp > this.last) this.last = stamp;
    if (stamp < this.first) this.first = stamp;
    if (!(stamp >= this.firstDated) && hasYear(stamp)) this.firstDated = stamp;
  }

  witness(entry: Entry, event: Event): void {
    if (event.kind === 'transfer') this.rooms?.add(this, entry.stamp, event);
    else if (entry.stamp <= this.jumpedAt) this.voices.add(entry, event);
  }
}
