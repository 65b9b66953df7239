const WORD = 8;

/** Fixed pieces of ASCII text at fixed offsets, compared eight bytes at a time. Read as doubles, they are never NaN. */
export class BytePattern {
  private readonly wordOffsets: number[] = [];
  private readonly words: number[] = [];
  private readonly byteOffsets: number[] = [];
  private readonly bytes: number[] = [];

  /** Each range is `[from, to)` in the text. Later ones are compared first. */
  constructor(text: string, ranges: readonly (readonly [number, number])[] = [[0, text.length]]) {
    const encoded = Buffer.from(text);
    for (const [from, to] of ranges) {
      const short = to - from < WORD;
      for (let at = from; at < to; at += short ? 1 : WORD) {
        // The last word overlaps the one before it.
        const offset = short ? at : Math.min(at, to - WORD);
        (short ? this.byteOffsets : this.wordOffsets).unshift(offset);
        if (short) this.bytes.unshift(encoded.readUint8(offset));
        else this.words.unshift(encoded.readDoubleLE(offset));
      }
    }
  }

  /** The view must reach as far as the pattern does. */
  matches(view: DataView, at: number): boolean {
    const { wordOffsets, words, byteOffsets, bytes } = this;
    for (let index = 0; index < bytes.length; index++) {
      if (view.getUint8(at + (byteOffsets[index] as number)) !== bytes[index]) return false;
    }
    for (let index = 0; index < words.length; index++) {
      if (view.getFloat64(at + (wordOffsets[index] as number), true) !== words[index]) return false;
    }
    return true;
  }
}
