import type { SourceSummary } from '../../../model/analysis.js';
import type { Entry } from '../../../model/entry.js';
import { describeError } from '../../../util/errors.js';
import { BLOCK_BYTES } from '../../../sources/lines.js';
import type { Log } from '../../../input/logs.js';
import type { SeenLines } from '../../../input/overlap/ledger.js';
import { summaryOf, wantedFrom } from '../../../input/read-sources.js';
import { SourceReader, type ReadContext } from '../../../input/source-reader.js';
import { canGrow, FollowedFile } from './follow-file.js';
import type { OpenFiles } from './open-files.js';

/** A pipe cannot say where its old lines end. It counts as caught up once it has been waited for this long in all. */
export const PIPE_PATIENCE = 1000;
/** After this long without a byte, a record that is still being assembled is taken to be whole. */
const SETTLE_DELAY = 500;

/** What the feeds of one watch share. */
export interface Surroundings extends Omit<ReadContext, 'add'> {
  files: OpenFiles;
  /** There are so many logs that each must take as little memory as it can. */
  crowded: boolean;
  seenLines: SeenLines;
  onChange(feed: Feed): void;
}

/** One log that is being followed. It reads a chunk ahead, and no further until those entries are taken. */
export class Feed {
  ended = false;
  /** All that the source held at the start has been read, so other sources need not wait for it. */
  caughtUp = false;
  private entries: Entry[] = [];
  private taken = 0;
  private resume: (() => void) | null = null;
  private waited = 0;
  private settling: NodeJS.Timeout | undefined;
  private reader: SourceReader;
  private earlierLines = 0;

  constructor(
    readonly log: Log,
    private readonly around: Surroundings,
  ) {
    this.reader = this.newReader();
  }

  get next(): Entry | undefined {
    return this.entries[this.taken];
  }

  take(): Entry {
    const entry = this.entries[this.taken++] as Entry;
    if (this.taken === this.entries.length) {
      this.entries = [];
      this.taken = 0;
      this.resume?.();
    }
    return entry;
  }

  /** Never rejects: a failure ends the feed, and is in its summary. */
  async run(): Promise<void> {
    const { log } = this;
    const isPlainFile = log.source.isFile && !log.binary && !log.exported && !log.newestFirst;
    try {
      if (isPlainFile && canGrow(log.source.name)) await this.follow();
      else await this.readOnce();
    } catch (error) {
      log.error = describeError(error);
    }
    this.reader.rest();
    clearTimeout(this.settling);
    this.ended = true;
    this.catchUp();
  }

  summary(): SourceSummary {
    const summary = summaryOf(this.log, this.reader);
    return { ...summary, lines: this.earlierLines + summary.lines };
  }

  private newReader(): SourceReader {
    const { source, exported, newestFirst } = this.log;
    const { clocks, notes, accelerator, seenLines, crowded } = this.around;
    const context = { clocks, notes, accelerator, add: (entry: Entry) => void this.entries.push(entry) };
    const options = { live: true, plain: crowded, seenLines, exported, newestFirst };
    return new SourceReader(source.name, wantedFrom(source, context), options);
  }

  private async follow(): Promise<void> {
    const { files } = this.around;
    files.followed++;
    for (;;) {
      const file = new FollowedFile(this.log.source.name, files);
      try {
        while (!files.signal.aborted && (await this.step(file)));
      } finally {
        await files.release(file);
        await this.endReader();
      }
      if (files.signal.aborted) return;
      // Line numbers start again with the new file.
      this.earlierLines = this.summary().lines;
      this.reader = this.newReader();
    }
  }

  /** False once the file has been rotated or truncated. */
  private async step(file: FollowedFile): Promise<boolean> {
    const chunk = await file.next();
    if (chunk === 'ended') return false;
    if (chunk !== 'unchanged') await this.write(chunk);
    else {
      if (!this.around.files.holds(file)) this.reader.rest();
      if (!this.caughtUp || this.next) this.catchUp();
      await this.around.files.pause(file);
    }
    return true;
  }

  private async readOnce(): Promise<void> {
    let stopWaiting = this.startWaiting();
    try {
      for await (const chunk of this.log.chunks()) {
        stopWaiting();
        await this.write(chunk);
        stopWaiting = this.startWaiting();
      }
    } finally {
      stopWaiting();
      await this.endReader();
    }
  }

  private async write(chunk: Buffer): Promise<void> {
    clearTimeout(this.settling);
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) {
      this.reader.write(chunk.subarray(at, at + BLOCK_BYTES));
      await this.drained();
    }
    this.settling = setTimeout(this.settle, SETTLE_DELAY);
  }

  private readonly settle = (): void => {
    this.reader.settle();
    this.settling = undefined;
    this.around.onChange(this);
  };

  private async endReader(): Promise<void> {
    clearTimeout(this.settling);
    for (const steps = this.reader.ending(); !steps.next().done;) await this.drained();
    this.around.onChange(this);
  }

  private async drained(): Promise<void> {
    if (!this.next) return;
    const drained = new Promise<void>((resolve) => (this.resume = resolve));
    this.around.onChange(this);
    await drained;
  }

  private startWaiting(): () => void {
    if (this.caughtUp || this.log.source.reopens) return () => {};
    const since = performance.now();
    const timer = setTimeout(() => this.catchUp(), Math.max(PIPE_PATIENCE - this.waited, 0));
    return () => {
      this.waited += performance.now() - since;
      clearTimeout(timer);
    };
  }

  private catchUp(): void {
    this.caughtUp = true;
    this.around.onChange(this);
  }
}
