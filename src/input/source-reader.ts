import type { SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import type { Event } from '../model/event.js';
import { LIMITS } from '../model/limits.js';
import type { Notes } from '../model/notes.js';
import { plural } from '../model/wording.js';
import type { Clocks } from './clocks.js';
import { EntryBuilder } from './entries.js';
import { HeadFinder, type HeadMatch } from './head-finder.js';
import { KnownHeads, type ReadRecord } from './known-heads.js';
import { LineSplitter } from './lines.js';
import type { LogRecord } from './record.js';
import { fileOrigin } from './rotation.js';
import type { ScoutedLines } from './scout.js';
import { Unwrapper } from './unwrap.js';

export interface ReadContext {
  readonly clocks: Clocks;
  readonly notes: Notes;
  readonly fastPaths: boolean;
  /** `scouted` is only a short cut, and may be ignored. */
  add(entry: Entry, scouted?: Event | null): void;
}

/** Decoded bytes of one source in, entries out, synchronously. */
export class SourceReader {
  error: string | null = null;
  readonly builder: EntryBuilder;
  private readonly unwrapper: Unwrapper;
  private readonly splitter: LineSplitter;
  private readonly heads = new KnownHeads();
  /** Null when no line may take the fast path. */
  private readonly finder: HeadFinder | null;
  private lastRead: ReadRecord | null = null;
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
    const finder = (this.finder = context.fastPaths && !divert ? new HeadFinder('odd') : null);
    this.splitter = new LineSplitter((text, line, bytes, at) => {
      const head = bytes && finder ? finder.find(text, bytes, at) : null;
      this.read(text, line, context.fastPaths && bytes !== null, head, null);
    });
  }

  /** With `scouted`, the chunk begins at the start of a line. */
  write(chunk: Buffer, scouted?: ScoutedLines | null): void {
    const { name, splitter } = this;
    const before = splitter.truncated;
    splitter.write(scouted && this.finder ? chunk.subarray(this.readScouted(chunk, scouted)) : chunk);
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

  /** Returns how many of the block's bytes those lines cover. */
  private readScouted(block: Buffer, lines: ScoutedLines): number {
    const all = block.toString('latin1');
    let at = 0;
    for (; lines.next(); at = lines.end + 1) {
      const { end, plain, head, event } = lines;
      const text = plain ? all.slice(at, end) : block.toString('utf8', at, end);
      this.read(text, ++this.splitter.count, plain, head, event);
    }
    return at;
  }

  private read(text: string, line: number, plain: boolean, head: HeadMatch | null, event: Event | null): void {
    if (!head || this.unwrapper.assembling) return void this.unwrap(text, line, plain);
    const known = this.heads.recall(head, event !== null);
    if (known) {
      this.context.add(this.builder.build(known.record, known.prefix, line, text.slice(known.textAt)), event);
      this.skipped = text;
    } else {
      const read = this.unwrap(text, line, plain);
      if (read?.record.line === line) this.heads.learn(text, head, event !== null, read);
    }
  }

  /** The plain path. It returns the last record that came of the line. */
  private unwrap(text: string, line: number, plain: boolean): ReadRecord | null {
    const { unwrapper } = this;
    // A line that continues a journal message is known by the line before it.
    if (this.skipped !== null && (text === '' || /^[\s\0\x1b\ufeff]/.test(text)))
      unwrapper.recall(this.skipped, line - 1);
    this.skipped = this.lastRead = null;
    unwrapper.line(text, line, plain);
    return this.lastRead;
  }
}
