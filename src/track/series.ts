import type { Clock, Moment } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import { SERIES, type SeriesView } from '../model/observed.js';
import type { Totals } from './rank-totals.js';

const MAX_ROWS = 720;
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
const FAILURES = column('failures');
const RESOLVED: Clock = { kind: 'utc', resolve: (stamp) => stamp, witness() {} };

function raise(row: number[], index: number, value: number): void {
  if (value >= 0 && !((row[index] as number) >= value)) row[index] = value;
}

function increase(row: number[], index: number, value: number): void {
  if (value >= 0) row[index] = (row[index] || 0) + value;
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
  private byStep = new Map<number, { clock: Clock; values: number[] }>();
  private currentStep = NaN;
  private current: number[] = [];
  private corrections: readonly Correction[] = [];
  private sorted: ReturnType<SeriesView['rows']> | null = null;

  /** The rows of several, one after the other, at the coarsest of their steps. */
  static joined(parts: readonly SeriesView[]): SeriesView {
    const joined = new Series();
    joined.stepMs = Math.max(...parts.map(({ stepMs }) => stepMs));
    for (const { time, values } of parts.flatMap((part) => part.rows())) {
      const row = joined.rowAt({ clock: RESOLVED, stamp: time, order: 0 });
      values.forEach((value, index) => (index < NEW_TOKENS ? raise : increase)(row, index, value));
    }
    return joined;
  }

  addBatch(at: Moment, batch: Batch, totals: Totals, backlogSeconds: number): void {
    const row = this.rowAt(at);
    raise(row, BACKLOG, backlogSeconds);
    raise(row, QUEUE, totals.queue);
    raise(row, HANDSHAKE_QUEUE, totals.handshakeQueue);
    raise(row, TRANSFER_QUEUE, totals.transferQueue);
    raise(row, batch.phase === 'prefill' ? PREFILL_THROUGHPUT : DECODE_THROUGHPUT, totals.throughput);
    raise(row, KV_USAGE, batch.kvUsage);
    increase(row, NEW_TOKENS, batch.newTokens);
    increase(row, CACHED_TOKENS, batch.cachedTokens);
  }

  addFailure(at: Moment): void {
    increase(this.rowAt(at), FAILURES, 1);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const [step, { clock }] of this.byStep) {
      if (step !== this.currentStep && !isRecent({ clock, stamp: (step + 1) * this.stepMs, order: 0 }))
        this.byStep.delete(step);
    }
  }

  /** Rows are worked out once for each diagnosis, because the clocks may have been aligned anew. */
  refresh(corrections: readonly Correction[]): void {
    this.corrections = corrections;
    this.sorted = null;
  }

  rows(): { time: number; values: readonly number[] }[] {
    return (this.sorted ??= [...this.byStep]
      .filter(([, { clock }]) => clock.kind !== 'none')
      .map(([step, { clock, values }]) => this.corrected(clock.resolve(step * this.stepMs), values))
      .sort((a, b) => a.time - b.time));
  }

  private corrected(time: number, values: readonly number[]): { time: number; values: readonly number[] } {
    const factor = this.corrections.find(({ from, to }) => time + this.stepMs > from && time <= to)?.factor;
    return { time, values: factor === undefined ? values : values.with(BACKLOG, (values[BACKLOG] as number) * factor) };
  }

  private rowAt({ clock, stamp }: Moment): number[] {
    if (Math.floor(stamp / this.stepMs) === this.currentStep) return this.current;
    while (this.byStep.size >= MAX_ROWS) this.coarsen();
    this.currentStep = Math.floor(stamp / this.stepMs);
    const row = this.byStep.get(this.currentStep) ?? { clock, values: SERIES.map(() => NaN) };
    this.byStep.set(this.currentStep, row);
    return (this.current = row.values);
  }

  private coarsen(): void {
    const merged: typeof this.byStep = new Map();
    for (const [step, row] of this.byStep) {
      const target = merged.get(Math.floor(step / 2));
      if (target)
        row.values.forEach((value, index) => (index < NEW_TOKENS ? raise : increase)(target.values, index, value));
      else merged.set(Math.floor(step / 2), row);
    }
    this.byStep = merged;
    this.stepMs *= 2;
  }
}
