import type { Analysis } from '../../model/analysis.js';
import type { Clock, Moment } from '../../model/entry.js';
import { printable } from '../../privacy/safe-text.js';
import { listed } from '../../text/wording.js';
import { isoTime, fixedZone, zoneOffset, ZONE_ASSUMED } from '../../time/zone.js';
import { bridgeJumps, describeDoubt, describeJumps, provenSteps, ZoneReader, type JumpReading } from './jumps.js';
import { isSameJump, RangedClock, type Jump, type Timeline } from './ranged-clock.js';
import { Rooms } from './rooms.js';
import { hasYear, PLACEHOLDER_YEAR } from '../../time/stamps.js';
import { describeZones, leadsOf, offsetFromTraffic, spanOver, type ZoneSpan } from './zones.js';

/** Sources without a clock are placed far apart, before 1970, so that nothing in one is near anything in another. */
const UNCLOCKED_BASE = -1e15;
const UNCLOCKED_SPACING = 1e11;
/** Past these, further places share one clock and further jumps are taken as they stand. */
const MAX_PLACES = 10_000;
const MAX_JUMPS = 100;

/** The first and last inference request on each clock. The same traffic on two clocks shows their offset. */
export type Traffic = ReadonlyMap<Clock, ZoneSpan>;

const kindOf = ({ clocks }: Timeline): Clock['kind'] | undefined => clocks[0]?.kind;

/** The clocks of all sources, and how they are brought together once the tracker is done. */
export class Clocks {
  private readonly rooms = new Rooms();
  /** These three say what kind a stamp is, until it is given its place. `watch` leaves all places on them. */
  readonly utc = new RangedClock('utc', { name: '', clocks: [] }, this.rooms);
  readonly local = new RangedClock('local', { name: '', clocks: [] }, this.rooms);
  readonly router = new RangedClock('router', { name: '', clocks: [] }, this.rooms);
  /** How far local time is ahead of UTC, where one line showed both. */
  observedOffset = NaN;
  private readonly places = new Map<string, Timeline>();
  private readonly unclocked: RangedClock[] = [];
  private lines = 0;

  constructor(private readonly zone: string | undefined) {}

  /** Notes that a line is part of the analysis. */
  include({ clock, stamp }: Moment): void {
    (clock as RangedClock).include(stamp);
  }

  nextOrder(): number {
    return this.lines++;
  }

  /** For the lines of a source before its first stamp. */
  addUnclocked(source: string): RangedClock {
    const clock = new RangedClock('none', { name: source, clocks: [] });
    this.unclocked.push(clock);
    return clock;
  }

  timelineOf(plain: RangedClock, place: { key: string; name: string } | null): Timeline {
    if (!place) return plain.timeline;
    const key = `${plain.kind} ${place.key}`;
    const known = this.places.get(key);
    if (known || this.places.size >= MAX_PLACES) return known ?? plain.timeline;
    const clock = new RangedClock(plain.kind, { name: place.name, clocks: [] }, this.rooms);
    clock.resolve = plain.resolve;
    this.places.set(key, clock.timeline);
    return clock.timeline;
  }

  /** The clock for the lines after a jump. */
  after(jump: Jump): RangedClock {
    const { previous, from, source } = jump;
    const { timeline } = previous;
    const isSame = (other: Jump): boolean =>
      other.previous === previous && other.source !== source && !other.undone && isSameJump(other, jump);
    const known = timeline.clocks.find((clock) => clock.jump && isSame(clock.jump));
    if (known || timeline.clocks.length > MAX_JUMPS) return known ?? previous;
    previous.jumpedAt = from;
    const clock = new RangedClock(previous.kind, timeline, this.rooms, jump);
    clock.resolve = previous.resolve;
    return clock;
  }

  align(traffic: Traffic): Analysis['clock'] {
    const timelines = [...this.places.values(), this.utc.timeline, this.local.timeline, this.router.timeline];
    const used = timelines.flatMap(({ clocks }) => clocks).filter((clock) => clock.used);
    const reference = ['local', 'utc', 'router']
      .map((kind) =>
        Math.min(...used.filter((clock) => clock.kind === kind).map((clock) => clock.firstDated || Infinity)),
      )
      .find(Number.isFinite);
    const assumptions = this.bridge(timelines, reference);
    const zone = this.alignZones(timelines, traffic, assumptions);
    this.unclocked.forEach((clock, index) => {
      const { next } = clock;
      clock.resolve = (stamp) =>
        next ? next.clock.resolve(next.stamp) : UNCLOCKED_BASE + index * UNCLOCKED_SPACING + stamp;
    });

    const span = spanOver(used.map((clock) => resolved(clock)));
    const yearKnown = !span || reference !== undefined;
    if (!yearKnown) assumptions.push(`No line gives the year, so dates are shown in ${PLACEHOLDER_YEAR}.`);
    const timeless = this.unclocked.filter((clock) => clock.used && !clock.next).map(({ timeline }) => timeline.name);
    if (timeless.length > (span ? 0 : 1)) {
      const names = listed(timeless.length > 5 ? [...timeless.slice(0, 4), 'others'] : timeless);
      assumptions.push(
        `No wall-clock time in ${names}: the order between sources is unknown, so no cause is drawn from it.`,
      );
    }
    const [start, end] = [isoTime(span?.first ?? NaN), isoTime(span?.last ?? NaN)];
    return { start, end, zone, yearKnown, assumptions: assumptions.map(printable) };
  }

