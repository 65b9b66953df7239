import { TemporaryFile } from './temporary-file.js';

/** A list of plain data that can be read many times. All but its last block is in a temporary file. */
export class Spool<Item> {
  length = 0;
  /** As JSON, which also frees the chunks of the log that an item's strings were cut from. NaN comes back as null. */
  private pending: string[] = [];
  private pendingChars = 0;
  private readonly file = new TemporaryFile();

  /** Spools that are many, or read side by side, need smaller blocks. */
  constructor(private readonly blockChars = 2 ** 20) {}

  push(item: Item): void {
    const json = JSON.stringify(item);
    this.length++;
    this.pending.push(json);
    this.pendingChars += json.length;
    if (this.pendingChars >= this.blockChars) this.endBlock();
  }

  /** Returns the number of the block that the next item begins. */
  endBlock(): number {
    this.file.append(Buffer.from(`[${this.pending.join()}]`));
    this.pending = [];
    this.pendingChars = 0;
    return this.file.blocks;
  }

  *blocks(from = 0, to = this.file.blocks + 1): Generator<Item[]> {
    for (let index = from; index < to; index++) yield this.block(index);
  }

  *blocksInReverse(): Generator<Item[]> {
    for (let index = this.file.blocks; index >= 0; index--) yield this.block(index).reverse();
  }

  *[Symbol.iterator](): Generator<Item> {
    for (const block of this.blocks()) yield* block;
  }

  close(): void {
    this.file.close();
  }

  private block(index: number): Item[] {
    const json = index < this.file.blocks ? this.file.read(index).toString() : `[${this.pending.join()}]`;
    return JSON.parse(json) as Item[];
  }
}
