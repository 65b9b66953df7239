/** What the format needs of a regular expression. Built-in ones are JavaScript's, and users' are RE2's. */
export interface Pattern {
  test(text: string): boolean;
  exec(text: string): (string | null | undefined)[] | null;
}

/** A leading `(?i)` ignores case, as in RE2. */
export function nativePattern(source: string): RegExp {
  return source.startsWith('(?i)') ? new RegExp(source.slice(4), 'i') : new RegExp(source);
}
