import type { Entry } from '../model/entry.js';
import { DAY } from '../time/zone.js';
import type { Wrapped, LogRecord } from './record/record.js';
import { PrefixReader, type Prefix } from './record/prefix.js';
import type { Clocks } from './time/clocks.js';
import type { RangedClock } from './time/ranged-clock.js';
import { hasYear, inNearestYear, zoneDifference } from '../time/stamps.js';

/** In a log without stamps each line counts as this long, which gives "near" a meaning there. */
const MS_PER_LINE = 50;
const ENVELOPE_DELAY = 10_000;

/**
 * Gives each record of one source its time. The program's own stamp is preferred, because it is the same in every
 * envelope. The envelope's stamp supplies the zone, and the time of lines that have none.
 */
export class EntryBuilder {
  private readonly prefixes = new PrefixReader();
  private clock: RangedClock;
  private stamp = 0;
  /** Envelope time minus the writer's own time, when that is a zone offset. Servers and routers differ. */
  private serverOffset = NaN;
  private routerOffset = NaN;
  /** Our time minus the envelope's on the last line that had both, when they disagree: uptime, or a replayed log. */
  private skew = 0;
  private lastUptime = NaN;
  private yearShift = { day: NaN, dated: false, shift: 0 };

  constructor(
    private readonly source: string,
    private readonly clocks: Clocks,
    private readonly sink: (entry: Entry) => void,
  ) {
    this.clock = clocks.addUnclocked(source);
  }

  add(record: LogRecord): Prefix {
    const prefix = this.prefixes.read(record.text);
    this.sink(this.build(record, prefix, record.line, record.text));
    return prefix;
  }

  build(record: Wrapped, prefix: Prefix, line: number, text: string): Entry {
    if (hasYear(prefix.stamp) && (prefix.kind !== 'none' || Number.isNaN(record.stamp)))
      this.fromOwnStamp(record, prefix);
    else if (!Number.isNaN(record.stamp)) this.fromEnvelope(record);
    else if (!Number.isNaN(prefix.stamp)) this.fromYearlessStamp(prefix.stamp);
    else if (this.clock.kind === 'none') this.stamp += MS_PER_LINE;

    return {
      clock: this.clock,
      stamp: this.stamp,
      order: this.clocks.nextOrder(),
      source: this.source,
      line,
      text: prefix.start === 0 ? text : text.slice(prefix.start),
      origin: record.origin,
      message: prefix.end === 0 ? text : text.slice(prefix.end),
      rank: prefix.rank,
      prefix: prefix.kind,
    };
  }

  private fromOwnStamp(record: Wrapped, { kind, stamp }: Prefix): void {
    const { clocks } = this;
    const isRouter = kind === 'router';
    this.stamp = stamp;
    this.clock = isRouter ? clocks.router : clocks.local;
    if (Number.isNaN(record.stamp)) return;

    const outer = this.envelopeStamp(record);
    const difference =
      record.basis === 'uptime' ? NaN : outer === stamp ? 0 : zoneDifference(outer - stamp, ENVELOPE_DELAY);
    if (!Number.isNaN(difference)) {
      if (isRouter) this.routerOffset = difference;
      else this.serverOffset = difference;
      if (isRouter !== (record.basis === 'utc')) clocks.observedOffset = isRouter ? difference : 0 - difference;
    }
    const offset = isRouter ? this.routerOffset : this.serverOffset;
    if (!Number.isNaN(offset)) {
      this.stamp += offset;
      this.clock = record.basis === 'utc' ? clocks.utc : clocks.local;
    }
    this.skew = Number.isNaN(difference) ? this.stamp - outer : 0;
  }

  private fromEnvelope(record: Wrapped): void {
    const outer = this.envelopeStamp(record);
    if (this.skew !== 0) this.stamp = outer + this.skew;
    else if (record.basis !== 'uptime') {
      this.stamp = outer;
      this.clock = record.basis === 'utc' ? this.clocks.utc : this.clocks.local;
    } else if (this.clock.kind === 'none') {
      // Uptime says how far apart its own lines are, and nothing about the lines around them.
      this.stamp += Math.min(Math.max(outer - this.lastUptime, 0) || MS_PER_LINE, DAY);
      this.lastUptime = outer;
    }
  }

  /** Native libraries may stamp in another zone, so their time counts only when it follows on from ours. */
  private fromYearlessStamp(stamp: number): void {
    if (this.clock.kind === 'none') {
      this.clock = this.clocks.local;
      this.stamp = stamp;
      return;
    }
    const step = this.dated(stamp) - this.stamp;
    if (step > 0 && step < 3_000_000) this.stamp += step;
  }

  private envelopeStamp({ stamp, basis }: Wrapped): number {
    return basis === 'yearless' && this.clock.kind !== 'none' ? this.dated(stamp) : stamp;
  }

  private dated(stamp: number): number {
    const day = Math.floor(stamp / DAY);
    const dated = hasYear(this.stamp);
    if (day !== this.yearShift.day || dated !== this.yearShift.dated) {
      this.yearShift = { day, dated, shift: inNearestYear(stamp, this.stamp) - stamp };
    }
    return stamp + this.yearShift.shift;
  }
}
