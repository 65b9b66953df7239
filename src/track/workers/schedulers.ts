import { LIMITS } from '../../model/limits.js';
import { momentOf, timeOf, type Entry, type LogLine, type Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Episode, Peak, Reading, Run, Worker, WorkerStats } from '../../model/observed.js';
import type { Condition } from '../../model/rule.js';
import { copyLine } from '../../privacy/copy.js';
import type { WorkHistory, SchedulerAccount } from '../load/account.js';
import type { Allowance } from '../load/allowance.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS } from '../load/backlog.js';
import { RankState, schedulerOf } from '../load/rank-state.js';
import { RankTotals } from '../load/rank-totals.js';
import type { Runs } from './runs.js';
import { Series } from '../load/series.js';
import { Speeds } from '../load/speeds.js';
import { higher, type WindowTally } from './window-tally.js';
import { WorkSpans } from './work-spans.js';

export interface SchedulerSetup {
  detectors: readonly Condition[];
  onEpisode: (episode: Episode) => void;
  workHistory: WorkHistory;
  allowance: Allowance;
}

interface SchedulersWorker extends Worker {
  readonly stats: WorkerStats;
  readonly tally?: WindowTally;
  addRank(rank: string): void;
}

/** What the batch lines of one worker's schedulers show: their states and accounts, the peaks and the charts. */
export class Schedulers {
  readonly series: Series;
  readonly speeds: Speeds;
  readonly workSpans = new WorkSpans();
  readonly gaps: { from: Moment; to: Moment }[] = [];
  readonly accounts: SchedulerAccount[] = [];
  pageSize = 1;
  private readonly recentBatches: Entry[] = [];
  private rankTotals = new RankTotals();
  /** The worst backlog that is in no episode, or in one that was let go. */
  private calmBacklog: Peak | null = null;
  /** Null for a rank that only repeats another's batches, as later pipeline stages do. */
  private readonly rankStates = new Map<string, RankState | null>();

  constructor(
    private readonly worker: SchedulersWorker,
    private readonly life: Runs,
    private readonly setup: SchedulerSetup,
  ) {
    this.series = new Series(setup.allowance);
    this.speeds = new Speeds(setup.allowance);
  }

  /** Its latest batch lines were not fetched, so the last one that was says nothing of how long it has been idle. */
  get inGap(): boolean {
    return (this.gaps.at(-1)?.to.order ?? -1) > (this.life.current.lastWork?.order ?? -1);
  }

  /** The run has counted the batch already. */
  addBatch(entry: Entry, batch: Batch): RankState | null {
    const run = this.life.current;
    const { stats } = this.worker;
    this.recentBatches[(run.batches - 1) % LIMITS.lastBatches] = entry;
    if (batch.phase === 'prefill') stats.prefillBatches++;
    else stats.decodeBatches++;
    stats.peakQueue = higher(stats.peakQueue, batch.queue, entry);
    stats.peakKvUsage = higher(stats.peakKvUsage, batch.kvUsage, entry);

    let rankState = this.rankStates.get(entry.rank);
    if (rankState === undefined) rankState = this.addRankState(entry.rank);
    if (!rankState) return null;
    // The warm-up request and one-token health probes are not work that a caller asked for.
    const isWork = !this.life.starting && !(batch.newTokens <= 1 && !(batch.cachedTokens > 0));
    rankState.add(entry, batch, isWork);
    const { backlogSeconds, waiting } = rankState.meter;
    this.worker.tally?.addBatch(entry, batch, backlogSeconds);
    if (backlogSeconds < NOTICEABLE_SECONDS || waiting < 2)
      this.calmBacklog = higher(this.calmBacklog, backlogSeconds, entry);
    const totals = rankState.totalsRow < 0 ? batch : this.rankTotals.add(rankState.totalsRow, entry, batch);
    this.series.addBatch(entry, batch, totals, rankState.meter);
    // Many builds round a probe's one token up to a page.
    if (batch.newTokens <= this.pageSize && batch.newSequences === 1 && !batch.running) run.lastProbeBatch = entry;
    else run.lastWork = entry;
    if (isWork) {
      this.workSpans.add(entry, this.life);
      this.speeds.add(entry, batch, rankState.meter.measuredRate, run, rankState.lastSizes);
      stats.newTokens += batch.newTokens || 0;
      stats.cachedTokens += batch.cachedTokens || 0;
      stats.runningSeconds += rankState.meter.runningSeconds;
      stats.timedTokens += rankState.meter.timedTokens;
    }
    return rankState;
  }

