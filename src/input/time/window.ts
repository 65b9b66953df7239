import type { Moment } from '../../model/entry.js';
import { UsageError } from '../../util/errors.js';
import { parseSeconds } from '../../text/quantities.js';
import { DAY, fromWallTime, parseZone, zoneOffset } from '../../time/zone.js';
import { hasYear, inNearestYear } from '../../time/stamps.js';
import type { WindowSide } from './window-edges.js';

const DAY_WORDS: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };
const ABSOLUTE =
  /^(?:[A-Z][a-z]{2,8} )?(\d{4}-\d\d-\d\d)?[ T]?(?:(\d\d?):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?)? ?([A-Za-z+-]\S{0,40})?$/;

export interface WallClock {
  now: number;
  /** The machine's zone. It is used for relative times only, and only without `--tz`. */
  zone: string;
}

/** One end of the window, both as an instant and as the wall time that a local stamp would show. */
interface Bound {
  utc: number;
  wall: number;
  /** For a relative time, the machine's wall time is one reading of a stamp without a zone, and UTC is the other. */
  relative?: true;
  /** Only a time of day was given, so the date is the log's. */
  undated: boolean;
}

function relative(text: string, now: number): number | null {
  const [, sign, span, word] = /^([+-])? ?(\d[\w .]*?)( ago| left)?$/.exec(text) ?? [];
  if (!span || !sign === !word) return null;
  return now + (sign === '-' || word === ' ago' ? -1000 : 1000) * parseSeconds(span);
}

function parseBound(flag: string, text: string, zone: string | undefined, wallClock: () => WallClock): Bound {
  const atInstant = (utc: number, inZone: string): Bound => ({
    utc,
    wall: utc + zoneOffset(inZone, utc),
    undated: false,
  });
  const refuse = (): never => {
    throw new UsageError(
      `Cannot read ${flag} "${text}". Use a form such as "2026-06-18 20:05", 20:05, -2h, "30 min ago" or yesterday.`,
    );
  };
  if (/^@\d{1,11}(?:\.\d+)?$/.test(text)) return atInstant(Number(text.slice(1)) * 1000, zone ?? 'UTC');

  if (/^(?:[+-]|now$|today$|yesterday$|tomorrow$)| (?:ago|left)$/.test(text)) {
    const { now, zone: machineZone } = wallClock();
    const inZone = zone ?? machineZone;
    const days = DAY_WORDS[text];
    if (days !== undefined) {
      const midnight = fromWallTime(inZone, (Math.floor(atInstant(now, inZone).wall / DAY) + days) * DAY);
      return { ...atInstant(midnight, inZone), relative: true };
    }
    const time = text === 'now' ? now : relative(text, now);
    return time === null || Number.isNaN(time) ? refuse() : { ...atInstant(time, inZone), relative: true };
  }

  const [, date, hours, minutes = '0', seconds = '0', ownZone] = ABSOLUTE.exec(text) ?? [];
  const midnight = date ? Date.parse(date) : 0;
  const isRealDate = !date || (!Number.isNaN(midnight) && new Date(midnight).toISOString().startsWith(date));
  if ((!date && !hours) || !isRealDate || Number(hours) > 23 || Number(minutes) > 59 || Number(seconds) >= 60) refuse();
  const wall = midnight + (Number(hours ?? 0) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
  const bound = ownZone
    ? atInstant(fromWallTime(parseZone(ownZone), wall), zone ?? 'UTC')
    : { utc: fromWallTime(zone ?? 'UTC', wall), wall };
  return { ...bound, undated: !date };
}

/** The instants that a flag's time can mean. One without a date has one for each day from `from` to `to`. */
export function instantsOf(flag: string, text: string, zone: string, from: number, to: number): number[] {
  const { utc, wall, undated } = parseBound(flag, text.trim(), zone, () => ({ now: Date.now(), zone }));
  if (!undated) return [hasYear(from) ? utc : inNearestYear(utc, from)];
  const firstDay = Math.floor(from / DAY) - 2;
  return Array.from({ length: Math.ceil((to - from) / DAY) + 5 }, (_, day) =>
    fromWallTime(zone, (firstDay + day) * DAY + wall),
  );
}

/** `--since` and `--until`, in journalctl's spellings. */
export class TimeWindow {
  private readonly bounds: [since: Bound | null, until: Bound | null];

  constructor(
    since: string | undefined,
    until: string | undefined,
    private readonly zone: string | undefined,
    wallClock: () => WallClock,
  ) {
    const from = since === undefined ? null : parseBound('--since', since.trim(), zone, wallClock);
    const to = until === undefined ? null : parseBound('--until', until.trim(), zone, wallClock);
    if (from && to && from.undated === to.undated && from.utc > to.utc)
      throw new UsageError('--since is after --until. Swap them.');
    // The wider reading hides nothing.
    if (from?.relative && !zone) from.wall = Math.min(from.wall, from.utc);
    if (to?.relative && !zone) to.wall = Math.max(to.wall, to.utc);
    this.bounds = [from, to];
  }

  /** Both ends in milliseconds. One that is missing is infinite, and one without a date is NaN. */
  span(): { from: number; to: number } {
    const [from, to] = this.bounds.map((bound) => (bound?.undated ? NaN : bound?.utc));
    return { from: from ?? -Infinity, to: to ?? Infinity };
  }

  /** Lines without a wall-clock time cannot be placed, so they are kept. */
  place({ clock, stamp }: Moment): WindowSide {
    if (clock.kind === 'none') return 'inside';
    const [since, until] = this.bounds;
    const isLocal = clock.kind === 'local';
    if (since && this.distance(stamp, since, isLocal) < 0) return 'before';
    return until && this.distance(stamp, until, isLocal) > 0 ? 'after' : 'inside';
  }

  private distance(stamp: number, bound: Bound, isLocal: boolean): number {
    if (bound.undated) {
      const zone = this.zone ?? 'UTC';
      const wall = isLocal ? stamp : stamp + zoneOffset(zone, stamp);
      if (!hasYear(stamp)) return (wall % DAY) - bound.wall;
      bound.wall += Math.floor(wall / DAY) * DAY;
      bound.utc = fromWallTime(zone, bound.wall);
      bound.undated = false;
    }
    if (!isLocal) return stamp - bound.utc;
    return (hasYear(stamp) ? stamp : inNearestYear(stamp, bound.wall)) - bound.wall;
  }
}
