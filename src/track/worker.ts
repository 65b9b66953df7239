import { LIMITS } from '../input/limits.js';
import {
  timeOf,
  elapsed,
  momentOf,
  type Entry,
  type Mark,
  type Moment,
  type Origin,
  type Skipped,
} from '../model/entry.js';
import type { Batch, Config, Milestone, PythonException } from '../model/event.js';
import type { Episode, Peak, Reading, Role, Run, Sighting, Worker, WorkerStats, WorkSpan } from '../model/observed.js';
import type { Detector } from '../model/rule.js';
import { keep } from '../text/keep.js';
import type { Books, SchedulerAccount } from './account.js';
import { BACKLOG, episodeBegin, NOTICEABLE_SECONDS } from './backlog.js';
import { numberSetting } from './config.js';
import { cameUp, LAST_WORDS } from './history.js';
import { Lane, schedulerOf } from './lane.js';
import { RankTotals } from './rank-totals.js';
import { noteResolved } from './resolved.js';
import { isRepeat, runsWorthKeeping } from './run-list.js';
import { Series } from './series.js';
import type { Sightings } from './sightings.js';
import { Speeds } from './speeds.js';
import { higher, WindowTally } from './window-tally.js';
import { WorkSpans } from './work-spans.js';

export interface LaneSetup {
  detectors: readonly Detector[];
  onEpisode: (episode: Episode) => void;
  books: Books;
  sightings: Pick<Sightings, 'ofRun' | 'foldRun'>;
}

const ANSWERING = 20_000;
const LAST_BATCHES = 6;
/** The warm-up is one short request for each scheduler, perhaps beside a probe. It ends before 40 decode steps. */
const WARM_UP = { requests: 2, steps: 40 };
/** A failed transfer and an error reply further apart than this are two requests. */
const SAME_FAILURE = 60_000;

export function newRun(number: number, launch: Mark | null): Run {
  return {
    number,
    repeats: 0,
    lastReply: null,
    lastProbe: null,
    launch,
    config: null,
    configLine: null,
    resolved: {},
    ready: null,
    batches: 0,
    lastProgress: null,
    lastWork: null,
    lastProbeBatch: null,
    unanswered: 0,
    lastWords: null,
    lastException: null,
    restartCounter: 0,
    stop: null,
    death: null,
    cutOff: null,
    pastWarmUp: false,
    unlogged: false,
  };
}

/** The text of the arguments line is never kept: it has the API key in it. */
function withoutArguments(entry: Entry): Mark {
  return keep({ ...entry, text: 'server_args=…' });
}