  /** The batch lines between the worker's last line and this one were not fetched. */
  skip(before: Moment): void {
    const from = (this.inGap ? this.gaps.pop()?.from : undefined) ?? momentOf(this.worker.lastLine);
    this.gaps.push({ from, to: momentOf(before) });
    this.workSpans.bridge();
    for (const rankState of this.rankStates.values()) rankState?.skip();
  }

  latest(): Reading[] {
    return [...this.rankStates.values()].flatMap((rankState) => rankState?.latest() ?? []);
  }

  lastBatches(): LogLine[] {
    return this.recentBatches.toSorted((a, b) => a.order - b.order);
  }

  unfinishedEpisodes(): Episode[] {
    return [...this.rankStates.values()].flatMap((rankState) => rankState?.unfinished() ?? []);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    this.series.retain(isRecent);
    for (const account of this.accounts) account.retain(isRecent);
    this.workSpans.spans = this.workSpans.spans.filter(
      ({ to }, index, all) => index === all.length - 1 || isRecent(to),
    );
  }

  endRun(): void {
    for (const episode of this.unfinishedEpisodes()) this.setup.onEpisode(episode);
    this.rankStates.clear();
    this.recentBatches.length = 0;
    this.rankTotals = new RankTotals();
    this.workSpans.interrupt();
  }

  /** Sets the peak and the chart from its backlog episodes, each as it was estimated and as its drain showed it. */
  settleBacklog(episodes: readonly { estimated: Episode; checked: Episode }[]): void {
    this.worker.stats.peakBacklog = episodes.reduce(
      (most, { checked: { peak } }) => higher(most, peak.reading.backlogSeconds, peak.reading.logLine),
      this.calmBacklog,
    );
    const corrected = episodes.filter(({ estimated, checked }) => estimated !== checked);
    this.series.refresh(
      corrected.map(({ estimated, checked }) => ({
        from: episodeBegin(estimated),
        to: timeOf(estimated.last),
        factor: checked.peak.level / estimated.peak.level,
      })),
    );
  }

  /** The peak outlasts the episode that it was in. */
  keepPeakOf({ detectorId, peak: { reading } }: Episode): void {
    if (detectorId === BACKLOG.id) this.calmBacklog = higher(this.calmBacklog, reading.backlogSeconds, reading.logLine);
  }

  /** What they held at the last batch line, less the requests that were answered since. */
  cutOff(repliesSinceBatch: number): Run['cutOff'] {
    const last = this.lastBatches().at(-1) ?? this.life.current.ready;
    if (!last || this.inGap) return null;
    const sum = (count: (batch: Batch) => number): number =>
      this.latest().reduce((total, { batch }) => total + (count(batch) || 0), 0);
    const queued = sum(({ queue }) => queue);
    const held = Math.max(sum(({ running }) => running) + queued - repliesSinceBatch, 0);
    return { last: copyLine(last), running: Math.max(held - queued, 0), queued: Math.min(queued, held) };
  }

  private accountOf(rank: string): SchedulerAccount {
    const account = this.accounts.find((each) => each.rank === rank) ?? this.setup.workHistory.open(rank);
    if (this.accounts.length === 0) this.setup.allowance.workers++;
    if (!this.accounts.includes(account)) this.accounts.push(account);
    return account;
  }

  private addRankState(rank: string): RankState | null {
    if (this.rankStates.size >= LIMITS.ranksPerWorker) return null;
    this.worker.addRank(rank);
    const repeats =
      /PP\d|CP\d/.test(rank) &&
      [...this.rankStates.values()].some((rankState) => rankState && rankState.scheduler === schedulerOf(rank));
    const { detectors, onEpisode } = this.setup;
    const rankState = repeats
      ? null
      : new RankState(rank, this.worker, this.life.current, this.accountOf(rank), detectors, onEpisode);
    if (rankState?.scheduler) rankState.totalsRow = this.rankTotals.rowOf(rankState.scheduler);
    this.rankStates.set(rank, rankState);
    return rankState;
  }
}