  /** Resolves each place on its own, with zoneless stamps in the zone given or else in UTC. */
  private bridge(timelines: readonly Timeline[], reference: number | undefined): string[] {
    const [local, universal] = [new ZoneReader(this.zone ?? 'UTC', reference), new ZoneReader('UTC', reference)];
    const readings: JumpReading[] = [];
    const all = timelines.flatMap(({ clocks }) => clocks);
    const evidence = { zoneGiven: this.zone !== undefined, steps: provenSteps(all) };
    const keepEarlier = this.places.size === 0;
    for (const timeline of timelines) {
      const zone = kindOf(timeline) === 'local' ? local : universal;
      const bridged = bridgeJumps(timeline, zone, evidence, keepEarlier);
      for (const [clock, resolve] of bridged.resolvers) clock.resolve = resolve;
      readings.push(...bridged.readings);
    }
    return [...describeJumps(readings, keepEarlier), ...describeDoubt(all, readings)];
  }

  /** Moves the places with zoneless stamps to where the others put them, and returns the zone to show times in. */
  private alignZones(timelines: readonly Timeline[], traffic: Traffic, assumptions: string[]): string {
    const spanOf = (
      places: readonly Timeline[],
      within: (clock: RangedClock) => ZoneSpan | undefined,
    ): ZoneSpan | null => spanOver(places.flatMap(({ clocks }) => clocks).flatMap((clock) => within(clock) ?? []));
    const ofKind = (kind: Clock['kind']): Timeline[] => timelines.filter((timeline) => kindOf(timeline) === kind);
    const lines = (clock: RangedClock): ZoneSpan | undefined => (clock.used ? resolved(clock) : undefined);
    const requests = (clock: RangedClock): ZoneSpan | undefined => {
      const span = traffic.get(clock);
      return span && { first: clock.resolve(span.first), last: clock.resolve(span.last) };
    };
    const local = ofKind('local');
    const spans = new Map<Timeline, ZoneSpan>();
    for (const place of local) {
      const span = spanOf([place], lines);
      if (span) spans.set(place, span);
    }
    if (spans.size === 0) return this.zone ?? 'UTC';

    const gaps = this.rooms.gaps((clock, stamp) => clock.resolve(stamp));
    const leads = leadsOf(gaps, spans);
    const leadOf = (place: Timeline): number => leads.get(place) ?? 0;
    for (const place of local) moveBack(place, leadOf(place));
    const universal = spanOf(ofKind('router'), requests) ?? spanOf(ofKind('utc'), requests);
    const measured = leads.has('utc')
      ? 0 - (leads.get('utc') ?? 0)
      : offsetFromTraffic(spanOf(local, requests), universal);

    let chosen = 0;
    let zone = this.zone;
    if (zone === undefined) {
      const offset = leads.size > 0 || Number.isNaN(this.observedOffset) ? measured : this.observedOffset;
      const apart = ['router', 'utc'].some((kind) =>
        isApart(spanOf(local, lines), spanOf(ofKind(kind as 'utc'), lines)),
      );
      assumptions.push(...describeOffset(offset, apart));
      zone = fixedZone(offset || 0);
      for (const place of local) moveBack(place, offset || 0);
    } else {
      // The zone given is that of the hosts which it brings into line with UTC, or which leave the others in UTC.
      const zones = [...new Set([...spans.keys()].map(leadOf))];
      const given = zoneOffset(zone, spanOf(local, lines)?.first ?? 0);
      chosen = zones.find((lead) => lead === -measured) ?? zones.find((lead) => zones.includes(lead - given)) ?? 0;
      for (const place of local) moveBack(place, -chosen);
    }
    assumptions.push(
      ...describeZones(new Map([...spans.keys()].map((place) => [place, leadOf(place) - chosen])), gaps),
    );
    return zone;
  }
}

function resolved({ first, firstDated, last, resolve }: RangedClock): ZoneSpan {
  const times = [first, firstDated, last].filter(Number.isFinite).map(resolve);
  return { first: Math.min(...times), last: Math.max(...times) };
}

function moveBack({ clocks }: Timeline, offset: number): void {
  if (offset === 0) return;
  for (const clock of clocks) {
    const { resolve } = clock;
    clock.resolve = (stamp) => resolve(stamp) - offset;
  }
}

function isApart(local: ZoneSpan | null, universal: ZoneSpan | null): boolean {
  return (
    !!local && !!universal && hasYear(local.last) && (universal.first > local.last || universal.last < local.first)
  );
}

function describeOffset(offset: number, apart: boolean): string[] {
  if (offset === 0) return [];
  if (!Number.isNaN(offset))
    return [
      `Local stamps are read as UTC${fixedZone(offset)}, to agree with the lines in UTC. Set --tz if that is wrong.`,
    ];
  return [
    apart
      ? 'Local stamps are read as UTC but do not overlap the lines in UTC, so their order is uncertain. Set --tz.'
      : ZONE_ASSUMED,
  ];
}
