import type { Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { Rule } from '../../model/rule.js';
import { isRequestLog } from '../../parse/request-log.js';
import { isRequestStart } from '../../parse/router.js';
import { isArgumentsLine } from '../../parse/server-args.js';
import { cutCallersText, endsCallersText, type Cut } from '../../privacy/callers-text.js';
import { KnownKeys } from '../../privacy/known-keys.js';
import { mapStrings } from '../../util/map-strings.js';
import type { Notes } from '../../text/notes.js';
import { withoutUrlLogins } from '../../privacy/secrets.js';
import { plural } from '../../text/wording.js';
import { MediaErrors } from './media-errors.js';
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

/** Most of a log. An accelerator knows a line by its whole spelling, which leaves no room for a caller's text. */
function isRoutine({ prefix, message }: Entry, known: Event | null): boolean {
  if (known) return known.kind !== 'transfer' && known.kind !== 'other';
  return prefix === 'router' && isRequestStart(message);
}

/**
 * The masking that depends on earlier lines: callers' texts, which no rule may match, and a server's own keys.
 * A secret that its name or shape gives away is masked later, and only in text that is kept.
 */
export class Mask {
  private readonly keys = new KnownKeys();
  private readonly openTexts: OpenTexts;
  private readonly mediaErrors = new MediaErrors();

  constructor(
    private readonly notes: Notes,
    rules: readonly Rule[],
  ) {
    this.openTexts = new OpenTexts(rules);
  }

  /**
   * The entry without known keys and callers' text: the same object when it has none, and null when that is all it is.
   * `known` is what an accelerator made of it.
   */
  admit(entry: Entry, known: Event | null): Entry | null {
    if (this.openTexts.continues(entry)) return this.leaveOut(entry);
    const { text, message } = entry;
    this.mediaErrors.follow(entry);
    if (isRoutine(entry, known)) return entry;
    if (entry.prefix === 'none' && endsCallersText(message)) return this.leaveOut(entry);

    const { kept, open }: Cut = known ? { kept: message } : ownWords(entry);
    if (kept !== message) this.openTexts.note(entry, open);
    // No rule sees a request log, and its figures lie behind the prompt.
    if (isRequestLog(message)) return entry;
    if (!known) this.keys.learn(kept);
    const safe = this.keys.mask(this.mediaErrors.withoutNames(entry, kept));
    return safe === message
      ? entry
      : { ...entry, message: safe, text: text.slice(0, text.length - message.length) + safe };
  }

  /** A result on its way out. A line can repeat a key before the line that shows it to be one has been read. */
  release<Result>(result: Result): Result {
    return mapStrings(result, (text) => this.keys.mask(withoutUrlLogins(text)), NOT_FROM_THE_LOG);
  }

  private leaveOut({ message }: Entry): null {
    if (message.trim() !== '')
      this.notes.add('callers-text', (count) => `Left out as the rest of a caller's text: ${plural(count, 'line')}.`);
    return null;
  }
}
