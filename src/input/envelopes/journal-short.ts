import type { Origin } from '../../model/entry.js';
import {
  ISO_STAMP,
  monthIndex,
  NO_STAMP,
  stampOfValue,
  wallTime,
  yearless,
  zoned,
  type Stamp,
} from '../../time/stamps.js';
import { namedOrigin, TextCache, type Envelope, type LogRecord, type Unwrapped } from '../record/record.js';

const TIME = String.raw`(\d\d:\d\d:\d\d(?:\.\d{1,9})?)`;
const WORD = String.raw`[^\s\d[({"'#>|-][^\s\d]{1,5}`;

interface StampForm {
  pattern: RegExp;
  read: (parts: string[]) => Stamp;
  /** No other program begins a line like this, so the writer need not have a pid. */
  unmistakable?: boolean;
}

/** short and short-precise; short-iso; short-full and with-unit; short-monotonic and short-delta; short-unix. */
const STAMP_FORMS: readonly StampForm[] = [
  {
    pattern: new RegExp(String.raw`^(${WORD}| ?\d\d?\u6708) {1,2}(\d\d?) ${TIME} `),
    read: ([month = '', day, time = '']) => yearless(monthIndex(month.trim()), Number(day), time),
    unmistakable: true,
  },
  { pattern: new RegExp(`^${ISO_STAMP} `), read: ([date = '', time = '', zone]) => zoned(wallTime(date, time), zone) },
  {
    pattern: new RegExp(String.raw`^\S{1,5} (\d{4}-\d\d-\d\d) ${TIME} ([A-Z]{1,5}|[+-]\d{2,4}) `),
    read: ([date = '', time = '', zone]) => zoned(wallTime(date, time), zone),
    unmistakable: true,
  },
  {
    pattern: /^\[ {0,8}(\d{1,10}\.\d{6})(?: [ <][ \d.*>]{1,20})?\] /,
    read: ([seconds]) => ({ stamp: Math.floor(Number(seconds) * 1000), basis: 'uptime' }),
  },
  { pattern: /^(\d{10}\.\d{6}) /, read: ([seconds]) => stampOfValue(seconds) },
];

const WRITER = /^(?:([\w.-]{1,255}) )?([^\s[\]]{1,255})(?:\[(\d{1,10})\])?$/;

/** journalctl's one-line forms, and syslog's: a stamp, then `host ident[pid]: `. */
export class JournalShort implements Envelope {
  readonly name = 'journal';
  readonly firstCharacter = /[^{(>]/;
  private readonly origins = new TextCache<Origin>();
  private stampText = '';
  private stamp = NO_STAMP;
  private unmistakable = false;
  private previous: { origin: Origin | null; line: number; indent: number } = { origin: null, line: -1, indent: 0 };

  unwrap(record: LogRecord): Unwrapped {
    const { text } = record;
    if (text.charCodeAt(0) === 32 && this.continues(record)) return 'peeled';
    // Most lines share their stamp with the one before.
    if ((this.stampText === '' || text.slice(0, this.stampText.length) !== this.stampText) && !this.readStamp(text))
      return 'no';

    let end = text.indexOf(': ', this.stampText.length);
    if (end < 0 && text.endsWith(':')) end = text.length - 1;
    if (end < 0) return 'no';
    const writer = text.slice(this.stampText.length, end);
    const origin = this.origins.get(writer) ?? this.readWriter(writer);
    if (!origin) return 'no';

    this.previous.origin = origin;
    this.previous.indent = end + 2;
    this.fill(record, origin);
    return 'peeled';
  }

  private fill(record: LogRecord, origin: Origin): void {
    this.previous.line = record.line;
    record.text = record.text.slice(this.previous.indent);
    record.origin = origin;
    record.stamp = this.stamp.stamp;
    record.basis = this.stamp.basis;
  }

  /** Later lines of one message are indented to where the first line's text began. */
  private continues(record: LogRecord): boolean {
    const { origin, line, indent } = this.previous;
    if (!origin || record.line !== line + 1 || record.text.slice(0, indent).trim() !== '') return false;
    record.continued = true;
    this.fill(record, origin);
    return true;
  }

  private readStamp(text: string): boolean {
    for (const { pattern, read, unmistakable = false } of STAMP_FORMS) {
      const match = pattern.exec(text);
      if (!match) continue;
      this.stampText = match[0];
      this.stamp = read(match.slice(1));
      this.unmistakable = unmistakable;
      return true;
    }
    return false;
  }

  private readWriter(writer: string): Origin | null {
    const [, host = '', ident, pid] = WRITER.exec(writer) ?? [];
    if (!ident || !(pid || ident === 'kernel' || this.unmistakable)) return null;
    return this.origins.set(writer, namedOrigin(host, ident === 'init.scope' ? 'systemd' : ident, Number(pid ?? 0)));
  }
}
