import { beforePrompt } from './callers-text.js';
import { withoutSecrets, withoutSecretsOrLinks } from './secrets.js';

export { beforePrompt, withoutSecrets };

/** Control characters, and those that reorder text on screen. */
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, ' ');
}

/** A log's text made fit to print: no keys, no prompts, no control characters. */
export function safeText(text: string): string {
  return withoutSecretsOrLinks(beforePrompt(printable(text))).trim();
}
