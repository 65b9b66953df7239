import { TemporaryFile } from '../../input/sources/temporary-file.js';

const BLOCK_ITEMS = 2000;

/** A list of plain data that can be gone through many times, with all but its last block in a temporary file. */
export class Spool<Item> {
  length = 0;
  /** As JSON, which also frees the chunks of the log that an item's strings were cut from. */
  private readonly block: string[] = [];
  private readonly file = new TemporaryFile();

  push(item: Item): void {
    this.length++;
    if (this.block.push(JSON.stringify(item)) >= BLOCK_ITEMS)
      this.file.append(Buffer.from(`[${this.block.splice(0).join()}]`));
  }

  *[Symbol.iterator](): Generator<Item> {
    for (let index = 0; index < this.file.blocks; index++)
      yield* JSON.parse(this.file.read(index).toString()) as Item[];
    for (const json of this.block) yield JSON.parse(json) as Item;
  }

  close(): void {
    this.file.close();
  }
}
