import { elapsed, type LogLine } from '../../model/entry.js';
import type { Run, WorkSpan } from '../../model/observed.js';
import { copyLine } from '../../privacy/copy.js';
import type { Runs } from './runs.js';

const PAUSE = 10_000;
const MAX_SPANS = 400;

type OpenSpan = WorkSpan & { run: Run };

/**
 * When a worker was doing real work. Past the limit the shortest pauses are forgotten, and a hang is not one of those.
 * Nor is the pause after a run that is still kept, however short: it is that run's downtime.
 */
export class WorkSpans {
  spans: OpenSpan[] = [];
  private room = MAX_SPANS;
  private current: WorkSpan | null = null;
  private bridged = false;

  /** The work went on in lines that were not fetched, so the time until the next line is no pause. */
  bridge(): void {
    this.bridged = true;
  }

  add(logLine: LogLine, { current: run, all: runs }: Runs): void {
    const gap = this.bridged ? 0 : this.current ? elapsed(this.current.to, logLine) : NaN;
    this.bridged = false;
    if (this.current && Math.abs(gap) <= PAUSE) {
      this.current.to = logLine;
      return;
    }
    this.interrupt();
    if (this.spans.length >= this.room) this.closeShortPauses(new Set(runs));
    const from = copyLine(logLine);
    const span = { from, to: from, run };
    this.spans.push(span);
    this.current = span;
  }

  interrupt(): void {
    if (this.current) this.current.to = copyLine(this.current.to);
    this.current = null;
  }

  private closeShortPauses(runs: ReadonlySet<Run>): void {
    const pauses = this.spans.map(
      (span, index) => Math.abs(elapsed(this.spans[index - 1]?.to ?? span.from, span.from)) || 0,
    );
    const endsRun = (span: OpenSpan | undefined, next: OpenSpan): boolean =>
      !span || (span.run !== next.run && runs.has(span.run));
    const shortest = this.spans
      .flatMap((span, index) => (endsRun(this.spans[index - 1], span) ? [] : index))
      .sort((a, b) => (pauses[a] as number) - (pauses[b] as number));
    const closed = new Set(shortest.slice(0, -MAX_SPANS / 2));
    const merged: OpenSpan[] = [];
    this.spans.forEach((span, index) => {
      const previous = merged.at(-1);
      if (previous && closed.has(index)) Object.assign(previous, { to: span.to, run: span.run });
      else merged.push(span);
    });
    this.spans = merged;
    this.room = merged.length + MAX_SPANS / 2;
  }
}
