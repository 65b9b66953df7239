import { LIMITS } from '../model/limits.js';

const GRAM = 4;
const STRIDE = 2;
const SHORTEST_PHRASE = GRAM + STRIDE - 1;
const TABLE_BITS = 15;

// Reading a substring's characters one by one is several times slower than copying it here and reading bytes.
const bytes = Buffer.alloc(LIMITS.matchChars);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function gramAt(at: number): number {
  return Math.imul(view.getInt32(at, true), 0x9e3779b1) >>> (32 - TABLE_BITS);
}

/**
 * Finds which of many literal phrases occur in a line, in one pass whose cost does not grow with their number.
 * Every phrase is filed under its first two four-character pieces, so the pass can step two characters at a time.
 */
export class PhraseIndex<Value> {
  private readonly slots = new Uint16Array(1 << TABLE_BITS);
  private readonly lists: { phrase: string; offset: number; value: Value }[][] = [[]];

  add(phrase: string, value: Value): void {
    if (phrase.length < SHORTEST_PHRASE) throw new Error(`The phrase "${phrase}" is too short to index.`);
    bytes.write(phrase, 'latin1');
    for (let offset = 0; offset < STRIDE; offset++) {
      const gram = gramAt(offset);
      this.slots[gram] ||= this.lists.push([]) - 1;
      this.lists[this.slots[gram]]?.push({ phrase, offset, value });
    }
  }

  /** The values of the phrases that begin within `limit` characters, in the order they occur; null for none. */
  find(text: string, limit: number): Value[] | null {
    const { slots } = this;
    let found: Value[] | null = null;
    const last = bytes.write(text, 0, limit, 'latin1') - GRAM;
    for (let at = 0; at <= last; at += STRIDE) {
      const slot = slots[gramAt(at)];
      if (!slot) continue;
      for (const { phrase, offset, value } of this.lists[slot] ?? []) {
        if (at >= offset && text.startsWith(phrase, at - offset) && !found?.includes(value)) (found ??= []).push(value);
      }
    }
    return found;
  }
}
