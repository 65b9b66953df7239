import type { PdRole, TransferFailure } from '../../model/event.js';
import { groupBy } from '../../util/group-by.js';
import { HOUR, MINUTE } from '../../time/zone.js';
import type { RangedClock, Timeline } from './ranged-clock.js';
import { zoneDifference } from '../../time/stamps.js';

const ROOMS_PER_PLACE = 2000;
const MAX_ROOMS = 50_000;
const PAIRS_PER_PLACE = 50;
/** Real rooms are random. A script that numbers its own from 0 uses each many times. */
const SHORTEST_ROOM = 8;
/** The other side learns of a failure when it gets to that request, which takes a while behind a backlog. */
const LONGEST_DELAY = 5 * MINUTE;
/** Zones in use lie half an hour to 26 hours apart. */
const [SMALLEST_OFFSET, LARGEST_OFFSET] = [HOUR / 2, 26 * HOUR];
/** Time-outs are often set to half an hour or a whole one, which would pass for a zone. */
const TIME_OUT = /timed? ?out/i;

interface RoomMention {
  clock: RangedClock;
  stamp: number;
  side: PdRole;
}

/** By how much the stamps of one place are ahead of those of another. */
export interface ZoneGap {
  one: Timeline;
  other: Timeline;
  ahead: number;
}

/** A failed transfer is logged by both sides at much the same time, so its room shows how their clocks differ. */
export class Rooms {
  /** By the room's last digits, which fit a number and so pin no text. */
  private readonly named = new Map<number, RoomMention>();
  private readonly counts = new Map<Timeline, { rooms: number; pairs: number }>();
  private readonly pairs: [RoomMention, RoomMention][] = [];
  private lastRoom = '';
  private lastSide = '';

  add(clock: RangedClock, stamp: number, { room, side, reason }: TransferFailure): void {
    if (room === this.lastRoom && side === this.lastSide) return;
    this.lastRoom = room;
    this.lastSide = side;
    const count = this.counts.get(clock.timeline) ?? { rooms: 0, pairs: 0 };
    this.counts.set(clock.timeline, count);
    if (room.length < SHORTEST_ROOM || count.pairs >= PAIRS_PER_PLACE) return;

    const key = Number(room.slice(-15));
    const earlier = this.named.get(key);
    const wanted = earlier ? earlier.side !== side : count.rooms < ROOMS_PER_PLACE && this.named.size < MAX_ROOMS;
    if (!wanted || TIME_OUT.test(reason)) return;
    if (earlier) {
      this.pairs.push([{ clock, stamp, side }, earlier]);
      this.named.delete(key);
      count.pairs++;
    } else {
      this.named.set(key, { clock, stamp, side });
      count.rooms++;
    }
  }

  /** One for each two places whose rooms mostly agree on it. `timeOf` must have dealt with the jumps. */
  gaps(timeOf: (clock: RangedClock, stamp: number) => number): ZoneGap[] {
    const places = [...this.counts.keys()];
    const votes = this.pairs.map((pair) => {
      const [one, other] = pair.toSorted((a, b) => b.side.length - a.side.length) as [RoomMention, RoomMention];
      const difference = timeOf(one.clock, one.stamp) - timeOf(other.clock, other.stamp);
      const ahead = zoneDifference(difference, LONGEST_DELAY, LARGEST_OFFSET);
      return {
        one: one.clock.timeline,
        other: other.clock.timeline,
        ahead: Math.abs(ahead) < SMALLEST_OFFSET ? 0 : ahead,
      };
    });
    const byPlaces = groupBy(votes, ({ one, other }) => `${places.indexOf(one)} ${places.indexOf(other)}`);
    return [...byPlaces.values()].flatMap((all) => {
      // Rooms that agree as they stand prove the zones equal, whatever delayed the others.
      const agreed =
        all.find(({ ahead }) => ahead === 0) ??
        all.find((vote) => all.filter(({ ahead }) => ahead === vote.ahead).length > all.length / 2);
      return agreed ?? [];
    });
  }
}
