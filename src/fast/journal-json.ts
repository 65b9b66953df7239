import { JOURNAL_KEYS, type Fields } from '../input/envelopes/journal-fields.js';

const STRING = String.raw`"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[0-9a-f]{4})[^"\\\x00-\x1f]*)*"`;
const BYTE = String.raw`(?:0|[1-9]\d{0,2})`;
const VALUE = String.raw`${STRING}|null|\[${BYTE}(?:,${BYTE})*\]`;
const FLAT_OBJECT = new RegExp(String.raw`^\{"\w+":(?:${VALUE})(?:,"\w+":(?:${VALUE}))*\}$`);
/** A quote inside a value is escaped, so in a valid object this can match only a key. */
const WANTED = new RegExp(`"(${JOURNAL_KEYS.join('|')})":(${VALUE})`, 'g');
/** Starting from this gives every entry the same shape. */
const NO_FIELDS = Object.fromEntries(JOURNAL_KEYS.map((key) => [key, undefined]));
const LONGEST = 20_000;

/**
 * The fast path for `journalctl -o json`. Its keys come in a new order on every line, which makes `JSON.parse` several
 * times slower than usual. This gives the same values for the keys that are read, or null.
 */
export function journalJsonFields(json: string): Fields | null {
  if (json.length > LONGEST || !json.includes('"MESSAGE":') || !FLAT_OBJECT.test(json)) return null;
  const fields: Fields = { ...NO_FIELDS };
  WANTED.lastIndex = 0;
  for (let match = WANTED.exec(json); match; match = WANTED.exec(json)) {
    const value = match[2] as string;
    fields[match[1] as string] =
      value.startsWith('"') && !value.includes('\\') ? value.slice(1, -1) : JSON.parse(value);
  }
  return fields;
}
