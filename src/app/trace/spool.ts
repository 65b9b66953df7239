import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describeError, UsageError } from '../../model/errors.js';

const BLOCK_ITEMS = 2000;

/** A list of plain data that can be gone through many times, with all but its last block in a temporary file. */
export class Spool<Item> {
  length = 0;
  /** As JSON, which also frees the chunks of the log that an item's strings were cut from. */
  private readonly block: string[] = [];
  private readonly blockSizes: number[] = [];
  private file: number | null = null;

  push(item: Item): void {
    this.length++;
    if (this.block.push(JSON.stringify(item)) < BLOCK_ITEMS) return;
    const data = Buffer.from(`[${this.block.splice(0).join()}]`);
    try {
      writeFileSync((this.file ??= openNamelessFile()), data);
    } catch (error) {
      throw new UsageError(`Cannot write a temporary file in ${tmpdir()} (TMPDIR moves it): ${describeError(error)}`);
    }
    this.blockSizes.push(data.length);
  }

  *[Symbol.iterator](): Generator<Item> {
    let position = 0;
    for (const size of this.blockSizes) {
      const data = Buffer.allocUnsafe(size);
      position += readSync(this.file ?? -1, data, 0, size, position);
      yield* JSON.parse(data.toString()) as Item[];
    }
    for (const json of this.block) yield JSON.parse(json) as Item;
  }

  close(): void {
    if (this.file !== null) closeSync(this.file);
  }
}

/** Nothing is left behind, however the process ends. */
function openNamelessFile(): number {
  const folder = mkdtempSync(path.join(tmpdir(), 'sgltriage-'));
  try {
    return openSync(path.join(folder, 'requests'), 'w+', 0o600);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
