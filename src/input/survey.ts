import type { Entry } from '../model/entry.js';
import { Notes } from '../text/notes.js';
import { EntryBuilder } from './entries.js';
import { Unwrapper } from './envelopes/unwrap.js';
import { LineSplitter } from './lines.js';
import { fileOrigin } from './sources/rotation.js';
import { Clocks } from './time/clocks.js';
import { hasYear } from './time/stamps.js';

const ENOUGH_STEPS = 12;
const SMALLEST_STEP = 2000;
const MAX_LINES = 20_000;
const MAX_BYTES = 8 * 1024 * 1024;

/** Looks at the start of a source for what must be known before the fold: when it begins and which way it runs. */
export class Survey {
  firstStamp = Infinity;
  private forward = 0;
  private backward = 0;
  private readonly lastStamps = new Map<string, number>();
  private readonly splitter: LineSplitter;

  constructor(source: string) {
    const builder = new EntryBuilder(source, new Clocks(undefined), (entry) => this.observe(entry));
    const unwrapper = new Unwrapper(source, new Notes(), fileOrigin(source), (record) => builder.add(record));
    this.splitter = new LineSplitter((text, line, bytes) => {
      if (!this.decided && line <= MAX_LINES) unwrapper.line(text, line, bytes !== null);
    });
  }

  /** A few steps back are normal, where processes share a file. */
  get newestFirst(): boolean {
    return this.backward > 3 * this.forward && this.backward >= 2;
  }

  /** True once it has seen enough. */
  write(chunk: Buffer, bytes: number): boolean {
    this.splitter.write(chunk);
    return this.decided || this.splitter.count >= MAX_LINES || bytes >= MAX_BYTES;
  }

  private get decided(): boolean {
    return this.forward + this.backward >= ENOUGH_STEPS;
  }

  private observe({ clock, stamp, origin }: Entry): void {
    if (clock.kind === 'none') return;
    if (this.firstStamp === Infinity || (!hasYear(this.firstStamp) && hasYear(stamp))) this.firstStamp = stamp;
    // One writer at a time, and only steps that are more than jitter between its stamps and its envelope's.
    const key = `${clock.kind} ${hasYear(stamp)} ${origin.key}`;
    const step = stamp - (this.lastStamps.get(key) ?? NaN);
    if (Math.abs(step) < SMALLEST_STEP) return;
    if (step > 0) this.forward++;
    if (step < 0) this.backward++;
    this.lastStamps.set(key, stamp);
  }
}
