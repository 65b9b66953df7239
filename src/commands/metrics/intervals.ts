import { FIGURE_NAMES, FIGURES, type BatchRow } from './batch-row.js';

/** Writers that share a log are a little out of step, so an interval stays open this long after its end. */
const LATENESS = 5000;

interface Interval {
  row: BatchRow;
  /** How many lines, or tokens, each figure stands for. */
  weights: number[];
  lastSource: string;
}

/** Joins the rows of each worker, rank and phase into one for each interval, and passes it on when it is complete. */
export class Intervals {
  /** Rows that have no time, and so no interval. */
  timeless = 0;
  private readonly open = new Map<string, Interval>();
  private sweptAt = NaN;

  constructor(
    private readonly length: number,
    private readonly onRow: (row: BatchRow) => void,
  ) {}

  add(row: BatchRow): void {
    const { time, worker, rank, phase, source } = row;
    if (time < 0) return void this.timeless++;
    if (row.repeated) return;
    if (time !== this.sweptAt) {
      this.sweptAt = time;
      // The last interval of a file stays open: a rotated log goes on in another.
      this.close(
        ({ row: { time: start }, lastSource }) =>
          lastSource === source && (time < start - LATENESS || time >= start + this.length + LATENESS),
      );
    }

    const start = Math.floor(time / this.length) * this.length;
    const key = `${start} ${phase} ${rank} ${worker}`;
    const interval = this.open.get(key) ?? {
      row: { ...row, time: start, other: {}, figures: { ...row.figures } },
      weights: FIGURE_NAMES.map(() => 0),
      lastSource: source,
    };
    this.open.set(key, interval);
    interval.lastSource = source;
    const { figures } = interval.row;
    FIGURE_NAMES.forEach((name, index) => {
      const value = row.figures[name];
      if (Number.isNaN(value)) return;
      const weight = FIGURES[name] === 'mean by tokens' ? row.timedTokens : 1;
      const total = (interval.weights[index] = (interval.weights[index] ?? 0) + weight);
      if (total === weight) figures[name] = value;
      else if (FIGURES[name] === 'sum') figures[name] += value;
      else if (FIGURES[name] === 'max') figures[name] = Math.max(figures[name], value);
      else figures[name] += ((value - figures[name]) * weight) / total;
    });
  }

  end(): void {
    this.close(() => true);
  }

  private close(isComplete: (interval: Interval) => boolean): void {
    const complete = [...this.open].filter(([, interval]) => isComplete(interval));
    for (const [key, { row }] of complete.sort(([, a], [, b]) => a.row.time - b.row.time)) {
      this.open.delete(key);
      for (const name of FIGURE_NAMES) row.figures[name] = Math.round(row.figures[name] * 100) / 100;
      this.onRow(row);
    }
  }
}
