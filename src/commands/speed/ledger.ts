// The account of work keeps every second of some stretches. This keeps all of the log, ever more coarsely.
import { momentOf, timeOf, type Entry, type LogLine, type Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { LogState, Run, Worker } from '../../model/observed.js';
import { copyString } from '../../privacy/copy.js';
import type { Placement } from '../../session/tracker.js';
import { numberSetting } from '../../track/history/config.js';
import { Meter } from '../../track/load/meter.js';
import { schedulerOf, USUAL_DECODE_INTERVAL } from '../../track/load/rank-state.js';
import { IntervalMeter, TELLING_USAGE } from '../../track/load/interval-meter.js';
import { addTo, emptyTally, type Tally } from '../../track/load/tally.js';

/** Some megabytes for all schedulers together. */
const MAX_PERIODS = 4000;
const LONGEST_LINE = 600;
const FIRST_WIDTH = 30_000;
/** A benchmark's client takes longer than this to start its next run. */
export const PAUSE = 5000;

/** The line with most requests waiting, or with most running where none waited. */
export interface Fullest {
  waiting: number;
  running: number;
  logLine: LogLine;
}

const PHASES = ['prefill', 'decode'] as const;

interface Booked {
  first: Moment;
  last: Moment;
  tally: Tally;
  peakRunning: number;
  /** It is the first of a server's life. */
  followsStart: boolean;
  /** The size of the KV pool, or 0 where no line shows it. */
  poolTokens: number;

  fullest: Partial<Record<Batch['phase'], Fullest>>;
}

/** Consecutive batch lines of one scheduler. */
export interface Period extends Omit<Booked, 'first' | 'last'> {
  worker: Worker;
  scheduler: string;
  from: number;
  to: number;
  /** How many schedulers it stands for: more than 1 when the logs of other nodes are missing. */
  weight: number;
  /** Nothing ran just before it. */
  followsIdle: boolean;
}

interface Book {
  rank: string;
  run: Run;
  meter: IntervalMeter;
  /** Nothing of its run is booked yet. */
  isNew: boolean;
  /** The worker's count of prefill lines at its last line. */
  seenPasses: number;
  periods: (Booked & { followsIdle: boolean })[];
}

export const isFuller = (a: Fullest, b: Fullest | undefined): boolean =>
  !b || a.waiting > b.waiting || (a.waiting === b.waiting && a.running > b.running);

/** A line's text would keep its whole chunk alive. Secrets are looked for only in the one line that is shown. */
function detached({ clock, stamp, order, source, line, text, documentId, query }: LogLine): LogLine {
  return { clock, stamp, order, source, line, text: copyString(text.slice(0, LONGEST_LINE)), documentId, query };
}

/** What each scheduler did within the window, in bounded memory. */
export class Ledger {
  private readonly workers = new Map<Worker, { passes: number; books: Map<string, Book> }>();
  private count = 0;
  private most = MAX_PERIODS;
  private width = FIRST_WIDTH;

  add(entry: Entry, batch: Batch, { worker, gauges }: Placement): void {
    const run = worker.runs.at(-1);
    if (!(gauges instanceof Meter) || !run) return;
    let own = this.workers.get(worker);
    if (!own) this.workers.set(worker, (own = { passes: 0, books: new Map() }));
    const scheduler = schedulerOf(entry.rank);
    let book = own.books.get(scheduler);
    if (book?.run !== run) {
      const meter = new IntervalMeter(numberSetting(run.config, 'decode_log_interval') ?? USUAL_DECODE_INTERVAL);
      book = { rank: entry.rank, run, meter, isNew: true, seenPasses: own.passes, periods: book?.periods ?? [] };
      own.books.set(scheduler, book);
    }
    // The other ranks of a scheduler only repeat its lines.
    if (book.rank !== entry.rank) return;

    const isPrefill = batch.phase === 'prefill';
    const second = entry.clock.kind === 'none' ? NaN : Math.floor(entry.stamp / 1000);
    const followsIdle = book.meter.followsIdle(batch, second);
    const isProbe = isPrefill && batch.newTokens <= 1 && !(batch.cachedTokens > 0);
    const isWarmUp = run.launch !== null && !run.ready && !run.pastWarmUp;
    const waiting = gauges.waiting || 0;
    const counts = !entry.outside && !isProbe && !isWarmUp;
    const period = counts ? this.periodFor(book, entry, batch, waiting, followsIdle) : null;
    const tally = period?.tally ?? emptyTally();
    if (period && batch.fullUsage >= TELLING_USAGE && batch.usedTokens > 0)
      period.poolTokens = batch.usedTokens / batch.fullUsage;
    const shared = run.config?.enable_dp_attention === true && own.passes > book.seenPasses;
    book.meter.add(batch, second, waiting, gauges.started, shared, tally);
    if (isPrefill) {
      own.passes++;
      tally.requests += gauges.started;
      tally.computedTokens += batch.newTokens || 0;
      tally.cachedTokens += batch.cachedTokens || 0;
      // A mixed pass gives each running request a token, which no decode line counts.
      const mixed = run.config?.enable_mixed_chunk === true ? batch.running || 0 : 0;
      tally.outputTokens += mixed;
      tally.timedTokens += mixed;
    }
    book.seenPasses = own.passes;
    if (this.count > this.most) this.coarsen();
  }

  /** In order of time. An analysis must have aligned the clocks. */
  periods(log: LogState): Period[] {
    const periods = log.workers.flatMap((worker) =>
      [...new Set([worker, ...worker.parts])].flatMap((part) =>
        [...(this.workers.get(part)?.books ?? [])].flatMap(([scheduler, book]) =>
          book.periods.map(({ first, last, ...rest }) => ({
            ...rest,
            worker,
            scheduler,
            weight: 1,
            from: timeOf(first),
            to: timeOf(last),
            // The first rank of a further node repeats the lines of the first node.
            repeats: scheduler === '' && /^TP[1-9]/.test(book.rank),
          })),
        ),
      ),
    );
    const firsts = periods.filter(({ repeats }) => !repeats);
    return (firsts.length > 0 ? firsts : periods).sort((a, b) => a.from - b.from);
  }

  private periodFor(book: Book, entry: Entry, batch: Batch, waiting: number, followsIdle: boolean): Booked {
    const { periods, isNew: followsStart } = book;
    book.isNew = false;
    let period = periods.at(-1);
    const goesOn =
      !followsStart &&
      period?.last.clock === entry.clock &&
      Math.abs(entry.stamp - period.first.stamp) < this.width &&
      !(followsIdle && entry.stamp - period.last.stamp >= (PAUSE * this.width) / FIRST_WIDTH);
    if (!period || !goesOn) {
      for (const kept of Object.values(period?.fullest ?? {})) kept.logLine = detached(kept.logLine);
      if (period) period.last = momentOf(period.last);

      period = {
        first: momentOf(entry),
        last: entry,
        tally: emptyTally(),
        peakRunning: 0,
        poolTokens: 0,
        fullest: {},
        followsStart,
        followsIdle,
      };
      periods.push(period);
      this.count++;
    }
    period.last = entry;
    const line = { waiting, running: batch.running || 0, logLine: entry };
    if (batch.phase === 'decode') period.peakRunning = Math.max(period.peakRunning, line.running);
    if (isFuller(line, period.fullest[batch.phase])) period.fullest[batch.phase] = line;
    return period;
  }

  /** Joins the periods two by two. Their sums stay exact. */
  private coarsen(): void {
    this.count = 0;
    this.width *= 2;
    for (const { books } of this.workers.values())
      for (const book of books.values()) {
        book.periods = book.periods.filter((period, index, all) => {
          const before = all[index - 1];
          if (!before || index % 2 === 0) return true;
          before.last = period.last;
          before.poolTokens = period.poolTokens || before.poolTokens;
          before.peakRunning = Math.max(before.peakRunning, period.peakRunning);
          for (const phase of PHASES) {
            const line = period.fullest[phase];
            if (line && isFuller(line, before.fullest[phase])) before.fullest[phase] = line;
          }
          addTo(before.tally, period.tally);
          return false;
        });
        this.count += book.periods.length;
      }
    // Each scheduler keeps one period, however many schedulers there are.
    this.most = Math.max(MAX_PERIODS, 2 * this.count);
  }
}
