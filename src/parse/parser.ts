import { LIMITS } from '../model/limits.js';
import type { Entry } from '../model/entry.js';
import type { Event, Plain } from '../model/event.js';
import type { Notes } from '../text/notes.js';
import { beforePrompt } from '../privacy/safe-text.js';
import { parseAccess } from './access.js';
import { parseBatch } from './batch.js';
import { KERNEL_PHRASES } from './kernel.js';
import { PhraseIndex } from './phrase-index.js';
import { parseRequestLine, REQUEST_PHRASES } from './request-log.js';
import { looksLikeRouter, parseRouter } from './router.js';
import { MILESTONE_PHRASES, parseLaunch, parseMilestone } from './startup.js';
import { parseUnitChange } from './systemd.js';
import { TRACEBACK_PHRASES, TracebackParser } from './traceback.js';
import { parseTransferFailure } from './transfer.js';

const OTHER: Plain = { kind: 'other' };
const KERNEL: Plain = { kind: 'kernel' };
const NOISE: Plain = { kind: 'noise' };
const UNPARSED_BATCH: Plain = { kind: 'unparsed-batch' };

/** How far into a message the phrase that identifies it can lie, behind a prefix that we do not know. */
const OPENING_CHARS = 400;

type LineParser = (message: string, entry: Entry) => Event | null;

function batchOf(message: string): Event | null {
  const batch = parseBatch(message);
  return batch === 'unparsed' ? UNPARSED_BATCH : batch;
}

/** Says what an entry is. The earliest known phrase in the message picks the parser. */
export class Parser {
  private readonly tracebacks: TracebackParser;
  private readonly parsers = new PhraseIndex<LineParser>();

  constructor(notes: Notes) {
    const tracebacks = (this.tracebacks = new TracebackParser(notes));
    const outsidePrompts =
      (parse: (message: string) => Event | null): LineParser =>
      (message) =>
        parse(beforePrompt(message.slice(0, LIMITS.matchChars)));
    const table: [readonly string[], LineParser][] = [
      [REQUEST_PHRASES, parseRequestLine],
      [['Prefill batch', 'Decode batch', 'new fill batch'], outsidePrompts(batchOf)],
      [[' failed for request'], outsidePrompts(parseTransferFailure)],
      [['INFO: ', ' HTTP/'], outsidePrompts(parseAccess)],
      [
        ['smg::', 'sgl_model_gateway::', 'sglang_router'],
        outsidePrompts((text) => (looksLikeRouter(text) ? parseRouter(text) : null)),
      ],
      [['server_args='], parseLaunch],
      [MILESTONE_PHRASES, outsidePrompts(parseMilestone)],
      [['.service'], (message) => parseUnitChange(message, false)],
      [KERNEL_PHRASES, (message, entry) => (entry.prefix === 'none' && !/['"]/.test(message) ? KERNEL : null)],
      [['frame #'], () => NOISE],
      [TRACEBACK_PHRASES, (message, entry) => tracebacks.parse(entry)],
    ];
    for (const [phrases, parser] of table) for (const phrase of phrases) this.parsers.add(phrase, parser);
  }

  /** `known` is what an accelerator made of the message, which knew nothing of its writer or of the lines before it. */
  parse(entry: Entry, known: Event | null): Event {
    const { message, origin } = entry;
    if (entry.prefix === 'router') return known ?? parseRouter(message);
    if (origin.name === 'kernel') return KERNEL;
    if (origin.name === 'systemd') return parseUnitChange(message, true) ?? NOISE;

    // What an accelerator calls `other` has only been cleared for the mask.
    if (known && known.kind !== 'other') return known;

    const parsers = this.parsers.find(message, OPENING_CHARS);
    if (parsers) {
      for (const parser of parsers) {
        const event = parser(message, entry);
        if (event) return event;
      }
    }
    return (
      (this.tracebacks.isOpen(entry) || message.slice(-5) === 'Error' ? this.tracebacks.parse(entry) : null) ?? OTHER
    );
  }
}
