import { formatDuration } from '../../text/wording.js';
import { DAY, fromWallTime, HOUR, isShownTwice, MINUTE, zoneOffset } from '../../time/zone.js';
import { isSameJump, JITTER, type Jump, type RangedClock, type Timeline } from './ranged-clock.js';
import { hasYear, inNearestYear, QUARTER_HOUR } from '../../time/stamps.js';
import { isSummerTimeChange, mayBeRepeatedHour } from '../../time/summer-time.js';
import { carriesOn, mayCarryOn } from './voices.js';

type Resolver = (stamp: number) => number;

/** What a jump was. `size` is how far the clock was set back, where the zone does not account for it. */
export interface JumpReading {
  jump: Jump;
  was: 'repeated-hour' | 'summer-time' | 'step';
  size: number;
}

/** Reads wall times in one zone. Those without a year take the one nearest to `reference`. */
export class ZoneReader {
  private readonly offsets = new Map<number, number>();

  constructor(
    readonly zone: string,
    private readonly reference: number | undefined,
  ) {}

  readonly instant: Resolver = (stamp) => {
    const dated = this.dated(stamp);
    if (this.zone === 'UTC') return dated;
    const quarter = Math.floor(dated / QUARTER_HOUR) * QUARTER_HOUR;
    if (!this.offsets.has(quarter)) this.offsets.set(quarter, quarter - fromWallTime(this.zone, quarter));
    return dated - (this.offsets.get(quarter) ?? 0);
  };

  isShownTwice(stamp: number): boolean {
    return Number.isFinite(stamp) && isShownTwice(this.zone, this.dated(stamp));
  }

  /** For stamps that begin in the second pass of a repeated hour. */
  fromSecondPass(start: number): Resolver {
    const dayAfter = this.dated(start) + DAY;
    const offset = zoneOffset(this.zone, dayAfter);
    return (stamp) => (this.dated(stamp) < dayAfter ? this.dated(stamp) - offset : this.instant(stamp));
  }

  dated(stamp: number): number {
    return this.reference === undefined || hasYear(stamp) ? stamp : inNearestYear(stamp, this.reference);
  }
}

/** The jumps back after which a server carries on, and so for which a clock was set. */
export function provenSteps(clocks: readonly RangedClock[]): Jump[] {
  return clocks.flatMap(({ jump, voices }) =>
    jump && !jump.undone && jump.to < jump.from && carriesOn(jump.previous.voices, voices) ? jump : [],
  );
}

interface JumpEvidence {
  zoneGiven: boolean;
  steps: readonly Jump[];
}

/** Null when the clock did nothing: lines came late, logs were joined, or the server really was silent. */
function readJump(clock: RangedClock, zone: ZoneReader, { zoneGiven, steps }: JumpEvidence): JumpReading | null {
  const { jump } = clock;
  if (!jump || jump.undone) return null;
  const { from, to } = jump;
  if (to > from) return zoneGiven ? null : { jump, was: 'summer-time', size: -HOUR };
  const hasZone = clock.kind !== 'utc';
  const onTheHour = hasZone && isSummerTimeChange(from, to, -1);
  // What one file of a machine proves holds for the others, though a quiet one sees only part of the step.
  const same = steps.filter((step) => isSameJump(step, jump));
  if (!onTheHour && same.length === 0) return null;
  if (zone.isShownTwice(from) && from - to <= HOUR + JITTER) return { jump, was: 'repeated-hour', size: 0 };
  if (onTheHour || (hasZone && !zoneGiven && from - to > HOUR / 2 && mayBeRepeatedHour(from, to)))
    return { jump, was: 'summer-time', size: HOUR };
  return { jump, was: 'step', size: Math.max(from - to, ...same.map((step) => step.from - step.to)) };
}

/**
 * Says what the stamps on each of a place's clocks mean, so that time runs on across the jumps. A clock is set in order
 * to be right, so the earlier lines are the ones that move, unless their times have been announced already.
 */
