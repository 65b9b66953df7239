import type { Clock, Entry, Origin } from '../model/entry.js';
import type { Event } from '../model/event.js';
import type { Notes } from '../text/notes.js';
import { plural } from '../text/wording.js';
import type { Accelerator, Intake, PlainPath, ReadRecord } from './accelerator.js';
import { EntryBuilder } from './entries.js';
import type { LogRecord } from './record/record.js';
import { Unwrapper } from './envelopes/unwrap.js';
import type { StatusLine } from '../kubernetes/status/statement.js';
import { LIMITS } from '../model/limits.js';
import { LineSplitter, NEWLINE, numberedLines } from '../sources/lines.js';
import { OverlapFilter } from './overlap/filter.js';
import type { SeenLines } from './overlap/ledger.js';
import { Reverser } from './reverser.js';
import { fileOrigin } from '../sources/rotation.js';
import type { Clocks } from './time/clocks.js';
import { Placer } from './time/placer.js';
import { LineCheck } from './unread/line-check.js';
import { noteIfWrapped } from './unread/wrapping.js';

export interface ReadContext {
  readonly clocks: Clocks;
  readonly notes: Notes;
  readonly accelerator: Accelerator | null;
  /** `known` is only a short cut, and may be ignored. */
  add(entry: Entry, known?: Event | null): void;
  addServerInfo?(entry: Entry): void;
}

interface ReaderOptions {
  /** The source is still being written. */
  live?: boolean;
  /** Each host, container or file gets a clock of its own. Those can be compared only once all is read. */
  ownClocks?: boolean;
  /** What the other sources have held. Lines that are in it already are dropped. */
  seenLines?: SeenLines;
  /** Lines take the plain path, even where there is an accelerator. */
  plain?: boolean;
  /** These two are as in `Log`. */
  exported?: string | null;
  newestFirst?: boolean;
}

/** What takes a source's bytes to its records. It is most of a reader's memory. */
interface Front {
  unwrapper: Unwrapper;
  intake: Intake;
}

/** Decoded bytes of one source in, entries out, synchronously. */
export class SourceReader implements PlainPath {
  readonly builder: EntryBuilder;
  readonly check: LineCheck;
  private readonly file: Origin;
  private readonly placer: Placer;
  private readonly overlaps: OverlapFilter | null;
  private readonly reverser: Reverser | null;
  private front: Front | null = null;
  private readonly beforeRest = { lines: 0, formats: [] as string[] };
  private endsLine = true;
  private lastRead: ReadRecord | null = null;
  private truncationsNoted = 0;
  private undated: Clock | null = null;

  constructor(
    private readonly name: string,
    private readonly context: ReadContext,
    private readonly options: ReaderOptions = {},
  ) {
    const { clocks, notes } = context;
    const { ownClocks = false, seenLines, newestFirst } = options;
    const file = (this.file = fileOrigin(name));
    this.placer = new Placer(clocks, file, name, ownClocks);
    this.overlaps = seenLines
      ? new OverlapFilter(seenLines, file, notes, (entry, event) => this.place(entry, event))
      : null;
    this.builder = new EntryBuilder(name, clocks, (entry) => this.add(entry, null));
    this.check = new LineCheck(name, notes, Boolean(options.exported));
    this.reverser = newestFirst ? new Reverser() : null;
  }

  get unwrapper(): Unwrapper {
    return (this.front ?? this.wake()).unwrapper;
  }

  get lines(): number {
    return this.front?.intake.count ?? this.beforeRest.lines;
  }

  get formats(): string[] {
    const { exported } = this.options;
    // An export's records reach the envelopes as JSON, whatever they were in the source.
    const found = [...(this.front?.unwrapper.formats ?? this.beforeRest.formats)].filter(
      (format) => !exported || format !== 'json',
    );
    const formats = exported ? [...found, exported].sort() : found.length > 0 ? found.sort() : ['plain'];
    return this.reverser ? [...formats, 'newest-first'] : formats;
  }

