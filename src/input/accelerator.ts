// The one seam to src/fast. Without an accelerator every line takes the plain path, and gives the same result.
import type { Entry } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { EntryBuilder } from './entries.js';
import type { Fields } from './envelopes/journal-fields.js';
import type { LogRecord } from './record/record.js';
import type { Unwrapper } from './envelopes/unwrap.js';
import type { LineSplitter } from '../sources/lines.js';
import type { Prefix } from './record/prefix.js';
import type { LineCheck } from './unread/line-check.js';

/** What the plain path made of a line. */
export interface ReadRecord {
  record: LogRecord;
  prefix: Prefix;
}

/** The steps that take a line of one source to an entry. */
export interface PlainPath {
  readonly unwrapper: Unwrapper;
  readonly builder: EntryBuilder;
  /** Must see every line, also one that goes round the other steps. */
  readonly check: LineCheck;
  /** Takes a line through all the steps, and returns the last record that came of it. */
  read(text: string, line: number, plain: boolean): ReadRecord | null;
  /** Hands on an entry that went round them, with its event if that is known too. */
  add(entry: Entry, event: Event | null): void;
}

/** Takes the decoded bytes of one source. */
export type Intake = Pick<LineSplitter, 'write' | 'end' | 'count' | 'truncated'>;

export interface Accelerator {
  /** A `live` source is never read ahead, because that would hold its lines back. */
  intake(path: PlainPath, live: boolean): Intake;
  /** These two give null for a line that they have no short cut for. */
  journalFields: (json: string) => Fields | null;
  eventOf(entry: Entry): Event | null;
  /** Called when the reading is over. */
  stop(): void;
}
