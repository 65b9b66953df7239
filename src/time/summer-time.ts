// How a change of summer time looks in stamps whose zone is not known.
import { HOUR, MINUTE } from './zone.js';
import { hasYear } from './stamps.js';

/** A log that is busy enough to show a false hang has a line this near to either side of the change. */
const NEAR = 5 * MINUTE;
/** March and April, and September to November, on one half of the globe or the other. */
const MONTHS = [2, 3, 8, 9, 10];

/** Clocks change on the hour, between Saturday's midnight and four in the morning. */
function isTimeOfChange(hour: number): boolean {
  const date = new Date(hour);
  return MONTHS.includes(date.getUTCMonth()) && date.getUTCHours() <= 4 && (date.getUTCDay() === 0 || !hasYear(hour));
}

/** Whether the stamps go from just before a full hour to just after the one before it (-1) or after it (1). */
export function isSummerTimeChange(from: number, to: number, direction: -1 | 1): boolean {
  const hour = Math.round(from / HOUR) * HOUR;
  const landing = hour + direction * HOUR;
  return from < hour && hour - from <= NEAR && Math.abs(to - landing) <= NEAR && isTimeOfChange(hour);
}

/** Whether both stamps lie in an hour that may have come twice. A quiet log shows no more than that. */
export function mayBeRepeatedHour(from: number, to: number): boolean {
  const hour = Math.floor(from / HOUR) * HOUR;
  return to >= hour && isTimeOfChange(hour + HOUR);
}
