import type { Entry } from '../model/entry.js';
import { Notes } from '../text/notes.js';
import { EntryBuilder } from './entries.js';
import type { LogRecord } from './record/record.js';
import { Unwrapper } from './envelopes/unwrap.js';
import { LineSplitter, numberedLines } from '../sources/lines.js';
import { fileOrigin } from '../sources/rotation.js';
import { Clocks } from './time/clocks.js';
import { hasYear, nanosecondsOf } from '../time/stamps.js';

const ENOUGH_STEPS = 12;
const SMALLEST_STEP = 2000;
const MAX_LINES = 20_000;
const MAX_BYTES = 8 * 1024 * 1024;

class StampSteps {
  forward = 0;
  backward = 0;

  /** A few steps back are normal, where processes share a file. */
  get runBackward(): boolean {
    return this.backward > 3 * this.forward && this.backward >= 2;
  }

  add(step: number): void {
    if (step > 0) this.forward++;
    if (step < 0) this.backward++;
  }
}

/** Looks at the start of a source for what must be known before the tracker: when it begins and which way it runs. */
export class Survey {
  firstStamp = Infinity;
  private readonly steps = new StampSteps();
  /** A collector stamps lines in order, so its smallest steps count. They decide for a copy of a few seconds. */
  private readonly envelopeSteps = new StampSteps();
  private readonly lastStamps = new Map<string, number>();
  private lastEnvelope = { stamp: NaN, nanoseconds: 0 };
  private line = '';
  private readonly splitter: LineSplitter;

  constructor(source: string, numbered: boolean) {
    const builder = new EntryBuilder(source, new Clocks(undefined), (entry) => this.observe(entry));
    const unwrapper = new Unwrapper(source, new Notes(), fileOrigin(source), (record) => {
      this.observeEnvelope(record);
      builder.add(record);
    });
    const read = (text: string, line: number, bytes: DataView | null = null): void => {
      if (!this.decided && this.splitter.count <= MAX_LINES) unwrapper.line((this.line = text), line, bytes !== null);
    };
    this.splitter = new LineSplitter(numbered ? numberedLines(read) : read);
  }

  get newestFirst(): boolean {
    return this.steps.runBackward || (this.steps.forward === 0 && this.envelopeSteps.runBackward);
  }

  /** True once it has seen enough. */
  write(chunk: Buffer, bytes: number): boolean {
    this.splitter.write(chunk);
    return this.decided || this.splitter.count >= MAX_LINES || bytes >= MAX_BYTES;
  }

  private get decided(): boolean {
    return this.steps.forward + this.steps.backward >= ENOUGH_STEPS;
  }

  private observe({ clock, stamp, origin }: Entry): void {
    if (clock.kind === 'none') return;
    if (this.firstStamp === Infinity || (!hasYear(this.firstStamp) && hasYear(stamp))) this.firstStamp = stamp;
    // One writer at a time, and only steps that are more than jitter between its stamps and its envelope's.
    const key = `${clock.kind} ${hasYear(stamp)} ${origin.key}`;
    const step = stamp - (this.lastStamps.get(key) ?? NaN);
    if (Math.abs(step) < SMALLEST_STEP) return;
    this.steps.add(step);
    this.lastStamps.set(key, stamp);
  }

  private observeEnvelope({ stamp }: LogRecord): void {
    if (Number.isNaN(stamp) || this.steps.forward > 0) return;
    const { lastEnvelope: last } = this;
    const nanoseconds = nanosecondsOf(this.line);
    if (!Number.isNaN(last.stamp)) this.envelopeSteps.add(stamp - last.stamp || nanoseconds - last.nanoseconds);
    this.lastEnvelope = { stamp, nanoseconds };
  }
}
