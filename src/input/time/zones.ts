// Finds how far apart the zones of different places are, and which zone the zoneless stamps are in.
import { formatDuration, listed } from '../../text/wording.js';
import type { Timeline } from './ranged-clock.js';
import type { ZoneGap } from './rooms.js';
import { zoneDifference } from '../../time/stamps.js';

/** The same request is logged by the router and by a server within this time. */
const REPLY_DELAY = 5000;
const NAMES_SHOWN = 3;

export interface ZoneSpan {
  first: number;
  last: number;
}

export function spanOver(spans: readonly ZoneSpan[]): ZoneSpan | null {
  if (spans.length === 0) return null;
  return { first: Math.min(...spans.map(({ first }) => first)), last: Math.max(...spans.map(({ last }) => last)) };
}

function overlap(one: ZoneSpan, other: ZoneSpan, ahead = 0): boolean {
  return one.first - ahead <= other.last && other.first <= one.last - ahead;
}

/** How far local time is ahead of UTC, from the first and last request on each. NaN when they do not say. */
export function offsetFromTraffic(local: ZoneSpan | null, universal: ZoneSpan | null): number {
  if (!local || !universal) return NaN;
  const offsets = [local.first - universal.first, local.last - universal.last]
    .map((difference) => zoneDifference(difference, REPLY_DELAY))
    .filter((offset) => !Number.isNaN(offset));
  if (offsets.includes(0)) return 0;
  // One end can agree by chance, so it is believed only when the logs do not overlap as they stand.
  return offsets[0] === offsets[1] || !overlap(local, universal) ? (offsets[0] ?? NaN) : NaN;
}

/**
 * How far each place's stamps are ahead of the first that names a room. `spans` has the places with zoneless stamps.
 * Any other is in UTC, and what it leads by is `utc`.
 */
export function leadsOf(
  gaps: readonly ZoneGap[],
  spans: ReadonlyMap<Timeline, ZoneSpan>,
): Map<Timeline | 'utc', number> {
  const leads = new Map<Timeline | 'utc', number>();
  if (gaps.every(({ ahead }) => ahead === 0)) return leads;
  const node = (place: Timeline): Timeline | 'utc' => (spans.has(place) ? place : 'utc');
  const spread = (place: Timeline | 'utc', lead: number): void => {
    if (leads.has(place)) return;
    leads.set(place, lead);
    for (const { one, other, ahead } of gaps) {
      if (node(one) === place) spread(node(other), lead - ahead);
      if (node(other) === place) spread(node(one), lead + ahead);
    }
  };
  const named = new Set(gaps.flatMap(({ one, other }) => [one, other]));
  for (const place of spans.keys()) if (named.has(place)) spread(place, 0);

  // A place that names no room, such as a kernel log, is in whichever of these zones puts it beside the others.
  const placed = [...spans].filter(([place]) => leads.has(place));
  const zones = [...new Set(placed.map(([place]) => leads.get(place) ?? 0))];
  const [, reference] = placed[0] ?? [];
  for (const [place, span] of spans) {
    if (reference && !leads.has(place)) leads.set(place, zones.find((lead) => overlap(span, reference, lead)) ?? 0);
  }
  return leads;
}

function apart(offset: number): string {
  return formatDuration(Math.abs(offset) / 1000);
}

export function describeZones(leads: ReadonlyMap<Timeline, number>, gaps: readonly ZoneGap[]): string[] {
  const namesAt = (lead: number): string => {
    const names = [...leads].filter(([, its]) => its === lead).map(([{ name }]) => name);
    return listed(names.length > NAMES_SHOWN ? [...names.slice(0, NAMES_SHOWN - 1), 'others'] : names);
  };
  const moved = [...new Set(leads.values())]
    .filter((lead) => lead !== 0)
    .map(
      (lead) =>
        `The stamps of ${namesAt(lead)} are ${apart(lead)} ${lead > 0 ? 'ahead of' : 'behind'} those of ${namesAt(0)}, ` +
        'as the rooms that both sides name show, and were moved to match.',
    );
  const mixed = gaps.find(({ one, other, ahead }) => one === other && ahead !== 0);
  if (!mixed) return moved;
  return [
    ...moved,
    `Prefill and decode name the same rooms ${apart(mixed.ahead)} apart, so their zones differ and the order of ` +
      "events is wrong. Give sgltriage each host's log as a file of its own, without watch.",
  ];
}
