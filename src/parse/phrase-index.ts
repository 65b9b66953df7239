import { LIMITS } from '../model/limits.js';

const GRAM = 4;
const STRIDE = 2;
const SHORTEST_PHRASE = GRAM + STRIDE - 1;
const TABLE_BITS = 15;

// Reading a substring's characters one by one is several times slower than copying it here and reading bytes.
const bytes = Buffer.alloc(LIMITS.matchChars);
const pairs = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);

/** A hash of the four characters from the start of this pair. */
function gramAt(pair: number): number {
  return Math.imul((pairs[pair] as number) | ((pairs[pair + 1] as number) << 16), 0x9e3779b1) >>> (32 - TABLE_BITS);
}

/** The parser and then the rules ask about the same line, so one pass serves every index. */
const inAnyIndex = new Uint8Array(1 << TABLE_BITS);
const scan = { text: '', length: 0, count: 0, pairs: new Uint16Array(pairs.length) };

function scanFor(text: string): void {
  if (text === scan.text) return;
  const length = bytes.write(text, 'latin1');
  let count = 0;
  // Counting without a branch: whether a piece is filed cannot be predicted.
  const { pairs: hits } = scan;
  for (let pair = 0; 2 * pair + GRAM <= length; pair++) {
    hits[count] = pair;
    count += inAnyIndex[gramAt(pair)] as number;
  }
  scan.text = text;
  scan.length = length;
  scan.count = count;
}

interface Filed<Value> {
  phrase: string;
  /** How far into the phrase the piece that it is filed under begins. */
  offset: number;
  lastByte: number;
  value: Value;
}

/**
 * Finds which of many literal phrases occur in a line, in one pass whose cost does not grow with their number.
 * Every phrase is filed under two overlapping four-character pieces, so the pass can step two characters at a time.
 */
export class PhraseIndex<Value> {
  private readonly byGram = new Map<number, Filed<Value>[]>();

  add(phrase: string, value: Value): void {
    if (phrase.length < SHORTEST_PHRASE) throw new Error(`The phrase "${phrase}" is too short to index.`);
    scanFor('');
    for (let offset = 0; offset < STRIDE; offset++) {
      for (let at = 0; at < GRAM; at++) bytes[at] = phrase.charCodeAt(offset + at);
      const gram = gramAt(0);
      inAnyIndex[gram] = 1;
      if (!this.byGram.has(gram)) this.byGram.set(gram, []);
      this.byGram.get(gram)?.push({ phrase, offset, lastByte: phrase.charCodeAt(phrase.length - 1) & 255, value });
    }
  }

  /** The values of the phrases that begin within `limit` characters, in the order they occur; null for none. */
  find(text: string, limit: number): Value[] | null {
    scanFor(text);
    let found: Value[] | null = null;
    for (let hit = 0; hit < scan.count; hit++) {
      const pair = scan.pairs[hit] as number;
      const candidates = 2 * pair < limit ? this.byGram.get(gramAt(pair)) : undefined;
      if (!candidates) continue;
      for (const { phrase, offset, lastByte, value } of candidates) {
        const start = 2 * pair - offset;
        const end = start + phrase.length;
        if (start < 0 || end > scan.length || bytes[end - 1] !== lastByte) continue;
        if (text.startsWith(phrase, start) && !found?.includes(value)) (found ??= []).push(value);
      }
    }
    return found;
  }
}
