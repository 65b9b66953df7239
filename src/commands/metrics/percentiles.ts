import { compareNames } from '../../text/wording.js';
import type { BatchRow, Figure, PhaseSpreads, Spread } from './batch-row.js';
import { significant } from '../../util/significant.js';

const SUMMARISED: readonly Figure[] = [
  'queue',
  'backlog_seconds',
  'pending_tokens',
  'handshake_queue',
  'transfer_queue',
  'running',
  'kv_usage',
  'new_tokens',
  'throughput',
  'ms_per_token',
  'accept_length',
];

/** Counts values by their first three digits: at most 900 counters for each power of ten, however long the log. */
class Histogram {
  private readonly counts = new Map<number, number>();
  private total = 0;
  private max = -Infinity;

  add(value: number): void {
    const bin = Number.isInteger(value) && value < 1000 ? value : significant(value, 3);
    this.counts.set(bin, (this.counts.get(bin) ?? 0) + 1);
    this.total++;
    this.max = Math.max(this.max, value);
  }

  /** By nearest rank. The highest bin is shown as the exact maximum, which rounding must neither pass nor miss. */
  spread(figure: Figure): Spread {
    const bins = [...this.counts].sort(([a], [b]) => a - b);
    const percentile = (percent: number): number => {
      let left = Math.ceil((percent * this.total) / 100);
      return bins.slice(0, -1).find(([, count]) => (left -= count) <= 0)?.[0] ?? this.max;
    };
    return { figure, p50: percentile(50), p90: percentile(90), p99: percentile(99), max: this.max };
  }
}

interface PercentileGroup extends Omit<PhaseSpreads, 'spreads'> {
  histograms: Map<Figure, Histogram>;
}

/** The spread of each figure over the batch lines of each worker and phase. */
export class Percentiles {
  private readonly groups = new Map<string, PercentileGroup>();

  add({ worker, phase, figures, repeated }: BatchRow): void {
    if (repeated) return;
    const key = `${phase} ${worker}`;
    const group = this.groups.get(key) ?? { worker, phase, batches: 0, histograms: new Map<Figure, Histogram>() };
    this.groups.set(key, group);
    group.batches++;
    for (const figure of SUMMARISED) {
      if (!Number.isFinite(figures[figure])) continue;
      if (!group.histograms.has(figure)) group.histograms.set(figure, new Histogram());
      group.histograms.get(figure)?.add(figures[figure]);
    }
  }

  list(): PhaseSpreads[] {
    return [...this.groups.values()]
      .sort((a, b) => compareNames(a.worker, b.worker) || compareNames(b.phase, a.phase))
      .map(({ histograms, ...group }) => ({
        ...group,
        spreads: SUMMARISED.flatMap((figure) => histograms.get(figure)?.spread(figure) ?? []),
      }));
  }
}
