import type { Entry, Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import { sum } from '../../util/sum.js';

const STEP = 10_000;
const SPARK_STEPS = 30;
const KEPT_STEPS = 90;

interface PulseStep {
  backlog: number | null;
  newTokens: number;
  cachedTokens: number;
}

/** One worker's last quarter of an hour. The tracker's own series grow too coarse for a live view within hours. */
export class Pulse {
  /** The last batch line, and when it arrived by the wall clock. */
  last: { moment: Moment; arrived: number } | null = null;
  private readonly steps = new Map<number, PulseStep>();

  add(entry: Entry, { newTokens, cachedTokens }: Batch, backlogSeconds: number, arrived: number): void {
    this.last = { moment: entry, arrived };
    const index = Math.floor(entry.stamp / STEP);
    let step = this.steps.get(index);
    if (!step) {
      for (const old of this.steps.keys()) if (Math.abs(index - old) >= KEPT_STEPS) this.steps.delete(old);
      this.steps.set(index, (step = { backlog: null, newTokens: 0, cachedTokens: 0 }));
    }
    if (backlogSeconds >= 0) step.backlog = Math.max(step.backlog ?? 0, backlogSeconds);
    step.newTokens += newTokens || 0;
    step.cachedTokens += cachedTokens || 0;
  }

  /** The five minutes up to `quiet` milliseconds after the last batch line. */
  backlog(quiet: number): (number | null)[] {
    const end = Math.floor(((this.last?.moment.stamp ?? 0) + quiet) / STEP);
    return Array.from({ length: SPARK_STEPS }, (_, at) => this.steps.get(end - SPARK_STEPS + 1 + at)?.backlog ?? null);
  }

  cacheHitShare(): number | null {
    const steps = [...this.steps.values()];
    const cached = sum(steps, ({ cachedTokens }) => cachedTokens);
    const all = cached + sum(steps, ({ newTokens }) => newTokens);
    return all > 0 ? cached / all : null;
  }
}