export function bridgeJumps(
  { clocks }: Timeline,
  zone: ZoneReader,
  evidence: JumpEvidence,
  keepEarlier: boolean,
): { resolvers: Map<RangedClock, Resolver>; readings: JumpReading[] } {
  const readings = new Map(clocks.map((clock) => [clock, readJump(clock, zone, evidence)]));
  const successorOf = (clock: RangedClock): RangedClock | undefined =>
    clocks.find((other) => readings.get(other)?.jump.previous === clock);
  const shiftOf = (clock: RangedClock): number => {
    if (clock.jump?.undone) return shiftOf(clock.jump.previous);
    const later = keepEarlier ? clock : successorOf(clock);
    const reading = later && readings.get(later);
    if (!reading) return 0;
    return keepEarlier ? shiftOf(reading.jump.previous) + reading.size : shiftOf(later) - reading.size;
  };

  const resolvers = new Map<RangedClock, Resolver>();
  for (const clock of clocks.toReversed()) {
    const successor = successorOf(clock);
    const afterwards = successor && resolvers.get(successor);
    const end = successor?.jump ? zone.dated(successor.jump.from) + JITTER : Infinity;
    // A log that runs on out of the repeated hour without a jump began in its second pass.
    const secondPass =
      readings.get(clock)?.was === 'repeated-hour' ||
      (zone.isShownTwice(clock.first) && !zone.isShownTwice(clock.last) && !(end < clock.first + HOUR + MINUTE));
    const instant = secondPass ? zone.fromSecondPass(clock.jump?.to ?? clock.first) : zone.instant;
    const shift = shiftOf(clock);
    // Another source of the same place may have been silent over the jump, and so have stayed on this clock.
    resolvers.set(clock, (stamp) =>
      afterwards && zone.dated(stamp) > end ? afterwards(stamp) : instant(stamp) + shift,
    );
  }
  return { resolvers, readings: [...readings.values()].filter((reading) => reading !== null) };
}

function placeOf({ line, source }: Jump): string {
  return `at line ${line}${source === '-' ? '' : ` of ${source}`}`;
}

/** For the first jump back that was left as it stands, though it may have been a step. */
export function describeDoubt(clocks: readonly RangedClock[], readings: readonly JumpReading[]): string[] {
  const read = new Set(readings.map(({ jump }) => jump));
  const { jump } =
    clocks.find(
      ({ jump, voices }) =>
        jump && !jump.undone && jump.to < jump.from && !read.has(jump) && mayCarryOn(jump.previous.voices, voices),
    ) ?? {};
  if (!jump) return [];
  return [
    `The stamps go back ${placeOf(jump)}, which is read as two logs joined. ` +
      'If the clock was set back there, the order of events is wrong.',
  ];
}

/** One sentence for each kind of jump, however many there were. */
export function describeJumps(readings: readonly JumpReading[], keepEarlier: boolean): string[] {
  return (['repeated-hour', 'summer-time', 'step'] as const).flatMap((was) => {
    const [first, ...others] = readings.filter((reading) => reading.was === was);
    if (!first) return [];
    const { jump, size } = first;
    const where = placeOf(jump);
    const more = others.length > 0 ? ` (and ${others.length} more)` : '';
    if (was === 'repeated-hour') return `Summer time ends ${where}${more}, and the hour that repeats is read in order.`;
    const amount = formatDuration(Math.abs(size) / 1000);
    const moved = `${keepEarlier ? 'later' : 'earlier'} lines are shown ${amount} ${size > 0 === keepEarlier ? 'after' : 'before'} their stamps`;
    return was === 'step'
      ? `The clock was set back ${where}${more}, so ${moved}.`
      : `Summer time seems to ${size > 0 ? 'end' : 'begin'} ${where}${more}, so ${moved}. --tz with the zone's name avoids that.`;
  });
}
