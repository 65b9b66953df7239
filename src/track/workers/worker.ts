import { LIMITS } from '../../model/limits.js';
import type { Entry, LogLine, Moment, Origin, Skipped } from '../../model/entry.js';
import type { Batch, Config, Milestone } from '../../model/event.js';
import type { WorkerMetrics } from '../../model/metrics.js';
import type { Reading, Role, Run, Worker, WorkerStats } from '../../model/observed.js';
import { numberSetting } from '../history/config.js';
import { cameUp } from '../history/history.js';
import type { RankState } from '../load/rank-state.js';
import { RequestCounts } from './request-counts.js';
import { Runs, type RunErrors } from './runs.js';
import { Schedulers, type SchedulerSetup } from './schedulers.js';
import type { Series } from '../load/series.js';
import { WindowTally } from './window-tally.js';

export interface RankSetup extends SchedulerSetup {
  matches: RunErrors;
}

/** One server or router, as the tracker sees it: who it is, and the lines that concern more than one of its three parts. */
export class WorkerState implements Worker {
  name: string;
  role: Role = 'unknown';
  unit = '';
  readonly pod = '';
  readonly parts = [this];
  readonly previousGoodRun = null;
  readonly firstLine: Moment;
  recognised = false;
  readonly ranks = new Set<string>();
  readonly sources = new Set<string>();
  /** Of the processes that printed SGLang's own lines, where the journal gives them. */
  readonly pids = new Set<number>();
  readonly stats: WorkerStats = {
    prefillBatches: 0,
    decodeBatches: 0,
    requests: 0,
    failedTransfers: 0,
    failedResponses: 0,
    rejectedRequests: 0,
    skippedRequests: 0,
    skippedPrefillBatches: 0,
    restarts: 0,
    newTokens: 0,
    cachedTokens: 0,
    busyPrefillTokens: 0,
    busyPrefillSeconds: 0,
    busyDecodeRateSum: 0,
    busyDecodeLines: 0,
    runningSeconds: 0,
    timedTokens: 0,
    peakQueue: null,
    peakBacklog: null,
    peakKvUsage: null,
  };
  readonly life: Runs;
  readonly schedulers: Schedulers;
  readonly requests: RequestCounts;
  tally: WindowTally | undefined;
  metrics: WorkerMetrics | undefined;
  private lastOrigin: Origin | null = null;
  private lastSource = '';

  constructor(
    readonly origin: Origin,
    public lastLine: Moment,
    setup: RankSetup,
    /** Nothing but its file names it. */
    readonly isFile: boolean,
  ) {
    this.firstLine = lastLine;
    this.name = origin.name;
    this.life = new Runs(setup.matches, (nextLaunch) => this.endRun(nextLaunch));
    this.schedulers = new Schedulers(this, this.life, setup);
    this.requests = new RequestCounts(this.stats, this.life, this.schedulers);
  }

  get host(): string {
    return this.origin.host;
  }

  get run(): Run {
    return this.life.current;
  }

  get runs(): readonly Run[] {
    return this.life.all;
  }

  get work(): Worker['work'] {
    return this.schedulers.workSpans.spans;
  }

  get gaps(): Worker['gaps'] {
    return this.schedulers.gaps;
  }

  get accounts(): Worker['accounts'] {
    return this.schedulers.accounts;
  }

  get series(): Series {
    return this.schedulers.series;
  }

  get speeds(): Worker['speeds'] {
    return this.schedulers.speeds;
  }

  get loggedFailures(): number {
    return this.requests.loggedFailures;
  }

  latest(): Reading[] {
    return this.schedulers.latest();
  }

  lastBatches(): LogLine[] {
    return this.schedulers.lastBatches();
  }

  wrote(entry: Entry): void {
    // Of a start before the window a log store gives only the arguments, and not the line that says it succeeded.
    if (!entry.outside && this.tally?.isOutside && this.lastLine.order === this.run.configLine?.order)
      this.run.launch = null;
    this.lastLine = entry;
    if (entry.outside !== undefined)
      (this.tally ??= new WindowTally(() => ({ ...this.stats, loggedFailures: this.loggedFailures }))).note(entry);
    if (entry.prefix === 'none' || (entry.origin === this.lastOrigin && entry.source === this.lastSource)) return;
    this.lastOrigin = entry.origin;
    if (entry.source !== this.lastSource) this.sources.add((this.lastSource = entry.source));
    if (entry.origin.pid !== 0 && this.pids.size < LIMITS.ranksPerWorker) this.pids.add(entry.origin.pid);
  }

  skip(before: Entry, { prefill, decode, replies }: Skipped): void {
    this.stats.skippedRequests += replies;
    this.stats.skippedPrefillBatches += prefill;
    const batches = (this.role === 'decode' ? 0 : prefill) + (this.role === 'prefill' ? 0 : decode);
    if (batches > 0) this.schedulers.skip(before);
  }

  addRank(rank: string): void {
    if (rank !== '' && this.ranks.size < LIMITS.ranksPerWorker && !rank.startsWith('rank')) this.ranks.add(rank);
  }

  launch(entry: Entry, config: Config): void {
    this.life.launch(entry, config);
    this.schedulers.pageSize = numberSetting(config, 'page_size') ?? 1;
  }

  reach(entry: Entry, milestone: Milestone): void {
    const becameReady = this.life.reach(entry, milestone);
    if (becameReady) this.requests.discountWarmUp();
  }

  addBatch(entry: Entry, batch: Batch): RankState | null {
    this.life.addBatch(entry, batch);
    this.requests.repliesSinceBatch = 0;
    return this.schedulers.addBatch(entry, batch);
  }

  /** Its counters began again, and no line shows the start. */
  restartUnseen(): void {
    this.stats.restarts++;
    this.life.begin(null);
  }

  private endRun(nextLaunch: LogLine | null): void {
    const { run, life, schedulers, requests } = this;
    if (nextLaunch) this.stats.restarts++;
    if (nextLaunch && !life.ended && cameUp(run)) run.cutOff = schedulers.cutOff(requests.repliesSinceBatch);
    schedulers.endRun();
    requests.endRun();
  }
}
