import { tzOffset } from '@date-fns/tz/tzOffset';
import { UsageError } from '../util/errors.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const FIXED_ZONE = /^(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?$/;

/** Milliseconds ahead of UTC at an instant. The zone is `UTC`, an offset or an IANA name. */
export function zoneOffset(zone: string, time: number): number {
  if (zone === 'UTC') return 0;
  const fixed = FIXED_ZONE.exec(zone);
  if (!fixed) return tzOffset(zone, new Date(time)) * MINUTE;
  return (fixed[1] === '-' ? -1 : 1) * (Number(fixed[2]) * 60 + Number(fixed[3] ?? 0)) * MINUTE;
}

/**
 * The instant at which a zone's clocks show `wallTime`, itself given as if it were UTC. When summer time ends they show
 * an hour twice, and `pass` says which is meant.
 */
export function fromWallTime(zone: string, wallTime: number, pass: 'first' | 'second' = 'first'): number {
  const guess = wallTime - zoneOffset(zone, wallTime + (pass === 'first' ? -DAY : DAY));
  return wallTime - zoneOffset(zone, guess);
}

export function isShownTwice(zone: string, wallTime: number): boolean {
  return fromWallTime(zone, wallTime) < fromWallTime(zone, wallTime, 'second');
}

export function fixedZone(offset: number): string {
  if (offset === 0) return 'UTC';
  return `${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

/** Checks a zone that the user gave, and returns its usual spelling. */
export function parseZone(zone: string): string {
  if (/^(?:UTC|GMT|Z)$/i.test(zone)) return 'UTC';
  if (FIXED_ZONE.test(zone) && Math.abs(zoneOffset(zone, 0)) <= 14 * 60 * MINUTE) return fixedZone(zoneOffset(zone, 0));
  try {
    new Intl.DateTimeFormat('en-US', { timeZone: zone });
    return zone;
  } catch {
    throw new UsageError(`Unknown time zone "${zone}". Use a name such as Europe/Berlin, or an offset such as +08:00.`);
  }
}

export function isoTime(time: number): string | null {
  return time >= 0 && Number.isFinite(time) ? new Date(time).toISOString() : null;
}

/** Where no other clock is in the input, this changes no finding, and the screen has only a word for it. */
export const ZONE_ASSUMED = 'Stamps have no zone and are read as UTC (--tz sets it).';
