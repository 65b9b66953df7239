import { copyString } from './copy.js';
import { looksRandom, MASK, namedSecrets } from './secrets.js';

/** Only a server's own arguments are believed, and never an access line: no caller may choose words that vanish. */
const ARGUMENTS = /server_args=|\b(?:Server|Router)Args\(|launch_(?:server|router)|sglang serve/;
/** A launcher may make a new key for each start. The latest are kept. */
const MAX_KEYS = 100;
const LONGEST_KEY = 500;
/** A key that was cut short or altered is still known by this much of its start. */
const TELLING_START = 12;
const CALLED_A_KEY = String.raw`(?<=(?<!#|-)\b(?:[Kk]ey|[Tt]oken|[Pp]assword|[Ss]ecret)\W{1,3})`;

function patternFor(key: string): string {
  const literal = (text: string): string => text.replace(/\W/g, (character) => `\\u${hex(character)}`);
  // A key such as "sglang" is also a word of the log, and a part of its paths.
  if (!looksRandom(key)) return String.raw`${literal(key)}(?![\w/-])(?<=${CALLED_A_KEY}${literal(key)})`;
  return key.length > TELLING_START
    ? String.raw`${literal(key)}|${literal(key.slice(0, TELLING_START))}[\w-]*`
    : literal(key);
}

function hex(character: string): string {
  return character.charCodeAt(0).toString(16).padStart(4, '0');
}

export function mayShowKeys(line: string): boolean {
  return ARGUMENTS.test(line) && !line.includes('HTTP/');
}

/** The keys that servers printed among their arguments, to be masked wherever else they turn up. */
export class KnownKeys {
  private readonly keys = new Set<string>();
  private pattern: RegExp | null = null;

  learn(line: string): void {
    if (!mayShowKeys(line)) return;
    const found = namedSecrets(line).filter((key) => key !== '' && key.length <= LONGEST_KEY && !this.keys.has(key));
    if (found.length === 0) return;
    for (const key of found) this.keys.add(copyString(key));
    for (const oldest of this.keys) if (this.keys.size > MAX_KEYS) this.keys.delete(oldest);
    const longestFirst = [...this.keys].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(longestFirst.map(patternFor).join('|'), 'g');
  }

  mask(text: string): string {
    return this.pattern ? text.replace(this.pattern, MASK) : text;
  }
}
