import { LIMITS } from '../../model/limits.js';
import { JournalFields } from './journal-fields.js';
import type { Assembler, EnvelopeContext, LogRecord } from '../record/record.js';

const FIELD = /^([A-Z_][A-Z0-9_]{0,63})(=|$)/;
const ENTRY_START = /^__(?:CURSOR|REALTIME_TIMESTAMP)=/;
const MAX_FIELDS = 1024;

/**
 * `journalctl -o export`: `KEY=value` lines, then a blank one. A value with control characters is written as `KEY`,
 * eight bytes of length and the raw data. The length does not survive decoding, but it always ends in NULs.
 */
export class JournalExport implements Assembler {
  readonly name = 'journal-export';
  private readonly journal: JournalFields;
  private fields: Map<string, string> | null = null;
  private messageLine = 0;
  private raw: { key: string; started: boolean } | null = null;

  constructor(context: EnvelopeContext) {
    this.journal = new JournalFields(context);
  }

  get busy(): boolean {
    return this.fields !== null;
  }

  take({ text, line }: LogRecord): boolean {
    if (text.charCodeAt(0) === 95 && ENTRY_START.test(text)) {
      if (this.fields?.has('__REALTIME_TIMESTAMP')) this.flush();
      this.fields ??= new Map();
    }
    const { fields, raw } = this;
    if (!fields) return false;

    const [, key, equals] = FIELD.exec(text) ?? [];
    if (raw && !raw.started) {
      const lengthEnd = text.lastIndexOf('\0', 7);
      raw.started = lengthEnd >= 0;
      this.store(fields, raw.key, text.slice(lengthEnd + 1), line);
    } else if (key) {
      this.raw = equals ? null : { key, started: false };
      this.store(fields, key, text.slice(key.length + 1), line);
    } else if (raw) {
      const value = fields.get(raw.key) ?? '';
      if (value.length < LIMITS.lineBytes) fields.set(raw.key, `${value}\n${text}`);
    } else {
      this.flush();
      return text === '';
    }
    return true;
  }

  flush(): void {
    if (this.fields?.has('MESSAGE')) this.journal.emit(Object.fromEntries(this.fields), this.messageLine);
    this.fields = this.raw = null;
  }

  private store(fields: Map<string, string>, key: string, value: string, line: number): void {
    if (fields.size < MAX_FIELDS) fields.set(key, value);
    if (key === 'MESSAGE') this.messageLine = line;
  }
}
