// Masking looks for some sixty words in every line that is not routine. One pass over the bytes serves them all, and
// takes a quarter of the time of a pattern.

const LONGEST_LINE = 4096;
/** A word is filed under its last four characters, at five bits each. */
const ENDING = 2 ** 20 - 1;
/** A table of this size stays in the processor's cache. */
const TABLE_BITS = 14;

const bytes = Buffer.alloc(3 * LONGEST_LINE);
/** 1 to 26 for a letter of either case, and 0 for anything else. */
const LETTERS = Uint8Array.from({ length: 256 }, (_, byte) =>
  /[a-z]/i.test(String.fromCharCode(byte)) ? byte & 31 : 0,
);
const isEnding = new Uint8Array(2 ** TABLE_BITS);
const byEnding = new Map<number, { letters: number[]; list: number }[]>();
const NONE: never[] = [];
let lists = 0;
const last = { text: '', found: 0 };

const slotOf = (ending: number): number => Math.imul(ending, 0x9e3779b1) >>> (32 - TABLE_BITS);
const letterAt = (at: number): number => LETTERS[bytes[at] ?? 0] as number;

function listsIn(text: string): number {
  const length = bytes.write(text);
  let ending = 0;
  let found = 0;
  for (let at = 0; at < length; at++) {
    ending = ((ending << 5) | (LETTERS[bytes[at] as number] as number)) & ENDING;
    if (isEnding[slotOf(ending)] === 0) continue;
    for (const { letters, list } of byEnding.get(ending) ?? NONE) {
      let back = 4;
      while (back < letters.length && letters[back] === letterAt(at - back)) back++;
      if (back === letters.length) found |= list;
    }
  }
  return found;
}

/**
 * A test that is false only for a text with none of these words, each of four characters or more. Case does not count,
 * and any character that is no letter stands for all such, and for the start of the text.
 */
export function mayMention(words: readonly string[]): (text: string) => boolean {
  const list = 1 << lists++;
  for (const word of words) {
    const letters = [...Buffer.from(word)].map((byte) => LETTERS[byte] as number);
    const ending = letters.reduce((sum, letter) => ((sum << 5) | letter) & ENDING, 0);
    isEnding[slotOf(ending)] = 1;
    byEnding.set(ending, [...(byEnding.get(ending) ?? []), { letters: letters.reverse(), list }]);
  }
  last.text = '';
  return (text) => {
    if (text.length > LONGEST_LINE) return true;
    if (text !== last.text) last.found = listsIn((last.text = text));
    return (last.found & list) !== 0;
  };
}
