import type { Origin } from '../../model/entry.js';
import { copyString } from '../../privacy/copy.js';
import type { Notes } from '../../text/notes.js';
import type { StampBasis } from '../../time/stamps.js';

/** A message on its way out of its envelopes. Each envelope shortens `text` and adds what it knows. */
export interface LogRecord {
  line: number;
  text: string;
  origin: Origin;
  /** NaN when no envelope gave a time. */
  stamp: number;
  basis: StampBasis;
  /** A later line of a multi-line message. It stays after the first even when the log is newest first. */
  continued: boolean;
}

/** What the envelopes say about a message. */
export type Wrapped = Pick<LogRecord, 'origin' | 'stamp' | 'basis'>;

export interface EnvelopeContext {
  readonly source: string;
  readonly notes: Notes;
  /** Takes the place of `emit` for a record that may be a piece of a line. */
  readonly pieces: { add(record: LogRecord, stream: unknown, more: boolean): void };
  /** A short cut for `journalctl -o json`. It may give null. */
  readonly journalFields?: (json: string) => Record<string, unknown> | null;
  /** Hands on a record that the envelope held back or assembled. It is unwrapped further. */
  emit(record: LogRecord): void;
}

/** `peeled`: the record was changed in place. `taken`: the envelope kept or dropped it. */
export type Unwrapped = 'peeled' | 'taken' | 'no';

export interface Envelope {
  readonly name: string;
  /** Matches every character that one of its lines can begin with. */
  readonly firstCharacter: RegExp;
  unwrap(record: LogRecord): Unwrapped;
}

/** An envelope whose records span lines. It sees each line of the file before any other envelope does. */
export interface Assembler {
  readonly name: string;
  /** Whether it is in the middle of a record. */
  readonly busy: boolean;
  take(record: LogRecord): boolean;
  flush(): void;
}

const CACHE_SIZE = 20_000;

/** Remembers what was made from a piece of a line, such as an origin from its prefix. */
export class TextCache<Value> {
  /** Goes up whenever a cache is emptied. A value from before may no longer be the one object for its text. */
  static generation = 0;
  /** Made on first use: a source has a dozen caches, and a watch may have thousands of sources. */
  private values: Map<string, Value> | null = null;

  get(key: string): Value | undefined {
    return this.values?.get(key);
  }

  set(key: string, value: Value): Value {
    this.values ??= new Map();
    if (this.values.size >= CACHE_SIZE) {
      this.values.clear();
      TextCache.generation++;
    }
    this.values.set(copyString(key), value);
    return value;
  }
}

/** An origin that means the same in every file, as a unit on a host does. */
export function namedOrigin(host: string, name: string, pid = 0): Origin {
  return { key: copyString(`${host}/${name}`), host: copyString(host), name: copyString(name), pid };
}

/** An origin whose name means something only inside its parent, as a container's does in one compose log. */
export function childOrigin(cache: TextCache<Origin>, parent: Origin, name: string): Origin {
  const key = `${parent.key}/${name}`;
  return cache.get(key) ?? cache.set(key, { key: copyString(key), host: parent.host, name: copyString(name), pid: 0 });
}

/** The right border can be there without the left one, on the line where the selection began. */
export function withoutRightBorder(text: string): string {
  const last = text.charCodeAt(text.length - 1);
  return last === 0x2502 || last === 0x2503 || last === 0x2551 ? text.slice(0, -1).trimEnd() : text;
}
