import type { Entry } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Peak, WindowFigures } from '../../model/observed.js';
import { copyLine } from '../../privacy/copy.js';

type Counts = Record<string, number>;

/** How much some running counts grew on lines outside `--since` and `--until`. They are read only at the window's edges. */
export class OutsideCounts {
  private closed: Counts = {};
  private atLeaving: Counts | null = null;

  constructor(private readonly read: () => object) {}

  get isOutside(): boolean {
    return this.atLeaving !== null;
  }

  /** Call it before the line is counted. */
  note({ outside }: Entry): void {
    if (outside) this.atLeaving ??= this.now();
    else if (this.atLeaving) [this.closed, this.atLeaving] = [this.counts(), null];
  }

  counts(): Counts {
    const { closed, atLeaving } = this;
    if (!atLeaving) return closed;
    const grown = Object.entries(this.now()).map(([key, now]) => [
      key,
      (closed[key] ?? 0) + now - (atLeaving[key] ?? 0),
    ]);
    return Object.fromEntries(grown) as Counts;
  }

  private now(): Counts {
    return Object.fromEntries(Object.entries(this.read()).filter(([, value]) => typeof value === 'number'));
  }
}

/** A worker's figures within the window. The rules go by its `stats`, which cover the whole log. */
export class WindowTally extends OutsideCounts implements WindowFigures {
  seen = false;
  readonly peaks: WindowFigures['peaks'] = { peakQueue: null, peakKvUsage: null, peakBacklog: null };

  override note(entry: Entry): void {
    super.note(entry);
    this.seen ||= !entry.outside && entry.clock.kind !== 'none';
  }

  addBatch(entry: Entry, { queue, kvUsage }: Batch, backlogSeconds: number): void {
    if (entry.outside) return;
    const { peaks } = this;
    peaks.peakQueue = higher(peaks.peakQueue, queue, entry);
    peaks.peakKvUsage = higher(peaks.peakKvUsage, kvUsage, entry);
    peaks.peakBacklog = higher(peaks.peakBacklog, backlogSeconds, entry);
  }
}

export function higher(peak: Peak | null, value: number, logLine: Peak['logLine']): Peak | null {
  return value > (peak ? peak.value : -1) ? { value, logLine: copyLine(logLine) } : peak;
}
