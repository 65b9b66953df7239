import { LIMITS } from '../../model/limits.js';
import type { EnvelopeContext, LogRecord } from '../record/record.js';

const MAX_OPEN = 64;

/** Joins the pieces that a container runtime cuts a long line into. Other streams' lines may come between them. */
export class Pieces {
  private open: Map<string, LogRecord> | null = null;

  constructor(private readonly context: Pick<EnvelopeContext, 'emit'>) {}

  /** `more` says that the line goes on in the next record of this writer and stream. */
  add(record: LogRecord, stream: unknown, more: boolean): void {
    if (!more && !this.open?.size) return this.context.emit(record);
    const open = (this.open ??= new Map<string, LogRecord>());
    const key = `${typeof stream === 'string' ? stream : ''} ${record.origin.key}`;
    const whole = open.get(key) ?? record;
    if (whole !== record && whole.text.length < LIMITS.lineBytes) whole.text += record.text;
    open.delete(key);
    if (!more) return this.context.emit(whole);
    if (open.size >= MAX_OPEN) this.end();
    open.set(key, whole);
  }

  /** A log may end before a line does. */
  end(): void {
    const records = [...(this.open?.values() ?? [])];
    this.open?.clear();
    for (const record of records) this.context.emit(record);
  }
}
