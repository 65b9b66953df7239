import type { SourceSummary } from '../../model/analysis.js';
import type { Entry } from '../../model/entry.js';
import { describeError } from '../../text/errors.js';
import { kernelOnly } from '../read-sources.js';
import { SourceReader, type ReadContext } from '../source-reader.js';
import { untilAborted, type Chunks } from './chunks.js';
import { decode } from './decode.js';
import { canGrow, followFile } from './follow-file.js';
import type { Source } from './source.js';

/** A pipe cannot say where its old lines end. It counts as caught up once it has been waited for this long in all. */
const PIPE_PATIENCE = 1000;
/** After this long without a byte, a record that is still being assembled is taken to be whole. */
const SETTLE_DELAY = 500;

/** One source that is being followed. It reads a chunk ahead, and no further until those entries are taken. */
export class Feed {
  ended = false;
  /** All that the source held at the start has been read, so other sources need not wait for it. */
  caughtUp = false;
  private entries: Entry[] = [];
  private taken = 0;
  private resume = (): void => {};
  private waited = 0;
  private reader: SourceReader;
  private earlierLines = 0;
  private readonly context: ReadContext;

  constructor(
    readonly source: Source,
    { clocks, notes, accelerator }: ReadContext,
    private readonly signal: AbortSignal,
    private readonly onChange: () => void,
  ) {
    const context = { clocks, notes, accelerator, add: (entry: Entry) => void this.entries.push(entry) };
    this.context = source.kernelOnly ? kernelOnly(context) : context;
    this.reader = new SourceReader(source.name, this.context, { live: true });
  }

  get next(): Entry | undefined {
    return this.entries[this.taken];
  }

  take(): Entry {
    const entry = this.entries[this.taken++] as Entry;
    if (this.taken === this.entries.length) {
      this.entries = [];
      this.taken = 0;
      this.resume();
    }
    return entry;
  }

  /** Never rejects: a failure ends the feed, and is in its summary. */
  async run(): Promise<void> {
    const { source, signal } = this;
    try {
      if (source.reopens && (await canGrow(source.name))) await this.follow();
      else await this.read(source.open());
    } catch (error) {
      if (!signal.aborted) this.reader.error = describeError(error);
    }
    this.ended = true;
    this.catchUp();
  }

  summary(): SourceSummary {
    const summary = this.reader.summary();
    return { ...summary, lines: this.earlierLines + summary.lines };
  }

  private async follow(): Promise<void> {
    const { source, signal } = this;
    for (;;) {
      await this.read(followFile(source.name, signal, () => this.catchUp()));
      if (signal.aborted) return;
      // Line numbers start again with the new file.
      this.earlierLines = this.summary().lines;
      this.reader = new SourceReader(source.name, this.context, { live: true });
    }
  }

  private async read(raw: Chunks): Promise<void> {
    const { source, reader } = this;
    let stopTimers = this.startTimers();
    try {
      for await (const chunk of decode(untilAborted(raw, this.signal), source.name, this.context.notes)) {
        stopTimers();
        reader.write(chunk);
        if (this.next) {
          const drained = new Promise<void>((resolve) => (this.resume = resolve));
          this.onChange();
          await drained;
        }
        stopTimers = this.startTimers();
      }
    } finally {
      stopTimers();
      reader.end();
    }
  }

  /** These run while the source is waited for. */
  private startTimers(): () => void {
    const since = performance.now();
    const settle = (): void => {
      this.reader.settle();
      this.onChange();
    };
    const timers = [setTimeout(settle, SETTLE_DELAY)];
    if (!this.caughtUp && !this.source.reopens) {
      if (this.waited >= PIPE_PATIENCE) this.catchUp();
      else timers.push(setTimeout(() => this.catchUp(), PIPE_PATIENCE - this.waited));
    }
    return () => {
      this.waited += performance.now() - since;
      timers.forEach(clearTimeout);
    };
  }

  private catchUp(): void {
    this.caughtUp = true;
    this.onChange();
  }
}
