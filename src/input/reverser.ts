import type { Origin } from '../model/entry.js';
import { TextCache, type LogRecord } from './envelopes/record.js';
import { TemporaryFile } from './sources/temporary-file.js';

const BLOCK_CHARS = 1024 * 1024;
const RECORD_OVERHEAD = 100;

/** Plays a newest-first log back oldest first. All but one block waits in a temporary file. */
export class Reverser {
  /** Each inner array is one message, whose own lines are already in order. */
  private block: LogRecord[][] = [];
  private blockChars = 0;
  private readonly file = new TemporaryFile();
  private readonly origins = new TextCache<Origin>();

  add(record: LogRecord): void {
    const message = record.continued && this.blockChars < 8 * BLOCK_CHARS ? this.block.at(-1) : undefined;
    if (message) message.push(record);
    else {
      if (this.blockChars >= BLOCK_CHARS) {
        this.file.append(Buffer.from(JSON.stringify(this.block)));
        this.block = [];
        this.blockChars = 0;
      }
      this.block.push([record]);
    }
    this.blockChars += record.text.length + RECORD_OVERHEAD;
  }

  /** Yields a block at a time, so that the caller can pause in between. */
  *blocks(): Generator<LogRecord[]> {
    try {
      yield this.restored(this.block);
      for (let index = this.file.blocks - 1; index >= 0; index--) {
        yield this.restored(JSON.parse(this.file.read(index).toString()) as LogRecord[][]);
      }
    } finally {
      this.file.close();
    }
  }

  /** JSON has no NaN and copies origins, but a traceback is held together by its origin being one object. */
  private restored(block: LogRecord[][]): LogRecord[] {
    const records = block.reverse().flat();
    for (const record of records) {
      const key = `${record.origin.pid} ${record.origin.key}`;
      record.origin = this.origins.get(key) ?? this.origins.set(key, record.origin);
      record.stamp ??= NaN;
    }
    return records;
  }
}
