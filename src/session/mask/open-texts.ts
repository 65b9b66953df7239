import { LIMITS } from '../../model/limits.js';
import { momentOf, type Entry, type Moment } from '../../model/entry.js';
import type { Recognition } from '../../model/recognition.js';
import type { Rule } from '../../model/rule.js';
import type { Cut } from '../../privacy/callers-text.js';
import { MatcherSet } from '../../track/errors/matcher-set.js';

/** journald and Docker split a long line at a multiple of this. */
const SPLIT_BYTES = 16 * 1024;
const LONG_LINE = 4000;
/** One message is written at once, so its lines are stamped within this long of each other. */
const ONE_WRITE_MS = 2000;
/** Where nothing marks the end of a text, a log without stamps must still be read again. */
const MOST_LINES = 2000;
const MAX_OPEN = 256;
/** How the program's own output begins when it has no stamp. Missing a crash would be worse than quoting one. */
const OWN_OUTPUT =
  /^(?:Traceback \(most recent|During handling of the above|The above exception was|Fatal Python error|terminate called|INFO: {5}|\[?[IWEF]\d{3,4} \d\d:)/;
const EXCEPTION = /^[\w.]{0,200}(?:Error|Exception): /;
const ENDS_PROCESS: readonly Recognition['harm'][] = ['fatal', 'fault', 'stop'];

interface OpenText {
  since: Moment;
  lines: number;
  /** `split`: the next line is surely the rest of this one. `piece`: it is, unless it has a stamp. */
  extent: 'split' | 'piece' | 'lines';
  until?: string;
}

function writerOf({ source, origin }: Entry): string {
  return `${source}\n${origin.key}\n${origin.pid}`;
}

function splitOf({ text }: Entry): OpenText['extent'] | null {
  if (text.length < LONG_LINE) return null;
  if (Buffer.byteLength(text) % SPLIT_BYTES === 0) return 'split';
  return /[)\]}]$/.test(text.trimEnd()) ? null : 'piece';
}

function goesOn({ extent, until, since, lines }: OpenText, entry: Entry): boolean {
  if (extent !== 'lines') return extent === 'split' || entry.prefix === 'none';
  if (lines >= MOST_LINES) return false;
  // A stamp that jumps gets a clock of its own, so the stamps are compared as they were printed.
  const age = entry.clock.kind !== 'none' && entry.clock.kind === since.clock.kind ? entry.stamp - since.stamp : 0;
  // A log that a caller pasted is older than the message that quotes it.
  if (entry.prefix !== 'none') return until !== undefined && age < -ONE_WRITE_MS;
  if (age > ONE_WRITE_MS) return false;
  return until !== undefined || (entry.rank === '' && !OWN_OUTPUT.test(entry.message));
}

/** Follows callers' texts that go on past the line that announced them, where nothing marks them as such. */
export class OpenTexts {
  private readonly byWriter = new Map<string, OpenText>();
  private matchers: MatcherSet | undefined;

  constructor(private readonly rules: readonly Rule[]) {}

  /** Takes note of a line that has a caller's text in it. */
  note(entry: Entry, open: Cut['open']): void {
    // A frame's source line only mentions such a message, and the exception follows it.
    const isMessage =
      entry.prefix !== 'none' || EXCEPTION.test(entry.message) || (open?.sure && /^[^\s|+]/.test(entry.message));
    const extent = open?.sure && isMessage ? 'lines' : (splitOf(entry) ?? (open && isMessage ? 'lines' : null));
    if (!extent) return;
    if (this.byWriter.size >= MAX_OPEN) this.byWriter.clear();
    this.byWriter.set(writerOf(entry), { since: momentOf(entry), lines: 0, extent, until: open?.until });
  }

  /** Whether the whole line is more of a caller's text. */
  continues(entry: Entry): boolean {
    if (this.byWriter.size === 0) return false;
    const writer = writerOf(entry);
    const open = this.byWriter.get(writer);
    if (!open) return false;
    const inside = goesOn(open, entry);
    if (inside && this.tellsOfTheEnd(open, entry)) {
      if (!open.until) this.byWriter.delete(writer);
      return false;
    }
    open.lines++;
    const next =
      open.extent === 'lines' ? (open.until && entry.text.includes(open.until) ? null : 'lines') : splitOf(entry);
    if (inside && next) open.extent = next;
    else this.byWriter.delete(writer);
    return inside;
  }

  /**
   * A shell, a job's scheduler or a driver reports a death without a stamp, and no later line makes up for its loss.
   * Where closing words are still due, the text most likely does go on, so only a certain death counts.
   */
  private tellsOfTheEnd({ extent, until }: OpenText, { prefix, message }: Entry): boolean {
    // An exception of the program's own comes under a traceback.
    if (extent === 'split' || prefix !== 'none' || EXCEPTION.test(message)) return false;
    this.matchers ??= new MatcherSet(this.rules);
    const state = { duringStart: false, wasServing: true, isAnswering: false, hasDied: false };
    const candidates = this.matchers.candidates(message, 'other') ?? [];
    const subject = { text: message.slice(0, LIMITS.matchChars), event: { kind: 'other' } as const, ...state };
    const harm = this.matchers.best(candidates, subject)?.matcher.harm ?? 'none';
    return until || extent === 'piece' ? harm === 'fatal' : ENDS_PROCESS.includes(harm);
  }
}
