import type { Origin } from '../model/entry.js';
import { TextCache, type LogRecord } from './record/record.js';
import { Spool } from '../sources/spool.js';

/** A message that never ends is cut here, so that it cannot fill the memory. */
const MESSAGE_CHARS = 8 * 2 ** 20;
const RECORD_OVERHEAD = 100;

/** Plays a newest-first log back oldest first. */
export class Reverser {
  /** Each item is one message, whose own lines are already in order. */
  private readonly messages = new Spool<LogRecord[]>();
  private message: LogRecord[] = [];
  private messageChars = 0;
  private readonly origins = new TextCache<Origin>();

  add(record: LogRecord): void {
    if (!record.continued || this.messageChars >= MESSAGE_CHARS) this.endMessage();
    this.message.push(record);
    this.messageChars += record.text.length + RECORD_OVERHEAD;
  }

  /** Yields a block at a time, so that the caller can pause in between. */
  *blocks(): Generator<LogRecord[]> {
    try {
      this.endMessage();
      for (const block of this.messages.blocksInReverse()) yield this.restored(block.flat());
    } finally {
      this.messages.close();
    }
  }

  private endMessage(): void {
    this.messages.push(this.message);
    this.message = [];
    this.messageChars = 0;
  }

  /** JSON has no NaN and copies origins, but a traceback is held together by its origin being one object. */
  private restored(records: LogRecord[]): LogRecord[] {
    for (const record of records) {
      const key = `${record.origin.pid} ${record.origin.key}`;
      record.origin = this.origins.get(key) ?? this.origins.set(key, record.origin);
      record.stamp ??= NaN;
    }
    return records;
  }
}
