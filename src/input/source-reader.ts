import type { SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import { LIMITS } from '../model/limits.js';
import type { Notes } from '../model/notes.js';
import { plural } from '../model/wording.js';
import type { Clocks } from './clocks.js';
import { EntryBuilder } from './entries.js';
import { KnownHeads } from './known-heads.js';
import { LineSplitter } from './lines.js';
import type { Prefix } from './prefix.js';
import type { LogRecord } from './record.js';
import { fileOrigin } from './rotation.js';
import { Unwrapper } from './unwrap.js';

export interface ReadContext {
  readonly clocks: Clocks;
  readonly notes: Notes;
  readonly fastPaths: boolean;
  add(entry: Entry): void;
}

/** Decoded bytes of one source in, entries out, synchronously. */
export class SourceReader {
  error: string | null = null;
  readonly builder: EntryBuilder;
  private readonly unwrapper: Unwrapper;
  private readonly splitter: LineSplitter;
  private readonly heads: KnownHeads | null;
  private lastRead: { record: LogRecord; prefix: Prefix } | null = null;
  /** The line before, if the envelopes never saw it. */
  private skipped: string | null = null;

  /** With `divert`, records go there instead, and it is for the caller to pass them to `builder`. */
  constructor(
    private readonly name: string,
    private readonly context: ReadContext,
    divert?: (record: LogRecord) => void,
  ) {
    const builder = (this.builder = new EntryBuilder(name, context.clocks, (entry) => context.add(entry)));
    const sink = (record: LogRecord): void => void (this.lastRead = { record, prefix: builder.add(record) });
    this.unwrapper = new Unwrapper(name, context.notes, fileOrigin(name), divert ?? sink, context.fastPaths);
    this.heads = divert ? null : new KnownHeads((record, prefix) => builder.addRead(record, prefix));
    this.splitter = new LineSplitter((text, line, bytes, at) =>
      this.line(text, line, context.fastPaths ? bytes : null, at),
    );
  }

  write(chunk: Buffer): void {
    const { name, splitter } = this;
    const before = splitter.truncated;
    splitter.write(chunk);
    if (splitter.truncated === before) return;
    this.context.notes.add(
      'line-limit',
      (count) => `${name}: ${plural(count, 'line')} truncated at the limit of ${LIMITS.lineBytes / 2 ** 20} MiB.`,
      { subject: name, count: splitter.truncated - before },
    );
  }

  /** For a source that has gone quiet: some formats show that a record is complete only by starting the next. */
  settle(): void {
    this.unwrapper.flush();
  }

  end(): void {
    this.splitter.end();
    this.unwrapper.flush();
  }

  summary(): SourceSummary {
    const formats = [...this.unwrapper.formats].sort();
    return {
      name: this.name,
      lines: this.splitter.count,
      formats: formats.length > 0 ? formats : ['plain'],
      error: this.error,
    };
  }

  private line(text: string, line: number, bytes: DataView | null, at: number): void {
    const { unwrapper } = this;
    const heads = bytes && !unwrapper.assembling ? this.heads : null;
    if (bytes && heads?.read(text, line, bytes, at)) {
      this.skipped = text;
      return;
    }
    // A line that continues a journal message is known by the line before it.
    if (this.skipped !== null && (text === '' || /^[\s\0\x1b\ufeff]/.test(text)))
      unwrapper.recall(this.skipped, line - 1);
    this.skipped = this.lastRead = null;
    unwrapper.line(text, line, bytes !== null);
    const read = this.lastRead as SourceReader['lastRead'];
    if (bytes && read?.record.line === line) heads?.learn(text, bytes, at, read.record, read.prefix);
  }
}
