import type { Analysis } from '../../../model/analysis.js';
import { DAY, fromWallTime, parseZone, zoneOffset } from '../../../time/zone.js';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const DATE = String.raw`(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)[T ,]+|(?<monthName>${MONTHS.join('|')})[a-z]*\.? +(?<monthDay>\d\d?),? +(?:(?<lateYear>\d{4}),? +)?`;
const TIME = String.raw`(?<hours>\d\d?):(?<minutes>\d\d)(?::(?<seconds>\d\d)(?:[.,]\d+)?)?(?!\d)(?: ?(?<half>[ap])\.?m\b\.?)?`;
/** A bare `-20:15` after a short time is the end of a range, so an offset needs a plus, `UTC` or seconds before it. */
const ZONE = String.raw`(?<zone> ?(?:UTC|GMT)[+-]\d\d?(?::?\d\d)?| ?\+\d\d:?\d\d|(?<=:\d\d:\d\d(?:\.\d+)?|T\d\d:\d\d)-\d\d:?\d\d(?!:\d)| ?(?:Z|UTC|GMT)\b)?`;
const RANGE_END = String.raw`(?: ?(?:[-\u2013]|to) ?(?<until>\d\d?:\d\d(?::\d\d)?))?`;
const STAMPED = new RegExp(
  String.raw`^[[(*_\x60~|\s]*(?<stamp>(?:${DATE})?${TIME}${ZONE})${RANGE_END}[\])*_\x60]*(?:\s*(?:[:|,\u2013\u2014]|-{1,2}(?=\s))[*_]*)?\s*(?<text>.*)$`,
  'i',
);

type Parts = Partial<Record<string, string>>;

/** Without a date, the day on which the time is nearest to an incident, or else to the log. */
function nearestDay(timeOfDay: number, zone: string, { incidents, clock }: Analysis): number {
  const spans = incidents.some(({ start }) => start) ? incidents : [clock];
  const candidates = spans.flatMap(({ start, end }) => {
    if (!start) return [];
    const [from, to] = [Date.parse(start), Date.parse(end ?? start)];
    const midnight = Math.floor((from + zoneOffset(zone, from)) / DAY) * DAY;
    return [0, 1, -1].map((days) => {
      const instant = fromWallTime(zone, midnight + days * DAY + timeOfDay);
      return { instant, distance: Math.max(0, from - instant, instant - to) };
    });
  });
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.instant ?? 0;
}

/** NaN for a time or date that does not exist. */
function instantOf(parts: Parts, analysis: Analysis): number {
  const { clock } = analysis;
  const [written, minutes, seconds] = [Number(parts.hours), Number(parts.minutes), Number(parts.seconds ?? 0)];
  const hours = parts.half && written <= 12 ? (written % 12) + (/p/i.test(parts.half) ? 12 : 0) : written;
  if (hours > 23 || minutes > 59 || seconds > 59) return NaN;
  const timeOfDay = ((hours * 60 + minutes) * 60 + seconds) * 1000;
  const zone = parts.zone ? parseZone(parts.zone.trim().toUpperCase()) : clock.zone;
  if (!parts.month && !parts.monthName) return nearestDay(timeOfDay, zone, analysis);

  const month = parts.monthName ? MONTHS.indexOf(parts.monthName.toLowerCase()) : Number(parts.month) - 1;
  const logYear = new Date(clock.start ?? 0).getUTCFullYear();
  // A log without a year is dated in a stand-in one, and the note must join it there.
  const year = clock.yearKnown ? Number(parts.year ?? parts.lateYear ?? logYear) : logYear;
  const midnight = Date.UTC(year, month, Number(parts.day ?? parts.monthDay));
  return new Date(midnight).getUTCMonth() === month ? fromWallTime(zone, midnight + timeOfDay) : NaN;
}

/** Splits a note into its time and its text. Null when it does not begin with a time. */
export function splitStamp(line: string, analysis: Analysis): { stamp: string; instant: number; text: string } | null {
  const parts: Parts | undefined = STAMPED.exec(line)?.groups;
  if (!parts) return null;
  const { stamp = '', text = '', until } = parts;
  return { stamp, instant: instantOf(parts, analysis), text: until ? `${text} (until ${until})` : text };
}
