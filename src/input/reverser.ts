import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { LogRecord } from './record.js';

const BLOCK_CHARS = 1024 * 1024;
const RECORD_OVERHEAD = 100;

/** Plays a newest-first log back oldest first. All but one block waits in a temporary file. */
export class Reverser {
  /** Each inner array is one message, whose own lines are already in order. */
  private block: LogRecord[][] = [];
  private blockChars = 0;
  private readonly spooledSizes: number[] = [];
  private file: number | null = null;

  add(record: LogRecord): void {
    const message = record.continued && this.blockChars < 8 * BLOCK_CHARS ? this.block.at(-1) : undefined;
    if (message) message.push(record);
    else {
      if (this.blockChars >= BLOCK_CHARS) this.spool();
      this.block.push([record]);
    }
    this.blockChars += record.text.length + RECORD_OVERHEAD;
  }

  /** Yields a block at a time, so that the caller can pause in between. */
  *blocks(): Generator<LogRecord[]> {
    try {
      yield this.block.reverse().flat();
      let position = this.spooledSizes.reduce((sum, size) => sum + size, 0);
      for (const size of this.spooledSizes.reverse()) {
        const buffer = Buffer.alloc(size);
        readSync(this.file ?? -1, buffer, 0, size, (position -= size));
        yield (deserialize(buffer) as LogRecord[][]).reverse().flat();
      }
    } finally {
      if (this.file !== null) closeSync(this.file);
    }
  }

  private spool(): void {
    if (this.file === null) {
      // Removed at once and used through its descriptor: the log's secrets are never left on disk.
      const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-'));
      this.file = openSync(path.join(folder, 'spool'), 'w+', 0o600);
      rmSync(folder, { recursive: true, force: true });
    }
    const data = serialize(this.block);
    for (let written = 0; written < data.length;) written += writeSync(this.file, data, written);
    this.spooledSizes.push(data.length);
    this.block = [];
    this.blockChars = 0;
  }
}
