import { elapsed, type Mark } from '../model/entry.js';
import type { WorkSpan } from '../model/observed.js';
import { keep } from '../text/keep.js';

const PAUSE = 10_000;
const MAX_SPANS = 400;

/** When a worker was doing real work. Past the limit the shortest pauses are forgotten, and a hang is not one of those. */
export class WorkSpans {
  spans: WorkSpan[] = [];
  private current: WorkSpan | null = null;
  private bridged = false;

  /** The work went on in lines that were not fetched, so the time until the next line is no pause. */
  bridge(): void {
    this.bridged = true;
  }

  add(mark: Mark): void {
    const gap = this.bridged ? 0 : this.current ? elapsed(this.current.to, mark) : NaN;
    this.bridged = false;
    if (this.current && Math.abs(gap) <= PAUSE) {
      this.current.to = mark;
      return;
    }
    this.interrupt();
    if (this.spans.length >= MAX_SPANS) this.closeShortPauses();
    const from = keep(mark);
    this.spans.push((this.current = { from, to: from }));
  }

  interrupt(): void {
    if (this.current) this.current.to = keep(this.current.to);
    this.current = null;
  }

  private closeShortPauses(): void {
    const pauses = this.spans.map(
      (span, index) => Math.abs(elapsed(this.spans[index - 1]?.to ?? span.from, span.from)) || 0,
    );
    const shortest = pauses.map((_, index) => index).sort((a, b) => (pauses[a] as number) - (pauses[b] as number));
    const closed = new Set(shortest.slice(0, MAX_SPANS / 2));
    const merged: WorkSpan[] = [];
    this.spans.forEach((span, index) => {
      const previous = merged.at(-1);
      if (previous && closed.has(index)) previous.to = span.to;
      else merged.push(span);
    });
    this.spans = merged;
  }
}
