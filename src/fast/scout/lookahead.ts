import { BLOCK_BYTES, NEWLINE } from '../../sources/lines.js';
import type { Offer, Scout, ScoutedLines } from './scout.js';

/** Handing over fewer bytes than this costs more than it saves. */
const SMALLEST_OFFER = 2048;

/** Cuts chunks into blocks of lines, and holds them back for long enough that a scout can get to them first. */
export class Lookahead {
  private readonly waiting: (Offer | Buffer)[] = [];
  private insideLine = false;

  constructor(
    private readonly scout: Scout,
    private readonly read: (block: Buffer, lines: ScoutedLines | null) => void,
  ) {}

  /** What is held back is a copy, so the chunk is free once this returns. */
  write(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0;) {
      const end = this.insideLine ? rest.indexOf(NEWLINE) : rest.lastIndexOf(NEWLINE, BLOCK_BYTES - 1);
      const block = end < 0 ? rest : rest.subarray(0, end + 1);
      const offer = this.insideLine || end < SMALLEST_OFFER ? null : this.scout.offer(block);
      if (offer || this.waiting.length > 0) this.waiting.push(offer ?? Buffer.from(block));
      else this.read(block, null);
      this.release(this.scout.lead - 1);
      this.insideLine = end < 0;
      rest = rest.subarray(block.length);
    }
  }

  end(): void {
    this.release(0);
  }

  /** A block that is not on offer waits only for those before it. */
  private release(keep: number): void {
    const { waiting } = this;
    for (let first; (first = waiting[0]); waiting.shift()) {
      if (Buffer.isBuffer(first)) this.read(first, null);
      else if (waiting.length > keep) this.read(first.block, first.report());
      else return;
    }
  }
}