/** The life of one server or router, as the fold sees it. */
export class WorkerState implements Worker {
  name: string;
  role: Role = 'unknown';
  unit = '';
  readonly pod = '';
  readonly parts = [this];
  readonly forerunner = null;
  readonly firstLine: Moment;
  recognised = false;
  run = newRun(0, null);
  /** systemd has seen the process end. */
  exited = false;
  runs = [this.run];
  readonly ranks = new Set<string>();
  readonly sources = new Set<string>();
  /** Of the processes that printed SGLang's own lines, where the journal gives them. */
  readonly pids = new Set<number>();
  private lastOrigin: Origin | null = null;
  private lastSource = '';
  readonly series = new Series();
  readonly speeds = new Speeds();
  readonly gaps: { from: Moment; to: Moment }[] = [];
  readonly accounts: SchedulerAccount[] = [];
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
    peakQueue: null,
    peakBacklog: null,
    peakKvUsage: null,
  };
  loggedFailures = 0;
  tally: WindowTally | undefined;
  private failureStorm: { last: Moment; transfer: number; reply: number } | null = null;
  private readonly recentBatches: Entry[] = [];
  private rankTotals = new RankTotals();
  /** The worst backlog that is in no episode, or in one that was let go. */
  private calmBacklog: Peak | null = null;
  private roomForRuns: number = LIMITS.runsPerWorker;
  private pageSize = 1;
  private repliesBeforeReady = 0;
  private repliesSinceBatch = 0;
  private readonly workSpans = new WorkSpans();
  /** Null for a rank that only repeats another's batches, as later pipeline stages do. */
  private readonly lanes = new Map<string, Lane | null>();

  constructor(
    readonly origin: Origin,
    public lastLine: Moment,
    private readonly setup: LaneSetup,
    /** Nothing but its file names it. */
    readonly isFile: boolean,
  ) {
    this.firstLine = lastLine;
    this.name = origin.name;
  }

  get host(): string {
    return this.origin.host;
  }

  get work(): readonly WorkSpan[] {
    return this.workSpans.spans;
  }

  get ended(): boolean {
    return this.exited || this.run.death !== null || this.run.stop !== null;
  }

  get starting(): boolean {
    return !cameUp(this.run);
  }

  /** It has worked in this run, and nothing has gone wrong since its last batch. */
  get serving(): boolean {
    const { batches, death, lastException, lastProgress } = this.run;
    return batches > 0 && !death && (lastException?.order ?? -1) < (lastProgress?.order ?? 0);
  }

  /** Its latest batch lines were not fetched, so the last one that was says nothing of how long it has been idle. */
  get inGap(): boolean {
    return (this.gaps.at(-1)?.to.order ?? -1) > (this.run.lastWork?.order ?? -1);
  }

  /** It has both computed and answered requests within the time that a health check waits. */
  isAnsweringAt(now: Moment): boolean {
    return [this.run.lastWork, this.run.lastReply].every((sign) => sign !== null && elapsed(sign, now) < ANSWERING);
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
    if ((this.role === 'decode' ? 0 : prefill) + (this.role === 'prefill' ? 0 : decode) === 0) return;
    const from = (this.inGap ? this.gaps.pop()?.from : undefined) ?? momentOf(this.lastLine);
    this.gaps.push({ from, to: momentOf(before) });
    this.workSpans.bridge();
    for (const lane of this.lanes.values()) lane?.skip();
  }

  latest(): Reading[] {
    return [...this.lanes.values()].flatMap((lane) => lane?.latest() ?? []);
  }

  lastBatches(): Mark[] {
    return this.recentBatches.toSorted((a, b) => a.order - b.order);
  }

  /** An access line names no request, so within one storm the two kinds of line are compared and not added. */
  countFailure(entry: Entry, kind: 'transfer' | 'reply'): void {
    if (!this.failureStorm || elapsed(this.failureStorm.last, entry) > SAME_FAILURE)
      this.failureStorm = { last: entry, transfer: 0, reply: 0 };
    const storm = this.failureStorm;
    storm.last = entry;
    if (++storm[kind] <= storm[kind === 'reply' ? 'transfer' : 'reply']) return;
    this.loggedFailures++;
    this.series.addFailure(entry);
  }

  unfinishedEpisodes(): Episode[] {
    return [...this.lanes.values()].flatMap((lane) => lane?.unfinished() ?? []);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    this.series.retain(isRecent);
    for (const account of this.accounts) account.retain(isRecent);
    this.workSpans.spans = this.workSpans.spans.filter(
      ({ to }, index, all) => index === all.length - 1 || isRecent(to),
    );
  }

  addRank(rank: string): void {
    if (rank !== '' && this.ranks.size < LIMITS.ranksPerWorker && !rank.startsWith('rank')) this.ranks.add(rank);
  }

  beginRun(launch: Mark | null): void {
    const { run } = this;
    if (this.ended || run.ready || run.lastProgress || run.config) {
      if (launch && !this.ended && cameUp(run)) run.cutOff = this.cutOff();
      for (const episode of this.unfinishedEpisodes()) this.setup.onEpisode(episode);
      this.lanes.clear();
      this.recentBatches.length = 0;
      this.rankTotals = new RankTotals();
      this.workSpans.interrupt();
      if (run.number >= LIMITS.runsPerWorker / 4) this.thinRuns();
      // These were left as whole entries while they changed on every line.
      run.lastProgress &&= momentOf(run.lastProgress);
      run.lastProbe &&= momentOf(run.lastProbe);
      run.lastWork &&= momentOf(run.lastWork);
      run.lastProbeBatch &&= momentOf(run.lastProbeBatch);
      this.repliesBeforeReady = 0;
      run.lastReply &&= keep(run.lastReply);
      this.runs.push((this.run = newRun(run.number + 1, launch)));
      if (launch) this.stats.restarts++;
    } else run.launch ??= launch;
    this.exited = false;
  }

  launch(entry: Entry, config: Config): void {
    this.beginRun(withoutArguments(entry));
    this.configure(entry, config);
  }

  configure(entry: Entry, config: Config): void {
    this.run.config = config;
    this.pageSize = numberSetting(config, 'page_size') ?? 1;
    this.run.configLine = withoutArguments(entry);
  }

  reach(entry: Entry, { stage }: Milestone): void {
    const { run } = this;
    const wasUp = run.ready !== null || run.batches > 0;
    if (stage === 'loading' && (wasUp || run.launch === null || this.exited)) this.beginRun(keep(entry));
    noteResolved(this.run.resolved, entry.message);
    this.speak(entry);
    if (stage !== 'ready') this.run.lastProgress = entry;
    else if (!this.run.ready) {
      this.run.ready = keep(entry);
      // The server's own warm-up request, of which PD sends one to each DP rank, is no caller's.
      this.stats.requests -= Math.min(this.repliesBeforeReady, numberSetting(this.run.config, 'dp_size') ?? 1);
      if (this.runs.length === 1 && !this.run.pastWarmUp) this.stats.newTokens = this.stats.cachedTokens = 0;
    }
  }

  /** Any line of its own, which may turn out to be the last thing that a start did. */
  speak(entry: Entry): void {
    if (this.starting && !this.ended) this.run.lastWords = keep(entry);
  }

  reply(entry: Entry, status: number): void {
    const { run, stats } = this;
    stats.requests++;
    this.repliesSinceBatch++;
    if (status < 300) {
      run.lastReply = entry;
      run.unanswered = 0;
      if (!run.ready && !run.pastWarmUp) this.repliesBeforeReady++;
      if (this.accounts[0] && !this.starting) this.accounts[0].at(entry).replies++;
    } else if (status >= 500 || status === 408 || status === 429) {
      stats.failedResponses++;
      this.countFailure(entry, 'reply');
      if (status === 503 && this.accounts[0]) this.accounts[0].at(entry).refusals++;
    } else if (status >= 400) stats.rejectedRequests++;
  }

  /** Sets the peak and the chart from its backlog episodes, each as it was estimated and as its drain showed it. */
  settleBacklog(episodes: readonly { estimated: Episode; checked: Episode }[]): void {
    this.stats.peakBacklog = episodes.reduce(
      (
        peak,
        {
          checked: {
            peak: { reading },
          },
        },
      ) => higher(peak, reading.backlogSeconds, reading.mark),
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
    if (detectorId === BACKLOG.id) this.calmBacklog = higher(this.calmBacklog, reading.backlogSeconds, reading.mark);
  }

  raise(entry: Entry, { type, frames }: PythonException): void {
    // A start can fail before it prints its arguments, and then its traceback is the only sign of a new process.
    const importing = /^(?:Import|ModuleNotFound)Error$/.test(type) && /runpy|bin\/sglang/.test(frames[0] ?? '');
    const beforeLaunch = importing || frames.some((frame) => frame.endsWith(':prepare_server_args'));
    if (beforeLaunch && (this.ended || this.run.ready)) this.beginRun(keep(entry));
    this.run.lastException = momentOf(entry);
  }

  addBatch(entry: Entry, batch: Batch): Lane | null {
    const { death, lastProgress } = this.run;
    if (death && elapsed(death, entry) > LAST_WORDS && !(lastProgress && elapsed(lastProgress, entry) < LAST_WORDS))
      this.beginRun(null);
    const { run, stats } = this;
    this.recentBatches[run.batches++ % LAST_BATCHES] = entry;
    run.lastProgress = entry;
    run.pastWarmUp ||= this.isPastWarmUp(batch);
    this.repliesSinceBatch = 0;
    if (batch.phase === 'prefill') stats.prefillBatches++;
    else stats.decodeBatches++;
    stats.peakQueue = higher(stats.peakQueue, batch.queue, entry);
    stats.peakKvUsage = higher(stats.peakKvUsage, batch.kvUsage, entry);

    let lane = this.lanes.get(entry.rank);
    if (lane === undefined) lane = this.addLane(entry.rank);
    if (!lane) return null;
    // The warm-up request and one-token health probes are not work that a caller asked for.
    const isWork = !this.starting && !(batch.newTokens <= 1 && !(batch.cachedTokens > 0));
    lane.add(entry, batch, isWork);
    const { backlogSeconds, waiting } = lane.meter;
    this.tally?.addBatch(entry, batch, backlogSeconds);
    if (backlogSeconds < NOTICEABLE_SECONDS || waiting < 2)
      this.calmBacklog = higher(this.calmBacklog, backlogSeconds, entry);
    const totals = lane.scheduler === '' ? batch : this.rankTotals.add(lane.scheduler, entry, batch);
    this.series.addBatch(entry, batch, totals, backlogSeconds);
    // Many builds round a probe's one token up to a page.
    if (batch.newTokens <= this.pageSize && batch.newSequences === 1 && !batch.running) run.lastProbeBatch = entry;
    else run.lastWork = entry;
    if (isWork) {
      this.workSpans.add(entry, this);
      this.speeds.add(entry, batch, lane.meter.measuredRate);
      stats.newTokens += batch.newTokens || 0;
      stats.cachedTokens += batch.cachedTokens || 0;
    }
    return lane;
  }

  private isPastWarmUp({ phase, running, queue }: Batch): boolean {
    const { batches, config } = this.run;
    const steps = phase === 'decode' ? (numberSetting(config, 'decode_log_interval') ?? WARM_UP.steps) : 0;
    return running + queue > WARM_UP.requests || Math.max(steps, batches) >= WARM_UP.steps;
  }

  private cutOff(): Run['cutOff'] {
    const last = this.lastBatches().at(-1) ?? this.run.ready;
    if (!last || this.inGap) return null;
    const sum = (count: (batch: Batch) => number): number =>
      this.latest().reduce((total, { batch }) => total + (count(batch) || 0), 0);
    const queued = sum(({ queue }) => queue);
    const held = Math.max(sum(({ running }) => running) + queued - this.repliesSinceBatch, 0);
    return { last: keep(last), running: Math.max(held - queued, 0), queued: Math.min(queued, held) };
  }

  private thinRuns(): void {
    const { sightings } = this.setup;
    const errorsOf = (run: Run): Sighting[] => sightings.ofRun(run);
    const latest = this.runs.slice(-3);
    if (isRepeat(latest, errorsOf)) {
      const [into, repeat] = latest as [Run, Run];
      sightings.foldRun(repeat, into);
      into.repeats += 1 + repeat.repeats;
      this.runs.splice(-2, 1);
    } else if (this.runs.length >= this.roomForRuns) {
      this.runs = runsWorthKeeping(this.runs, errorsOf);
      this.roomForRuns = this.runs.length + LIMITS.runsPerWorker / 2;
    }
  }

  private accountOf(rank: string): SchedulerAccount {
    const account = this.accounts.find((each) => each.rank === rank) ?? this.setup.books.open(rank);
    if (!this.accounts.includes(account)) this.accounts.push(account);
    return account;
  }

  private addLane(rank: string): Lane | null {
    if (this.lanes.size >= LIMITS.ranksPerWorker) return null;
    this.addRank(rank);
    const repeats =
      /PP\d|CP\d/.test(rank) && [...this.lanes.values()].some((lane) => lane && lane.scheduler === schedulerOf(rank));
    const { detectors, onEpisode } = this.setup;
    const lane = repeats ? null : new Lane(rank, this, this.run, this.accountOf(rank), detectors, onEpisode);
    this.lanes.set(rank, lane);
    return lane;
  }
}
