import type { SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import { LIMITS } from '../model/limits.js';
import type { Notes } from '../model/notes.js';
import { plural } from '../model/wording.js';
import type { Clocks } from './clocks.js';
import { EntryBuilder } from './entries.js';
import { LineSplitter } from './lines.js';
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

  /** With `divert`, records go there instead, and it is for the caller to pass them to `builder`. */
  constructor(
    private readonly name: string,
    private readonly context: ReadContext,
    divert?: (record: LogRecord) => void,
  ) {
    const builder = new EntryBuilder(name, context.clocks, (entry) => context.add(entry), context.fastPaths);
    const unwrapper = new Unwrapper(name, context.notes, fileOrigin(name), divert ?? ((record) => builder.add(record)));
    this.splitter = new LineSplitter((text, line, plain) => unwrapper.line(text, line, plain && context.fastPaths));
    this.builder = builder;
    this.unwrapper = unwrapper;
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
}
