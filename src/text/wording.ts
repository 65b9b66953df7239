// Written by hand because Intl depends on the locale, and loading it costs more than a small diagnosis.

export function formatNumber(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(?:\d{3}){1,7}$)/g, ',');
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : nouns}`;
}

/** `45 s`, `1m 27s`, `2h 05m` or `3d 4h`. */
export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  const twoDigits = (value: number): string => String(Math.floor(value)).padStart(2, '0');
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${twoDigits(whole % 60)}s`;
  if (whole < 86_400) return `${Math.floor(whole / 3600)}h ${twoDigits((whole % 3600) / 60)}m`;
  return `${Math.floor(whole / 86_400)}d ${Math.floor((whole % 86_400) / 3600)}h`;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** `a`, `a and b`, `a, b and c`. */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

/** `a, b and 3 others`. */
export function listedFirst(items: readonly string[], most: number): string {
  return listed(items.length > most ? [...items.slice(0, most), plural(items.length - most, 'other')] : items);
}

/** Quotes a word for a POSIX shell, so that a name taken from a log stays one argument of a suggested command. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** The same order in every locale, with `TP2` before `TP10`. */
export function compareNames(a: string, b: string): number {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(12, '0'));
  const [left, right] = padded(a) === padded(b) ? [a, b] : [padded(a), padded(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Only a plain first word is raised: `sglang-prefill` and `cudaMalloc` are names. */
export function capitalised(text: string): string {
  return text.replace(/^[a-z](?=[a-z]*(?:[ ,]|$))/, (first) => first.toUpperCase());
}

/** `8 ranks, TP3 first`. */
export function describeRanks(count: number, first: string | null): string {
  return `${count} ranks${first ? `, ${first} first` : ''}`;
}
