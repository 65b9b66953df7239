import { DAY, HOUR, MINUTE } from './zone.js';

/** A leap year, so that 29 February fits, and one that nobody will take for real. */
export const PLACEHOLDER_YEAR = 1972;
const FIRST_REAL_TIME = Date.UTC(1990, 0);
const LAST_REAL_TIME = Date.UTC(2200, 0);
export const QUARTER_HOUR = 15 * MINUTE;
const HALF_YEAR = 183 * DAY;
const LARGEST_OFFSET = 14 * HOUR;

export interface Stamp {
  stamp: number;
  basis: StampBasis;
}

export const NO_STAMP: Stamp = { stamp: NaN, basis: 'local' };

/** journalctl prints months in the machine's language. */
const MONTHS = [
  /^(?:jan|ene|gen|1月)/,
  /^(?:f[eé][bv]|2月)/,
  /^(?:m[aä]r|3月)/,
  /^(?:a[pvb]r|4月)/,
  /^(?:ma[yig]|5月)/,
  /^(?:jun|juin|giu|6月)/,
  /^(?:jul|juil|lug|7月)/,
  /^(?:aug|ao[uû]|ago|8月)/,
  /^(?:se[pt]|9月)/,
  /^(?:o[cktu]t|10月)/,
  /^(?:nov|11月)/,
  /^(?:d[eéi][cz]|12月)/,
];

/** From 0, or NaN. */
export function monthIndex(name: string): number {
  const index = MONTHS.findIndex((month) => month.test(name.toLowerCase()));
  return index < 0 ? NaN : index;
}

/** Milliseconds since midnight of `HH:MM:SS`, with any fraction. */
export function timeOfDay(text: string): number {
  const fraction = text.length > 9 ? Math.floor(Number(`0.${text.slice(9)}`) * 1000 + 1e-6) : 0;
  return (twoDigits(text, 0) * 3600 + twoDigits(text, 3) * 60 + twoDigits(text, 6)) * 1000 + fraction;
}

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

let lastDate = '';
let lastMidnight = NaN;

/** `YYYY-MM-DD` and `HH:MM:SS`, read as if they were UTC. */
export function wallTime(date: string, time: string): number {
  if (date !== lastDate) {
    lastDate = date;
    lastMidnight = plausible(Date.parse(date.replaceAll('/', '-')));
  }
  return lastMidnight + timeOfDay(time);
}

function plausible(time: number): number {
  return time >= FIRST_REAL_TIME && time < LAST_REAL_TIME ? time : NaN;
}

export function yearless(month: number, day: number, time: string): Stamp {
  return { stamp: Date.UTC(PLACEHOLDER_YEAR, month, day) + timeOfDay(time), basis: 'yearless' };
}

/** Abbreviations such as CST name several zones, so any but UTC leaves the stamp local. */
export function zoned(time: number, zone: string | undefined): Stamp {
  if (zone === 'Z' || zone === 'UTC' || zone === 'GMT') return { stamp: time, basis: 'utc' };
  const sign = zone?.[0] === '+' ? 1 : zone?.[0] === '-' ? -1 : 0;
  if (!zone || sign === 0) return { stamp: time, basis: 'local' };
  const minutes = twoDigits(zone, 1) * 60 + (zone.length > 3 ? twoDigits(zone, zone.length - 2) : 0);
  return { stamp: time - sign * minutes * MINUTE, basis: 'utc' };
}

/** Captures date, time and zone. */
export const ISO_STAMP = String.raw`(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d(?:[.,]\d{1,9})?)(Z|[+-]\d\d(?::?\d\d)?)?`;
const ANY_ISO_STAMP = new RegExp(`^${ISO_STAMP.replace(')T(', ')[T ](')}`);

/** Captures month, day, year and time. */
export const KIBANA_STAMP = String.raw`(\w{3}) (\d\d?), (\d{4}) @ (\d\d:\d\d:\d\d(?:\.\d{1,9})?)`;
const ANY_KIBANA_STAMP = new RegExp(`^${KIBANA_STAMP}`);

/** An ISO date, Kibana's, or a Unix time in any unit from seconds to nanoseconds. */
export function stampOfValue(value: unknown): Stamp {
  if (typeof value !== 'string' && typeof value !== 'number') return NO_STAMP;
  let epoch = Number(value);
  if (epoch > 0 && Number.isFinite(epoch)) {
    if (epoch < 1e11) epoch *= 1000;
    while (epoch >= 1e14) epoch /= 1000;
    return { stamp: plausible(Math.floor(epoch)), basis: 'utc' };
  }
  const [, date, time, zone] = ANY_ISO_STAMP.exec(String(value)) ?? [];
  if (date && time) return zoned(wallTime(date, time), zone);
  const [, month, day, year, clock] = ANY_KIBANA_STAMP.exec(String(value)) ?? [];
  if (!month || !clock) return NO_STAMP;
  // It is in the zone of whoever looked at it, so it only measures the time between lines.
  return { stamp: Date.UTC(Number(year), monthIndex(month), Number(day)) + timeOfDay(clock), basis: 'uptime' };
}

/** What the first precise time in a text has beyond its millisecond. A stamp has no room for that. */
export function nanosecondsOf(text: string): number {
  const [, digits = ''] = /(?::\d\d[.,]\d{3}|^\d{13})(\d{1,6})/.exec(text) ?? [];
  return Number(digits.padEnd(6, '0'));
}

export function hasYear(stamp: number): boolean {
  return stamp >= FIRST_REAL_TIME;
}

/** Moves a stamp to the year that puts it nearest to `reference`, which is what carries a log over New Year. */
export function inNearestYear(stamp: number, reference: number): number {
  const inYear = (year: number): number => new Date(stamp).setUTCFullYear(year);
  const year = new Date(reference).getUTCFullYear();
  const distance = inYear(year) - reference;
  return inYear(distance > HALF_YEAR ? year - 1 : distance < -HALF_YEAR ? year + 1 : year);
}

/** The zone offset that explains a difference between two stamps of one event, or NaN when none does. */
export function zoneDifference(difference: number, tolerance: number, largest = LARGEST_OFFSET): number {
  const offset = Math.round(difference / QUARTER_HOUR) * QUARTER_HOUR;
  return Math.abs(difference - offset) <= tolerance && Math.abs(offset) <= largest ? offset + 0 : NaN;
}

/** `yearless` stamps are given in PLACEHOLDER_YEAR; `uptime` counts from a boot. */
export type StampBasis = 'utc' | 'local' | 'yearless' | 'uptime';
