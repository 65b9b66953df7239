import type { LogLine } from '../model/entry.js';
import { withoutSecretsOrLinks } from './secrets.js';

/** A V8 substring pins the whole chunk that it was cut from, so text that is kept must be copied. */
export function copyString(text: string): string {
  return text.length < 13 ? text : Buffer.from(text).toString();
}

const QUOTE_LENGTH = 600;

// Most secrets are masked only in text that is kept, so code that quotes a line must call this or `safeText`.
/** Secrets are masked before the line is cut, because half of one may no longer look like one. */
export function copyLine({ clock, stamp, order, source, line, text, documentId, query }: LogLine): LogLine {
  const quote = copyString(withoutSecretsOrLinks(text).slice(0, QUOTE_LENGTH));
  return { clock, stamp, order, source, line, text: quote, documentId, query };
}
