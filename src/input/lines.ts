import { isAscii } from 'node:buffer';
import split2 from 'split2';
import { LIMITS } from '../model/limits.js';

const NEWLINE = 10;
/** Small enough for the decoded text to stay in V8's young generation, and well below the longest line. */
const SLICE_BYTES = 64 * 1024;

/** Bytes in, numbered lines out, synchronously. A line beyond the limit is cut before it is ever held whole. */
export class LineSplitter {
  count = 0;
  truncated = 0;
  private partialBytes = 0;
  private plainSlice = true;
  /** Whether the part of the line that came in earlier slices was plain. */
  private plainStart = true;
  private readonly stream: ReturnType<typeof split2>;

  /** `plain` is true when the line is known to be ASCII without escape codes, carriage returns or NULs. */
  constructor(onLine: (text: string, line: number, plain: boolean) => void) {
    // Consuming in the mapper and returning nothing skips the stream's per-line queueing.
    this.stream = split2('\n', (text: string) => {
      const plain = this.plainSlice && this.plainStart;
      this.plainStart = true;
      onLine(text, ++this.count, plain);
    });
    // Whatever the consumer throws is rethrown from `errored`.
    this.stream.on('error', () => {});
  }

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) this.writeSlice(chunk.subarray(at, at + SLICE_BYTES));
  }

  end(): void {
    if (this.partialBytes > 0) this.write(Buffer.of(NEWLINE));
  }

  private writeSlice(slice: Buffer): void {
    this.plainStart &&= this.plainSlice;
    this.plainSlice = isAscii(slice) && !slice.includes(0x1b) && !slice.includes(0x0d) && !slice.includes(0);
    const firstBreak = slice.indexOf(NEWLINE);
    const continuing = firstBreak < 0 ? slice.length : firstBreak;
    const room = LIMITS.lineBytes - this.partialBytes;
    if (continuing <= room) this.stream.write(slice);
    else {
      if (room >= 0) {
        this.truncated++;
        this.stream.write(slice.subarray(0, room));
      }
      if (firstBreak >= 0) this.stream.write(slice.subarray(firstBreak));
    }
    this.partialBytes =
      firstBreak < 0 ? this.partialBytes + slice.length : slice.length - slice.lastIndexOf(NEWLINE) - 1;
    if (this.stream.errored) throw this.stream.errored;
  }
}
