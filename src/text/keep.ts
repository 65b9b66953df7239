import type { Mark } from '../model/entry.js';

/** A V8 substring pins the whole chunk that it was cut from, so text that is kept must be copied. */
export function detach(text: string): string {
  return text.length < 13 ? text : Buffer.from(text).toString();
}

const QUOTE_LENGTH = 600;

export function keep({ clock, stamp, order, source, line, text, documentId }: Mark): Mark {
  return { clock, stamp, order, source, line, text: detach(text.slice(0, QUOTE_LENGTH)), documentId };
}
