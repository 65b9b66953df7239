import { LIMITS } from '../input/limits.js';
import { elapsed, momentOf, type Entry, type Mark, type Moment, type Origin } from '../model/entry.js';
import type { Batch, Config, Milestone, PythonException } from '../model/event.js';
import type { Episode, Peak, Reading, Role, Run, Worker, WorkerStats, WorkSpan } from '../model/observed.js';
import type { Detector } from '../model/rule.js';
import { keep } from '../text/keep.js';
import { cameUp, LAST_WORDS } from './history.js';
import { Lane } from './lane.js';
import { noteResolved } from './resolved.js';
import { Series } from './series.js';
import { WorkSpans } from './work-spans.js';

export interface LaneSetup {
  detectors: readonly Detector[];
  onEpisode: (episode: Episode) => void;
}

function newRun(number: number, launch: Mark | null): Run {
  return {
    number,
    lastReply: null,
    lastProbe: null,
    launch,
    config: null,
    configLine: null,
    resolved: {},
    ready: null,
    batches: 0,
    lastProgress: null,
    lastException: null,
    restartCounter: 0,
    stop: null,
    death: null,
  };
}

/** The text of the arguments line is never kept: it has the API key in it. */
function withoutArguments(entry: Entry): Mark {
  return keep({ ...entry, text: 'server_args=…' });
}

function higher(peak: Peak | null, value: number, mark: Mark): Peak | null {
  return value > (peak ? peak.value : -1) ? { value, mark: keep(mark) } : peak;
}

/** The life of one server or router, as the fold sees it. */
export class WorkerState implements Worker {
  name: string;
  role: Role = 'unknown';
  unit = '';
  recognised = false;
  run = newRun(0, null);
  /** systemd has seen the process end. */
  exited = false;
  readonly runs = [this.run];
  readonly ranks = new Set<string>();
  readonly series = new Series();
  readonly stats: WorkerStats = {
    prefillBatches: 0,
    decodeBatches: 0,
    requests: 0,
    failedTransfers: 0,
    failedResponses: 0,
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
  private readonly workSpans = new WorkSpans();
  /** Null for a rank that only repeats another's batches, as later pipeline stages do. */
  private readonly lanes = new Map<string, Lane | null>();

  constructor(
    readonly origin: Origin,
    public lastLine: Moment,
    private readonly setup: LaneSetup,
  ) {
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

  latest(): Reading[] {
    return [...this.lanes.values()].flatMap((lane) => lane?.latest() ?? []);
  }

  unfinishedEpisodes(): Episode[] {
    return [...this.lanes.values()].flatMap((lane) => lane?.unfinished() ?? []);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    this.series.retain(isRecent);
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
      for (const episode of this.unfinishedEpisodes()) this.setup.onEpisode(episode);
      this.lanes.clear();
      this.workSpans.interrupt();
      if (this.runs.length >= LIMITS.runsPerWorker) this.runs.splice(LIMITS.runsPerWorker / 2, 1);
      // These were left as whole entries while they changed on every line.
      run.lastProgress &&= momentOf(run.lastProgress);
      run.lastProbe &&= momentOf(run.lastProbe);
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
    this.run.configLine = withoutArguments(entry);
  }

  reach(entry: Entry, { stage }: Milestone): void {
    const { run } = this;
    const wasUp = run.ready !== null || run.batches > 0;
    if (stage === 'loading' && (wasUp || run.launch === null || this.exited)) this.beginRun(keep(entry));
    if (stage === 'ready') this.run.ready ??= keep(entry);
    else this.run.lastProgress = entry;
    noteResolved(this.run.resolved, entry.message);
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
    run.batches++;
    run.lastProgress = entry;
    if (batch.phase === 'prefill') stats.prefillBatches++;
    else stats.decodeBatches++;
    stats.peakQueue = higher(stats.peakQueue, batch.queue, entry);
    stats.peakKvUsage = higher(stats.peakKvUsage, batch.kvUsage, entry);

    let lane = this.lanes.get(entry.rank);
    if (lane === undefined) lane = this.addLane(entry.rank);
    if (!lane) return null;
    lane.add(entry, batch);
    stats.peakBacklog = higher(stats.peakBacklog, lane.meter.backlogSeconds, entry);
    this.series.addBatch(entry, batch, lane.meter.backlogSeconds);
    // Warm-up and one-token health probes are not work that a caller asked for.
    if (!this.starting && !(batch.newTokens <= 1 && !(batch.cachedTokens > 0))) {
      this.workSpans.add(entry);
      stats.newTokens += batch.newTokens || 0;
      stats.cachedTokens += batch.cachedTokens || 0;
    }
    return lane;
  }

  private addLane(rank: string): Lane | null {
    if (this.lanes.size >= LIMITS.ranksPerWorker) return null;
    this.addRank(rank);
    const scheduler = (tags: string): string => /^(?:DP|GPU)\d+/.exec(tags)?.[0] ?? '';
    const repeats =
      /PP\d|CP\d/.test(rank) &&
      [...this.lanes.values()].some((lane) => lane && scheduler(lane.rank) === scheduler(rank));
    const lane = repeats ? null : new Lane(rank, this, this.run, this.setup.detectors, this.setup.onEpisode);
    this.lanes.set(rank, lane);
    return lane;
  }
}
