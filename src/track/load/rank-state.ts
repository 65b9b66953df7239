import type { Slice } from '../../model/account.js';
import { elapsed, momentOf, type Entry, type LogLine, type Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Episode, Reading, Run, Worker, WorkerStats } from '../../model/observed.js';
import type { Condition } from '../../model/rule.js';
import { copyLine } from '../../privacy/copy.js';
import type { SchedulerAccount } from './account.js';
import { numberSetting } from '../history/config.js';
import { Meter } from './meter.js';
import type { LastSizes } from './speeds.js';

/** With no line to confirm it for this long, an episode is over. */
const EPISODE_LAPSE = 180_000;
const RISE = 1.25;
export const USUAL_DECODE_INTERVAL = 40;

type Level = Episode['peak'];

interface OpenEpisode {
  before: LogLine | null;
  queueBegan: Reading | null;
  first: Level;
  rises: Level[];
  peak: Level;
  deepest: Reading;
  last: Moment;
  lines: number;
}

function kept(reading: Reading): Reading {
  return { ...reading, logLine: copyLine(reading.logLine) };
}

/** The data-parallel rank among a line's tags, or nothing. */
export function schedulerOf(tags: string): string {
  return /^(?:DP|GPU)\d+/.exec(tags)?.[0] ?? '';
}

/** The batch lines of one scheduler during one run: its gauges, and the episodes that detectors find in them. */
export class RankState {
  readonly meter: Meter;
  readonly scheduler: string;
  readonly lastSizes: LastSizes = { decode: NaN, prefill: NaN, wasSteady: false };
  /** Its place among the totals of the worker's DP ranks. */
  totalsRow = -1;
  private readonly open: (OpenEpisode | null)[];
  private readonly pipelined: boolean;
  private lastEntry: Entry | null = null;
  private lastBatch: Batch | null = null;
  private firstOrder: number | undefined;
  private queueBegan: Reading | null = null;

  constructor(
    readonly rank: string,
    private readonly worker: Worker & { stats: WorkerStats },
    private readonly run: Run,
    readonly account: SchedulerAccount,
    private readonly detectors: readonly Condition[],
    private readonly onEpisode: (episode: Episode) => void,
  ) {
    this.meter = new Meter(
      worker.stats,
      numberSetting(run.config, 'decode_log_interval') ?? USUAL_DECODE_INTERVAL,
      run.config,
    );
    this.scheduler = schedulerOf(rank);
    this.pipelined = /PP\d/.test(rank);
    this.open = detectors.map(() => null);
  }

  /** The warm-up request and health probes are no `work`. */
  add(entry: Entry, batch: Batch, isWork: boolean): void {
    this.firstOrder ??= entry.order;
    const slice = this.account.at(entry);
    this.meter.update(batch, entry, slice);
    this.book(slice, batch, isWork);
    // One request waiting its turn is not yet a queue.
    if (this.meter.waiting <= 1) this.queueBegan = null;
    else this.queueBegan ??= this.reading(entry, batch);

    const { detectors, open } = this;
    for (let index = 0; index < detectors.length; index++) {
      const level = (detectors[index] as Condition).measure(batch, this.meter, this.run.config);
      if (level > 0 || open[index]) this.advance(index, level, entry, batch);
    }
    this.lastEntry = entry;
    this.lastBatch = batch;
  }

  /** Batch lines were not fetched, so nothing is measured from the last one to the next. */
  skip(): void {
    for (const episode of this.unfinished()) this.onEpisode(episode);
    this.open.fill(null);
    this.lastEntry = this.lastBatch = this.queueBegan = null;
    this.meter.skip();
  }

  latest(): Reading | null {
    return this.lastEntry && this.lastBatch && this.reading(this.lastEntry, this.lastBatch);
  }

  /** The episodes still under way, as they stand. */
  unfinished(): Episode[] {
    return this.open.flatMap((open, index) => (open && this.finish(index, open, null)) ?? []);
  }

  private book(slice: Slice, batch: Batch, isWork: boolean): void {
    const { meter } = this;
    if (isWork && batch.phase === 'prefill') {
      slice.passes++;
      slice.started += meter.started;
      slice.computedTokens += batch.newTokens || 0;
      if (meter.started > 0 && !batch.measured) slice.startingTokens += batch.newTokens || 0;
      slice.cachedTokens += batch.cachedTokens || 0;
      this.run.unanswered += meter.started;
    }
    // Pipeline stages have several batches under way, which the queue has given up and no line has shown yet.
    if (this.pipelined) slice.dropped = 0;
    slice.waiting = meter.waiting;
    slice.handshakes = batch.handshakeQueue || 0;
    slice.pendingTokens = batch.pendingTokens;
    if (batch.running > slice.running) slice.running = batch.running;
    if (batch.kvUsage > slice.kvUsage) slice.kvUsage = batch.kvUsage;
    if (meter.backlogSeconds > slice.backlogSeconds) slice.backlogSeconds = meter.backlogSeconds;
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
      const before = this.lastEntry;
      this.open[index] = {
        before,
        queueBegan: this.queueBegan,
        first,
        rises: [first],
        peak: first,
        deepest: first.reading,
        last: entry,
        lines: 1,
      };
      return;
    }
    open.last = entry;
    open.lines++;
    if (this.meter.waiting > open.deepest.waiting) open.deepest = this.reading(entry, batch);
    if (level <= open.peak.level) return;
    open.peak = { level, reading: this.reading(entry, batch) };
    if (level >= RISE * (open.rises.at(-1)?.level ?? 0)) open.rises.push({ level, reading: kept(open.peak.reading) });
  }

  private finish(index: number, open: OpenEpisode, end: LogLine | null): Episode | null {
    const { id, minLines = 1, minSeconds = 0 } = this.detectors[index] as Condition;
    if (open.lines < minLines || elapsed(open.first.reading.logLine, open.last) < minSeconds * 1000) return null;
    const copy = ({ level, reading }: Level): Level => ({ level, reading: kept(reading) });
    return {
      detectorId: id,
      worker: this.worker,
      run: this.run,
      rank: this.rank,
      midway: !this.run.launch && !this.run.ready && open.queueBegan?.logLine.order === this.firstOrder,
      before: open.before && copyLine(open.before),
      queueBegan: open.queueBegan && kept(open.queueBegan),
      rises: open.rises.map(copy),
      peak: copy(open.peak),
      deepest: kept(open.deepest),
      last: momentOf(open.last),
      end: end && copyLine(end),
      lines: open.lines,
    };
  }

  private reading(logLine: LogLine, batch: Batch): Reading {
    const { waiting, waitingTokens, busyRate, backlogSeconds, promptTokens, measuredRate, usualRate } = this.meter;
    const { starvedSeconds, decodeSlowdown, timedTokens, runningSeconds } = this.meter;
    return {
      batch,
      starvedSeconds,
      decodeSlowdown,
      timedTokens,
      runningSeconds,
      waiting,
      waitingTokens,
      busyRate,
      backlogSeconds,
      promptTokens,
      measuredRate,
      usualRate,
      logLine,
    };
  }
}
