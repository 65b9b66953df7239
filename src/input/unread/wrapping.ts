import type { Notes } from '../../text/notes.js';
import { plural } from '../../text/wording.js';
import { inputName } from './line-check.js';

const STAMP = String.raw`\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`;
/** A batch line, a rank's line, or a JSON value that begins with SGLang's stamp. */
const SERVER_LINE = new RegExp(
  String.raw`(?:Prefill|Decode) batch.{1,40}#(?:new-seq|running-req): \d|${STAMP}[.\d]{0,7} [A-Z]P\d|": ?"${STAMP}[.\d]{0,7}\] `,
);
/** A caller may send a log as a prompt. */
const REQUEST_LOG = /\brid["']?[=:]|"(?:prompts?|generated_texts?)":/;

/** Notes a line of SGLang's inside a string. No rule reads it there, because a string may be a prompt. */
export function noteIfWrapped(text: string, source: string, line: number, notes: Notes): void {
  const quote = text.search(/["']/);
  if (quote < 0 || !SERVER_LINE.test(text.slice(quote)) || REQUEST_LOG.test(text)) return;
  notes.add(
    'unknown-wrapping',
    (count) =>
      `${inputName(source)} has ${plural(count, 'SGLang line')} in a wrapping that was not understood, from line ${line}. ` +
      'Pass the log as SGLang printed it, or export it as CSV or JSON with each line in a field named "message".',
    { subject: source, unread: true },
  );
}
