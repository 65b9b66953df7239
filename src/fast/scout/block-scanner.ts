import { forEachRun } from '../../sources/lines.js';
import type { Event } from '../../model/event.js';
import { beforePrompt } from '../../privacy/callers-text.js';
import { mayShowKeys } from '../../privacy/known-keys.js';
import { CommonLines, OWN_WORDS } from '../lines/common-lines.js';
import { HeadFinder } from '../lines/head-finder.js';
import type { HeadShape } from '../lines/head-shape.js';
import { TapeWriter } from './tape.js';

/** What a plain line may not have, in bytes read as Latin-1. */
const NOT_PLAIN = /[\0\r\x1b\x80-\xff]/;

/** The scout's work: the part of the fast paths that needs nothing but a line's own bytes. */
export class BlockScanner {
  private readonly heads = new HeadFinder('even');
  private readonly common = new CommonLines();

  scan(block: Buffer, tape: Float64Array): void {
    const writer = new TapeWriter(tape);
    forEachRun(block, (run, plain) => this.scanRun(run, plain, run.byteOffset - block.byteOffset, writer));
    writer.close();
  }

  private scanRun(run: Buffer, allPlain: boolean, offset: number, writer: TapeWriter): void {
    const text = run.toString('latin1');
    const bytes = new DataView(run.buffer, run.byteOffset, run.length);
    for (let at = 0, end; (end = text.indexOf('\n', at)) >= 0 && !writer.full; at = end + 1) {
      const line = text.slice(at, end);
      const plain = allPlain || !NOT_PLAIN.test(line);
      const head = plain ? this.heads.find(line, bytes, at) : null;
      writer.add(offset + end, plain, head, head && this.eventOf(line.slice(head.shape.messageAt), head.shape));
    }
  }

  private eventOf(message: string, { prefix, onlyIfRoutine }: HeadShape): Event | null {
    const routine = this.common.readRoutine(prefix, message);
    if (routine || onlyIfRoutine || prefix === 'router') return routine;
    // A failed transfer has a fast path of its own, which the reader takes when there is no event.
    if (message.includes(' failed for request')) return null;
    return beforePrompt(message) === message && !mayShowKeys(message) ? OWN_WORDS : null;
  }
}
