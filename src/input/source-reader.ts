import type { SourceSummary } from '../model/analysis.js';
import type { Entry } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { Notes } from '../text/notes.js';
import { plural } from '../text/wording.js';
import type { Accelerator, Intake, PlainPath, ReadRecord } from './accelerator.js';
import { EntryBuilder } from './entries.js';
import type { LogRecord } from './envelopes/record.js';
import { Unwrapper } from './envelopes/unwrap.js';
import { LIMITS } from './limits.js';
import { LineSplitter } from './lines.js';
import { OverlapFilter } from './overlap/filter.js';
import type { Ledger } from './overlap/ledger.js';
import { fileOrigin } from './sources/rotation.js';
import type { Clocks } from './time/clocks.js';
import { Placer } from './time/placer.js';

export interface ReadContext {
  readonly clocks: Clocks;
  readonly notes: Notes;
  readonly accelerator: Accelerator | null;
  /** `known` is only a short cut, and may be ignored. */
  add(entry: Entry, known?: Event | null): void;
}

interface ReaderOptions {
  /** The source is still being written. */
  live?: boolean;
  /** Each host, container or file gets a clock of its own. Those can be compared only once all is read. */
  ownClocks?: boolean;
  /** What the other sources have held. Lines that are in it already are dropped. */
  ledger?: Ledger;
  /** Records go here instead, and it is for the caller to pass them to `builder`. */
  divert?: (record: LogRecord) => void;
}

/** Decoded bytes of one source in, entries out, synchronously. */
export class SourceReader implements PlainPath {
  error: string | null = null;
  readonly builder: EntryBuilder;
  readonly unwrapper: Unwrapper;
  private readonly intake: Intake;
  private readonly placer: Placer;
  private readonly overlaps: OverlapFilter | null;
  private lastRead: ReadRecord | null = null;
  private truncationsNoted = 0;

  constructor(
    private readonly name: string,
    private readonly context: ReadContext,
    { live = false, ownClocks = false, ledger, divert }: ReaderOptions = {},
  ) {
    const { clocks, notes, accelerator } = context;
    const file = fileOrigin(name);
    this.placer = new Placer(clocks, file, name, ownClocks);
    this.overlaps = ledger ? new OverlapFilter(ledger, file, notes, (entry, event) => this.place(entry, event)) : null;
    const builder = (this.builder = new EntryBuilder(name, clocks, (entry) => this.add(entry, null)));
    const sink = (record: LogRecord): void => void (this.lastRead = { record, prefix: builder.add(record) });
    this.unwrapper = new Unwrapper(name, notes, file, divert ?? sink, accelerator?.journalFields);
    this.intake =
      accelerator && !divert
        ? accelerator.intake(this, live)
        : new LineSplitter((text, line) => this.read(text, line, false));
  }

  write(chunk: Buffer): void {
    this.intake.write(chunk);
    this.noteTruncations();
  }

  read(text: string, line: number, plain: boolean): ReadRecord | null {
    this.lastRead = null;
    this.unwrapper.line(text, line, plain);
    return this.lastRead;
  }

  add(entry: Entry, event: Event | null): void {
    if (this.overlaps) this.overlaps.add(entry, event);
    else this.place(entry, event);
  }

  /** For a source that has gone quiet: some formats show that a record is complete only by starting the next. */
  settle(): void {
    this.unwrapper.flush();
    this.overlaps?.settle();
  }

  end(): void {
    this.intake.end();
    this.noteTruncations();
    this.settle();
  }

  summary(): SourceSummary {
    const formats = [...this.unwrapper.formats].sort();
    return {
      name: this.name,
      lines: this.intake.count,
      formats: formats.length > 0 ? formats : ['plain'],
      error: this.error,
    };
  }

  private place(entry: Entry, event: Event | null): void {
    this.placer.add(entry);
    this.context.add(entry, event);
  }

  private noteTruncations(): void {
    const { name, intake } = this;
    if (intake.truncated === this.truncationsNoted) return;
    this.context.notes.add(
      'line-limit',
      (count) => `${name}: ${plural(count, 'line')} truncated at the limit of ${LIMITS.lineBytes / 2 ** 20} MiB.`,
      { subject: name, count: intake.truncated - this.truncationsNoted },
    );
    this.truncationsNoted = intake.truncated;
  }
}
