import { RESOLVED, type Clock, type Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import { SERIES, type Gauges, type SeriesView } from '../../model/observed.js';
import { Allowance } from './allowance.js';
import type { Totals } from './rank-totals.js';

/** A row takes some 150 bytes. */
const ROWS = { most: 720, fewest: 90, ofAll: 36_000 };
const column = (name: (typeof SERIES)[number]): number => SERIES.indexOf(name);
const BACKLOG = column('backlogSeconds');
const QUEUE = column('queue');
const HANDSHAKE_QUEUE = column('handshakeQueue');
const TRANSFER_QUEUE = column('transferQueue');
const PREFILL_THROUGHPUT = column('prefillThroughput');
const DECODE_THROUGHPUT = column('decodeThroughput');
const KV_USAGE = column('kvUsage');
/** This column and those after it are sums. The earlier ones are peaks. */
const NEW_TOKENS = column('newTokens');
const CACHED_TOKENS = column('cachedTokens');
const RUNNING_SECONDS = column('runningSeconds');
const TIMED_TOKENS = column('timedTokens');
const FAILURES = column('failures');

type Rows = ReturnType<SeriesView['rows']>;

interface SeriesRow extends Moment {
  values: number[];
}

/** A stretch whose backlog the drain showed to be this many times the estimate. */
interface Correction {
  from: number;
  to: number;
  factor: number;
}

/** One worker's chart data. When the rows run out, the step doubles, and peaks survive that. */
export class Series implements SeriesView {
  stepMs = 1000;
  /** Each step's row. The rows' values lie end to end, which takes half the memory of an array for each. */
  private byStep = new Map<number, number>();
  private clocks: Clock[] = [];
  private values: number[] = [];
  private currentStep = NaN;
  private current = 0;
  private corrections: readonly Correction[] = [];
  private sorted: Rows | null = null;

  constructor(private readonly allowance = new Allowance()) {}

  /** The rows of several, one after the other, at the coarsest of their steps. */
  static joined(parts: readonly SeriesView[]): SeriesView {
    const joined = new Series();
    joined.stepMs = Math.max(...parts.map(({ stepMs }) => stepMs));
    for (const { time, values } of parts.flatMap((part) => part.rows()))
      joined.merge({ clock: RESOLVED, stamp: time, order: 0 }, values);
    return joined;
  }

  addBatch(at: Moment, batch: Batch, totals: Totals, gauges: Gauges): void {
    this.moveTo(at);
    this.raise(BACKLOG, gauges.backlogSeconds);
    this.raise(QUEUE, totals.queue);
    this.raise(HANDSHAKE_QUEUE, totals.handshakeQueue);
    this.raise(TRANSFER_QUEUE, totals.transferQueue);
    this.raise(batch.phase === 'prefill' ? PREFILL_THROUGHPUT : DECODE_THROUGHPUT, totals.throughput);
    this.raise(KV_USAGE, batch.kvUsage);
    this.increase(NEW_TOKENS, batch.newTokens);
    this.increase(CACHED_TOKENS, batch.cachedTokens);
    this.increase(RUNNING_SECONDS, gauges.runningSeconds);
    this.increase(TIMED_TOKENS, gauges.timedTokens);
  }

  addFailure(at: Moment): void {
    this.moveTo(at);
    this.increase(FAILURES, 1);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    const { stepMs, currentStep } = this;
    const kept = this.stored().filter(
      ({ clock, stamp }) => stamp === currentStep * stepMs || isRecent({ clock, stamp: stamp + stepMs, order: 0 }),
    );
    if (kept.length < this.byStep.size) this.rebuild(kept);
  }

  /** Rows are worked out once for each diagnosis, because the clocks may have been aligned anew. */
  refresh(corrections: readonly Correction[]): void {
    this.corrections = corrections;
    this.sorted = null;
  }

  rows(): Rows {
    return (this.sorted ??= this.stored()
      .filter(({ clock }) => clock.kind !== 'none')
      .map(({ clock, stamp, values }) => this.corrected(clock.resolve(stamp), values))
      .sort((a, b) => a.time - b.time));
  }

  eachKvUsage(visit: (time: number, usage: number) => void): void {
    this.byStep.forEach((row, step) => {
      const clock = this.clocks[row] as Clock;
      if (clock.kind !== 'none')
        visit(clock.resolve(step * this.stepMs), this.values[row * SERIES.length + KV_USAGE] as number);
    });
  }

  private corrected(time: number, values: readonly number[]): { time: number; values: readonly number[] } {
    const factor = this.corrections.find(({ from, to }) => time + this.stepMs > from && time <= to)?.factor;
    return { time, values: factor === undefined ? values : values.with(BACKLOG, (values[BACKLOG] as number) * factor) };
  }

  private stored(): SeriesRow[] {
    return [...this.byStep].map(([step, row]) => ({
      clock: this.clocks[row] as Clock,
      stamp: step * this.stepMs,
      order: 0,
      values: this.values.slice(row * SERIES.length, (row + 1) * SERIES.length),
    }));
  }

  private rebuild(rows: readonly SeriesRow[]): void {
    [this.byStep, this.clocks, this.values, this.currentStep] = [new Map<number, number>(), [], [], NaN];
    for (const row of rows) this.merge(row, row.values);
  }

  private merge(at: Moment, values: readonly number[]): void {
    this.moveTo(at);
    values.forEach((value, index) => (index < NEW_TOKENS ? this.raise(index, value) : this.increase(index, value)));
  }

  private moveTo({ clock, stamp }: Moment): void {
    if (Math.floor(stamp / this.stepMs) === this.currentStep) return;
    while (this.byStep.size >= this.allowance.share(ROWS)) {
      const rows = this.stored();
      this.stepMs *= 2;
      this.rebuild(rows);
    }
    this.currentStep = Math.floor(stamp / this.stepMs);
    if (!this.byStep.has(this.currentStep)) {
      this.byStep.set(this.currentStep, this.clocks.push(clock) - 1);
      this.values.push(...SERIES.map(() => NaN));
    }
    this.current = (this.byStep.get(this.currentStep) as number) * SERIES.length;
  }

  private raise(index: number, value: number): void {
    const { values, current } = this;
    if (value >= 0 && !((values[current + index] as number) >= value)) values[current + index] = value;
  }

  private increase(index: number, value: number): void {
    const { values, current } = this;
    if (value >= 0) values[current + index] = (values[current + index] || 0) + value;
  }
}
