import type { Batch } from '../../model/event.js';
import { fieldFor, parseBatch } from '../../parse/batch.js';
import { beforePrompt } from '../../privacy/safe-text.js';
import { batchFrom, NUMBER_ORDER, NUMBERS_PER_BATCH, type BatchKind } from './batch-numbers.js';
import { BytePattern } from './byte-pattern.js';

const VALUE = String.raw`\d{1,10}(?:\.\d{1,5})?%?|True|False`;
/** Only a line this regular gets a layout. Any other takes the plain parser every time. */
const REGULAR = new RegExp(
  String.raw`^(?:Prefill|Decode) batch(?: \[\d{1,15}\])?[.,] (?:[#\w][\w ()/-]{0,60}: (?:${VALUE})(?:, | ?$)){1,40}$`,
);
const NUMBER = /(?<=: | \[)\d{1,15}(?:\.\d{1,5})?/g;
const KEY = /(?<=[.,] )([^:,]{1,61}): /g;
const MAX_LAYOUTS = 32;
const LONGEST_LINE = 1000;
/** With no more digits than this, dividing by a power of ten gives exactly what `Number` gives. */
const EXACT_DIGITS = 15;
const [DOT, ZERO] = [46, 48];

/** Slots for numbers that are read and dropped: the value of an unknown key, and the pass counter. */
const [UNUSED, WHOLE_NUMBER] = [NUMBERS_PER_BATCH, NUMBERS_PER_BATCH + 1];

// Reading a substring's characters one by one is several times slower than copying it here and reading bytes.
const bytes = Buffer.alloc(4 * LONGEST_LINE);
const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const values = new Float64Array(NUMBERS_PER_BATCH + 2);

/** Fixed text, and the slot of the number after it. The last piece has no number. */
interface Piece {
  text: BytePattern;
  length: number;
  slot: number;
}

interface BatchLayout {
  pieces: Piece[];
  kind: BatchKind;
}

/** Stores the number at a position and returns where it ends, or -1 when there is no plain number there. */
function readNumber(start: number, slot: number): number {
  let digits = 0;
  let scale = 0;
  let at = start;
  for (; ; at++) {
    const digit = (bytes[at] as number) - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (digit === DOT - ZERO && scale === 0 && at > start && slot !== WHOLE_NUMBER) scale = 1;
    else break;
  }
  if (at === start || at - start > EXACT_DIGITS || scale === 1) return -1;
  values[slot] = scale === 0 ? digits : digits / scale;
  return at;
}

function follows(pieces: readonly Piece[], length: number): boolean {
  for (let slot = 0; slot < UNUSED; slot++) values[slot] = NaN;
  let at = 0;
  for (const piece of pieces) {
    if (at < 0 || at + piece.length > length || !piece.text.matches(view, at)) return false;
    at += piece.length;
    if (piece.slot >= 0) at = readNumber(at, piece.slot);
  }
  return at === length;
}

/** A server prints the same text around the numbers on every line, so the first line shows how to read the rest. */
export class BatchLayouts {
  private readonly layouts: BatchLayout[] = [];

  read(message: string): Batch | null {
    if (message.length > LONGEST_LINE) return null;
    const length = bytes.write(message);
    bytes[length] = 0;
    const { layouts } = this;
    for (let index = 0; index < layouts.length; index++) {
      const layout = layouts[index] as BatchLayout;
      if (!follows(layout.pieces, length)) continue;
      // Those in use move up, past those of servers that have gone.
      if (index > 1) layouts.splice(index - 1, 2, layout, layouts[index - 1] as BatchLayout);
      return batchFrom(layout.kind, values, 0);
    }
    this.learn(message);
    return null;
  }

  private learn(message: string): void {
    if (this.layouts.length >= MAX_LAYOUTS || !REGULAR.test(message) || beforePrompt(message) !== message) return;
    const kind = parseBatch(message);
    if (!kind || kind === 'unparsed') return;
    const keys = [...message.matchAll(KEY)].map(([, key]) => key);
    if (new Set(keys).size < keys.length) return;

    const pieces = message.split(NUMBER).map((text, index, { length }) => {
      const field = fieldFor([...text.matchAll(KEY)].at(-1)?.[1] ?? '');
      const slot =
        index === length - 1 ? -1 : text.endsWith('[') ? WHOLE_NUMBER : field ? NUMBER_ORDER.indexOf(field) : UNUSED;
      return { text: new BytePattern(text), length: text.length, slot };
    });
    this.layouts.push({ pieces, kind });
  }
}
