import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describeError, UsageError } from '../util/errors.js';

/** Removed at once and used through its descriptor, so that a log's secrets are never left on disk. */
export function openNameless(): number {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-'));
  try {
    return openSync(path.join(folder, 'spool'), 'w+', 0o600);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Blocks of bytes kept on disk, to be read back in any order. The file is made when the first block comes. */
export class TemporaryFile {
  private readonly ends: number[] = [];
  private descriptor: number | null = null;

  get blocks(): number {
    return this.ends.length;
  }

  append(block: Buffer): void {
    try {
      writeFileSync((this.descriptor ??= openNameless()), block);
    } catch (error) {
      throw new UsageError(`Cannot write a temporary file in ${tmpdir()} (TMPDIR moves it): ${describeError(error)}`);
    }
    this.ends.push((this.ends.at(-1) ?? 0) + block.length);
  }

  read(index: number): Buffer {
    const start = this.ends[index - 1] ?? 0;
    const block = Buffer.allocUnsafe((this.ends[index] ?? start) - start);
    readSync(this.descriptor ?? -1, block, 0, block.length, start);
    return block;
  }

  close(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }
}
