import { isAscii } from 'node:buffer';
import split2 from 'split2';
import { LIMITS } from '../model/limits.js';

export const NEWLINE = 10;
/** Small enough for the decoded text to stay in V8's young generation, and well below the longest line. */
export const BLOCK_BYTES = 64 * 1024;

/** Shorter runs would slow a log that is full of colour codes. */
const SHORTEST_RUN = 8 * 1024;

function isPlain(bytes: Buffer): boolean {
  return isAscii(bytes) && !bytes.includes(0x1b) && !bytes.includes(0x0d) && !bytes.includes(0);
}

/** Halves whole lines until each run is plain or short, so that one odd character does not slow a whole block. */
export function forEachRun(lines: Buffer, visit: (run: Buffer, plain: boolean) => void): void {
  const plain = isPlain(lines);
  const middle = plain || lines.length <= SHORTEST_RUN ? 0 : lines.lastIndexOf(NEWLINE, lines.length >> 1) + 1;
  if (middle === 0) return visit(lines, plain);
  forEachRun(lines.subarray(0, middle), visit);
  forEachRun(lines.subarray(middle), visit);
}

/** Bytes in, numbered lines out, synchronously. A line beyond the limit is cut before it is ever held whole. */
export class LineSplitter {
  truncated = 0;
  private partialBytes = 0;
  private plainBytes: DataView | null = null;
  private offset = 0;
  private readonly stream: ReturnType<typeof split2>;

  /** For a line of ASCII without escape codes, carriage returns or NULs, `bytes` may hold it too, from `at`. */
  constructor(
    onLine: (text: string, line: number, bytes: DataView | null, at: number) => void,
    public count = 0,
  ) {
    // Consuming in the mapper and returning nothing skips the stream's per-line queueing.
    this.stream = split2('\n', (text: string) => {
      const at = this.offset;
      this.offset += text.length + 1;
      onLine(text, ++this.count, this.plainBytes, at);
    });
    // Whatever the consumer throws is rethrown from `errored`.
    this.stream.on('error', () => {});
  }

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      const slice = chunk.subarray(at, at + BLOCK_BYTES);
      // Whole lines go in apart from partial ones, which saves split2 from joining, and so copying, all the text.
      const end = this.partialBytes > 0 ? slice.indexOf(NEWLINE) : slice.lastIndexOf(NEWLINE);
      if (end < 0 || this.partialBytes > 0) this.addToPartialLine(end < 0 ? slice : slice.subarray(0, end));
      if (end >= 0 && this.partialBytes > 0) this.endLines(slice.subarray(end, end + 1), false);
      else if (end >= 0) forEachRun(slice.subarray(0, end + 1), (run, plain) => this.endLines(run, plain));
      at += end < 0 ? slice.length : end + 1;
    }
  }

  end(): void {
    if (this.partialBytes > 0) this.write(Buffer.of(NEWLINE));
  }

  private addToPartialLine(piece: Buffer): void {
    const room = LIMITS.lineBytes - this.partialBytes;
    if (room >= 0 && piece.length > room) this.truncated++;
    if (room > 0) this.stream.write(piece.subarray(0, room));
    this.partialBytes += piece.length;
  }

  private endLines(bytes: Buffer, plain: boolean): void {
    this.plainBytes = plain ? new DataView(bytes.buffer, bytes.byteOffset, bytes.length) : null;
    this.partialBytes = this.offset = 0;
    this.stream.write(bytes);
    this.plainBytes = null;
    if (this.stream.errored) throw this.stream.errored;
  }
}

/** For lines that begin with a number of their own and a tab. */
export function numberedLines(onLine: (text: string, line: number) => void): (text: string) => void {
  return (text) => onLine(text.slice(text.indexOf('\t') + 1), parseInt(text));
}
