import { LIMITS } from '../../model/limits.js';
import { wallTime, zoned, type Stamp } from '../../time/stamps.js';
import { JournalFields } from './journal-fields.js';
import type { Assembler, EnvelopeContext, LogRecord } from '../record/record.js';

const WRAPPING = /^\S{1,5} (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d\.\d+) (\S+) \[s=/;
const FIELD = /^ {4}(MESSAGE|SYSLOG_IDENTIFIER|CONTAINER_NAME|CONTAINER_PARTIAL_MESSAGE|PRIORITY|_[A-Z_]{3,18})=/;
const MESSAGE_INDENT = ' '.repeat('    MESSAGE='.length);

/** `journalctl -o verbose`: a line with the time and cursor, then indented fields. */
export class JournalVerbose implements Assembler {
  readonly name = 'journal-verbose';
  private readonly journal: JournalFields;
  private entry: { time: Stamp; fields: Record<string, string>; line: number; inMessage: boolean } | null = null;

  constructor(context: EnvelopeContext) {
    this.journal = new JournalFields(context);
  }

  get busy(): boolean {
    return this.entry !== null;
  }

  take({ text, line }: LogRecord): boolean {
    const { entry } = this;
    if (entry && text.startsWith('    ')) {
      const { MESSAGE = '' } = entry.fields;
      if (entry.inMessage && text.startsWith(MESSAGE_INDENT)) {
        if (MESSAGE.length < LIMITS.lineBytes) entry.fields.MESSAGE += `\n${text.slice(MESSAGE_INDENT.length)}`;
        return true;
      }
      const [wrapping = '', key] = FIELD.exec(text) ?? [];
      if (key) entry.fields[key] = text.slice(wrapping.length);
      entry.inMessage = key === 'MESSAGE';
      if (entry.inMessage) entry.line = line;
      return true;
    }
    this.flush();
    if (text.charCodeAt(text.length - 1) !== 93) return false;
    const [, date, time, zone] = WRAPPING.exec(text) ?? [];
    if (!date || !time) return false;
    this.entry = { time: zoned(wallTime(date, time), zone), fields: {}, line, inMessage: false };
    return true;
  }

  flush(): void {
    if (!this.entry) return;
    const { fields, line, time } = this.entry;
    this.entry = null;
    this.journal.emit(fields, line, time);
  }
}