  write(chunk: Buffer): void {
    const { intake } = this.front ?? this.wake();
    this.endsLine = chunk.at(-1) === NEWLINE;
    intake.write(chunk);
    this.lastRead = null;
    this.noteTruncations(intake);
  }

  read(text: string, line: number, plain: boolean): ReadRecord | null {
    this.lastRead = null;
    this.check.add(text, line, plain);
    this.unwrapper.line(text, line, plain);
    return this.lastRead;
  }

  add(entry: Entry, event: Event | null): void {
    if (entry.prefix === 'none') noteIfWrapped(entry.text, this.name, entry.line, this.context.notes);
    if (this.overlaps) this.overlaps.add(entry, event);
    else this.place(entry, event);
  }

  /** For a source that has gone quiet: some formats show that a record is complete only by starting the next. */
  settle(): void {
    this.front?.unwrapper.flush();
    this.overlaps?.settle();
  }

  /** For one of thousands of quiet sources, on the plain path. It keeps its line count and its time, and little else. */
  rest(): void {
    const { front } = this;
    if (!front || !this.endsLine || !this.options.plain) return;
    front.unwrapper.end();
    this.overlaps?.settle();
    this.check.rest();
    this.beforeRest.lines = front.intake.count;
    this.beforeRest.formats = [...front.unwrapper.formats];
    this.front = this.lastRead = null;
    this.truncationsNoted = 0;
  }

  end(): void {
    for (const steps = this.ending(); !steps.next().done;);
  }

  /** Ends the source. All entries of a newest-first log come only now, so the caller can pause between blocks. */
  *ending(): Generator<void> {
    if (this.front) {
      this.front.intake.end();
      this.noteTruncations(this.front.intake);
      this.front.unwrapper.end();
    }
    for (const block of this.reverser?.blocks() ?? []) {
      for (const record of block) this.builder.add(record);
      yield;
    }
    this.overlaps?.settle();
  }

  private wake(): Front {
    const { name, file, builder, reverser, beforeRest } = this;
    const { notes, accelerator } = this.context;
    const { live = false, plain, exported } = this.options;
    const sink = (record: LogRecord): void => void (this.lastRead = { record, prefix: builder.add(record) });
    const unwrapper = new Unwrapper(
      name,
      notes,
      file,
      reverser?.add.bind(reverser) ?? sink,
      accelerator?.journalFields,
    );
    unwrapper.onStatus = (status) => this.addStatus(status);
    for (const format of beforeRest.formats) unwrapper.formats.add(format);
    const read = (text: string, line: number, bytes: DataView | null = null): void =>
      void this.read(text, line, accelerator !== null && bytes !== null);
    const intake =
      accelerator && !plain && !reverser && !exported
        ? accelerator.intake(this, live)
        : new LineSplitter(exported ? numberedLines(read) : read, beforeRest.lines);
    return (this.front = { unwrapper, intake });
  }

  private addStatus({ fact, line, text, time, age }: StatusLine): void {
    const { context, name: source, file: origin } = this;
    const { clocks } = context;
    const clock = time === null ? (this.undated ??= clocks.addUnclocked(source)) : clocks.utc;
    const logLine = { clock, stamp: time ?? -age, order: clocks.nextOrder(), source, line, text };
    context.add({ ...logLine, origin, message: text, rank: '', prefix: 'none', fact });
  }

  private place(entry: Entry, event: Event | null): void {
    this.placer.add(entry);
    this.context.add(entry, event);
  }

  private noteTruncations(intake: Intake): void {
    const { name } = this;
    if (intake.truncated === this.truncationsNoted) return;
    this.context.notes.add(
      'line-limit',
      (count) => `${name}: ${plural(count, 'line')} truncated at the limit of ${LIMITS.lineBytes / 2 ** 20} MiB.`,
      { subject: name, count: intake.truncated - this.truncationsNoted },
    );
    this.truncationsNoted = intake.truncated;
  }
}
