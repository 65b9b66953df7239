import { PLAIN_WORDS } from '../../input/accelerator.js';
import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import { isRequestLog } from '../../parse/request-log.js';
import { isRequestStart } from '../../parse/router.js';
import { isArgumentsLine } from '../../parse/server-args.js';
import { cutCallersText, endsCallersText, type Cut } from '../../text/callers-text.js';
import { KnownKeys } from '../../text/known-keys.js';
import { mapStrings } from '../../text/map-strings.js';
import type { Notes } from '../../text/notes.js';
import { withoutSecretsOrLinks, withoutUrlLogins } from '../../text/secrets.js';
import { plural } from '../../text/wording.js';
import { OpenTexts } from './open-texts.js';

/** Our own ids, and columns of numbers. */
const NOT_FROM_THE_LOG = new Set(['id', 'series']);

/** What the program wrote in a message. */
function ownWords({ message, prefix }: Entry): Cut {
  if (isArgumentsLine(message)) return { kept: message };
  // A caller chooses the id in the router's span, and must not be able to hide the status behind it.
  const spanEnd = prefix === 'router' && message.includes('http_request{') ? message.indexOf('}: ') + 1 : 0;
  if (spanEnd === 0) return cutCallersText(message);
  return { kept: message.slice(0, spanEnd) + cutCallersText(message.slice(spanEnd)).kept };
}

/** Half of the router's lines. No built-in rule reads them, and only a query could hold a secret. */
function isPlainRequestStart({ prefix, message }: Entry): boolean {
  return prefix === 'router' && isRequestStart(message) && !message.includes('?');
}

/**
 * The boundary between a log and all that is made of it. Lines are masked on their way in, so no rule matches a
 * caller's text, no command can print a secret, and the words that we add ourselves are left alone.
 */
export class Mask {
  private readonly keys = new KnownKeys();
  private readonly openTexts = new OpenTexts();
  private harmlessReason = '';

  constructor(private readonly notes: Notes) {}

  /**
   * The entry without secrets and callers' text: the same object when it has none, and null when that is all it is.
   * `known` is what an accelerator made of it.
   */
  admit(entry: Entry, known: Event | null): Entry | null {
    if (this.openTexts.continues(entry)) return this.leaveOut(entry);
    if (known ? this.isHarmless(entry, known) : isPlainRequestStart(entry)) return entry;
    const { text, message } = entry;
    if (entry.prefix === 'none' && endsCallersText(message)) return this.leaveOut(entry);

    const { kept, open } = ownWords(entry);
    if (kept !== message) this.openTexts.note(entry, open);
    // No rule sees a request log, and its figures lie behind the prompt.
    if (isRequestLog(message)) return entry;
    this.keys.learn(kept);
    const safe = this.keys.mask(withoutSecretsOrLinks(kept));
    return safe === message
      ? entry
      : { ...entry, message: safe, text: text.slice(0, text.length - message.length) + safe };
  }

  /** A result on its way out. A line can repeat a key before the line that shows it to be one has been read. */
  release<Result>(result: Result): Result {
    return mapStrings(result, (text) => this.keys.mask(withoutUrlLogins(text)), NOT_FROM_THE_LOG);
  }

  /** An accelerator knows a line by its whole spelling, which leaves little room for a secret. Such lines are most of a log. */
  private isHarmless(entry: Entry, known: Event): boolean {
    if (known === PLAIN_WORDS)
      return this.keys.mask(entry.message) === entry.message && !endsCallersText(entry.message);
    if (known.kind === 'router') return !entry.message.includes('?');
    if (known.kind !== 'transfer') return known.kind === 'batch' || known.kind === 'response';
    // In an error storm, thousands of lines in a row give the same reason.
    const { reason } = known;
    if (reason !== this.harmlessReason && this.keys.mask(withoutSecretsOrLinks(reason)) !== reason) return false;
    this.harmlessReason = reason;
    return true;
  }

  private leaveOut({ message }: Entry): null {
    if (message.trim() !== '')
      this.notes.add('callers-text', (count) => `Left out as the rest of a caller's text: ${plural(count, 'line')}.`);
    return null;
  }
}
