const GRAM = 4;
const STRIDE = 2;
const SHORTEST_PHRASE = GRAM + STRIDE - 1;
const TABLE_SIZE = 1 << 14;

function gramAt(text: string, at: number): number {
  const packed =
    (text.charCodeAt(at) << 21) ^
    (text.charCodeAt(at + 1) << 14) ^
    (text.charCodeAt(at + 2) << 7) ^
    text.charCodeAt(at + 3);
  return Math.imul(packed, 0x9e3779b1) >>> 18;
}

/**
 * Finds which of many literal phrases occur in a line, in one pass whose cost does not grow with their number.
 * Every phrase is filed under its first two four-character pieces, so the pass can step two characters at a time.
 */
export class PhraseIndex<Value> {
  private readonly slots = new Uint16Array(TABLE_SIZE);
  private readonly lists: { phrase: string; offset: number; value: Value }[][] = [[]];

  add(phrase: string, value: Value): void {
    if (phrase.length < SHORTEST_PHRASE) throw new Error(`The phrase "${phrase}" is too short to index.`);
    for (let offset = 0; offset < STRIDE; offset++) {
      const gram = gramAt(phrase, offset);
      this.slots[gram] ||= this.lists.push([]) - 1;
      this.lists[this.slots[gram]]?.push({ phrase, offset, value });
    }
  }

  /** The values of the phrases that begin within `limit` characters, in the order they occur; null for none. */
  find(text: string, limit: number): Value[] | null {
    let found: Value[] | null = null;
    const last = Math.min(text.length, limit) - GRAM;
    for (let at = 0; at <= last; at += STRIDE) {
      const slot = this.slots[gramAt(text, at)];
      if (!slot) continue;
      for (const { phrase, offset, value } of this.lists[slot] ?? []) {
        if (at >= offset && text.startsWith(phrase, at - offset) && !found?.includes(value)) (found ??= []).push(value);
      }
    }
    return found;
  }
}
