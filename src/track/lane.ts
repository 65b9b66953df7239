import { elapsed, momentOf, type Entry, type Mark, type Moment } from '../model/entry.js';
import type { Batch } from '../model/event.js';
import type { Episode, Reading, Run, Worker, WorkerStats } from '../model/observed.js';
import type { Detector } from '../model/rule.js';
import { keep } from '../text/keep.js';
import { Meter } from './meter.js';

/** With no line to confirm it for this long, an episode is over. */
const EPISODE_LAPSE = 180_000;
const RISE = 1.25;

type Level = Episode['peak'];

interface OpenEpisode {
  before: Mark | null;
  queueBegan: Reading | null;
  first: Level;
  rises: Level[];
  peak: Level;
  last: Moment;
  lines: number;
}

function kept(reading: Reading): Reading {
  return { ...reading, mark: keep(reading.mark) };
}

/** The batch lines of one scheduler during one run: its gauges, and the episodes that detectors find in them. */
export class Lane {
  readonly meter: Meter;
  private readonly open: (OpenEpisode | null)[];
  private last: { entry: Entry; batch: Batch } | null = null;
  private queueBegan: Reading | null = null;

  constructor(
    readonly rank: string,
    private readonly worker: Worker & { stats: WorkerStats },
    private readonly run: Run,
    private readonly detectors: readonly Detector[],
    private readonly onEpisode: (episode: Episode) => void,
  ) {
    this.meter = new Meter(worker.stats);
    this.open = detectors.map(() => null);
  }

  add(entry: Entry, batch: Batch): void {
    this.meter.update(batch, entry);
    // One request waiting its turn is not yet a queue.
    if (batch.queue <= 1) this.queueBegan = null;
    else this.queueBegan ??= this.reading(entry, batch);

    const { detectors, open } = this;
    for (let index = 0; index < detectors.length; index++) {
      const level = (detectors[index] as Detector).measure(batch, this.meter, this.run.config);
      if (level > 0 || open[index]) this.advance(index, level, entry, batch);
    }
    this.last = { entry, batch };
  }

  latest(): Reading | null {
    return this.last && this.reading(this.last.entry, this.last.batch);
  }

  /** The episodes still under way, as they stand. */
  unfinished(): Episode[] {
    return this.open.flatMap((open, index) => (open && this.finish(index, open, null)) ?? []);
  }

  private advance(index: number, level: number, entry: Entry, batch: Batch): void {
    let open = this.open[index] ?? null;
    const lapsed = open !== null && Math.abs(elapsed(open.last, entry)) > EPISODE_LAPSE;
    if (open && (level === 0 || lapsed)) {
      const episode = this.finish(index, open, lapsed ? null : entry);
      if (episode) this.onEpisode(episode);
      open = this.open[index] = null;
    }
    if (!(level > 0)) return;

    if (!open) {
      const first = { level, reading: this.reading(entry, batch) };
      const before = this.last?.entry ?? null;
      this.open[index] = {
        before,
        queueBegan: this.queueBegan,
        first,
        rises: [first],
        peak: first,
        last: entry,
        lines: 1,
      };
      return;
    }
    open.last = entry;
    open.lines++;
    if (level <= open.peak.level) return;
    open.peak = { level, reading: this.reading(entry, batch) };
    if (level >= RISE * (open.rises.at(-1)?.level ?? 0)) open.rises.push({ level, reading: kept(open.peak.reading) });
  }

  private finish(index: number, open: OpenEpisode, end: Mark | null): Episode | null {
    const { id, minLines = 1, minSeconds = 0 } = this.detectors[index] as Detector;
    if (open.lines < minLines || elapsed(open.first.reading.mark, open.last) < minSeconds * 1000) return null;
    const copy = ({ level, reading }: Level): Level => ({ level, reading: kept(reading) });
    return {
      detectorId: id,
      worker: this.worker,
      run: this.run,
      rank: this.rank,
      before: open.before && keep(open.before),
      queueBegan: open.queueBegan && kept(open.queueBegan),
      rises: open.rises.map(copy),
      peak: copy(open.peak),
      last: momentOf(open.last),
      end: end && keep(end),
      lines: open.lines,
    };
  }

  private reading(mark: Mark, batch: Batch): Reading {
    const { waitingTokens, busyRate, backlogSeconds, promptTokens, measuredRate, usualRate } = this.meter;
    return { batch, waitingTokens, busyRate, backlogSeconds, promptTokens, measuredRate, usualRate, mark };
  }
}
