import type { Session } from '../../session/session.js';
import type { ReadContext } from '../../input/source-reader.js';
import type { Clocks } from '../../input/time/clocks.js';
import type { Analysis, SourceSummary, Warning, WorkerSummary } from '../../model/analysis.js';
import { elapsed, timeOf, type Clock, type Entry } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { Worker } from '../../model/observed.js';
import { countFailedRequests } from '../../rules/findings/findings.js';
import { FEW } from '../../rules/findings/overloads.js';
import type { Notes } from '../../text/notes.js';
import { sum } from '../../util/sum.js';
import { formatDuration, plural } from '../../text/wording.js';
import type { Placement } from '../../session/tracker.js';
import { horizonOf } from './ageing.js';
import { IncidentTracker } from './incident-tracker.js';
import { Pacer } from './pacer.js';
import { Pulse } from './pulse.js';
import type { CatchUp } from './replay.js';
import { SILENCE_ID, silenceWarning } from './silence.js';
import type { WatchEvent, WatchedWorker, WatchStatus } from './status.js';
import type { View } from './view.js';
import { WarningTracker } from './warning-tracker.js';
import { ACCEPTABLE_WAIT_SECONDS } from '../../replay/recommend.js';

/** While lines keep coming, an evaluation is at most this far away by the wall clock. */
const LONGEST_DELAY = 1000;
const AGEINGS_PER_SPAN = 24;
const RECENT_CHANGES = 50;

export interface WatchSettings {
  /** How long a worker with work waiting may print no batch. */
  silenceSeconds: number;
  /** How much of the log's past stays in the diagnosis. */
  keepSeconds: number;
  /** In milliseconds. Only its differences are used. */
  wallClock: () => number;
  /** Without it, every line counts as new. */
  replay?: CatchUp;
  onChange: (change: WatchEvent) => void;
}

/** Feeds a session, evaluates it at intervals, and announces what has changed. */
export class Watcher implements ReadContext {
  readonly clocks: Clocks;
  readonly notes: Notes;
  readonly accelerator: ReadContext['accelerator'];
  private readonly incidents = new IncidentTracker((change) => this.announce(change));
  private readonly warnings = new WarningTracker((change) => this.announce(change));
  private readonly pacer = new Pacer();
  private readonly pulses = new Map<Worker, Pulse>();
  private readonly backlogged = new WeakSet<object>();
  private readonly latestOnClock = new Map<Clock, Entry>();
  private readonly recentChanges: WatchEvent[] = [];
  private view: View;
  private last: Entry | null = null;
  /** By the wall clock. */
  private lastArrival: number;
  private lastEvaluation: number;
  private readonly lines = { added: 0, atLastTick: 0, evaluated: 0 };
  private agedAt = -Infinity;
  private timeAnalysing = 0;

  constructor(
    private readonly session: Session,
    private readonly settings: WatchSettings,
  ) {
    this.clocks = session.clocks;
    this.notes = session.notes;
    this.accelerator = session.accelerator;
    this.lastArrival = this.lastEvaluation = this.now();
    this.view = this.analyse([]);
    session.tracker.listen((entry, event, placement) => placement && this.observe(entry, event, placement));
  }

  get clock(): Analysis['clock'] {
    return this.view.analysis.clock;
  }

  add(entry: Entry): void {
    if (this.pacer.isDue(entry, this.last) && this.last && !this.isBeforeWindow()) {
      this.evaluate();
      this.pacer.pay(this.view);
    }
    this.lastArrival = this.now();
    this.last = entry;
    this.settings.replay?.add(entry);
    this.latestOnClock.set(entry.clock, entry);
    this.lines.added++;
    this.session.add(entry);
  }

  /** To be called a few times a second, so that a change shows even when no further line comes. */
  tick(): void {
    const { lines } = this;
    const paused = lines.added === lines.atLastTick;
    lines.atLastTick = lines.added;
    if (lines.added === lines.evaluated) this.track(this.quiet());
    else if (paused || (this.now() - this.lastEvaluation >= LONGEST_DELAY && !this.isBeforeWindow()))
      this.evaluate(this.quiet());
    this.settings.replay?.tick(this.quiet(), this.latestOnClock);
  }

  /** Announces all that was being held back, and gives the final diagnosis. */
  finish(sources: SourceSummary[]): Analysis {
    this.view = { ...this.analyse(sources, false), final: true };
    this.track(0);
    const { analysis } = this.view;
    const { agedOut } = this.incidents;
    const span = formatDuration(this.settings.keepSeconds);
    const text = `Left out for being older than ${span} (--keep): ${plural(agedOut, 'incident')}.`;
    return agedOut > 0 ? { ...analysis, notes: [...analysis.notes, { id: 'aged-out', text }] } : analysis;
  }

  status(): WatchStatus {
    const { view } = this;
    const warnings = this.warnings.open(view);
    const isCurrent = ({ lastLineAgeSeconds, health }: WatchedWorker): boolean =>
      lastLineAgeSeconds <= this.settings.keepSeconds || health === 'down';
    return {
      analysis: view.analysis,
      workers: view.analysis.workers.map((summary) => this.watched(summary)).filter(isCurrent),
      incidents: this.incidents.active,
      warnings,
      recentChanges: this.recentChanges,
      replaying: this.settings.replay?.underWay ?? false,
      incidentsOpened: this.incidents.opened,
      lines: this.lines.added,
      lastLineAgeSeconds: this.quiet() / 1000,
    };
  }

  /** Every id that can be announced. */
  ids(): { causes: string[]; warnings: string[] } {
    const { rules } = this.session.settings;
    return {
      causes: [...rules.filter(({ kind }) => kind === 'cause').map(({ id }) => id), 'unknown'],
      warnings: [...rules.map(({ id }) => id), SILENCE_ID],
    };
  }

  /** Until the reading gets to `--since`, any outage would seem to last into the window. */
  private isBeforeWindow(): boolean {
    return this.last !== null && this.session.settings.window?.place(this.last) === 'before';
  }

  /** No line is read during an analysis, so that time is no silence of a worker's. */
  private now(): number {
    return this.settings.wallClock() - this.timeAnalysing;
  }

  private quiet(): number {
    return this.now() - this.lastArrival;
  }

  private observe(entry: Entry, event: Event, { worker, gauges }: Placement): void {
    if (entry.outside) return;
    if (event.kind !== 'batch') {
      if (event.kind === 'response' ? event.status >= 400 : event.kind !== 'request') this.pacer.eventful = true;
      return;
    }
    let pulse = this.pulses.get(worker);
    if (!pulse) this.pulses.set(worker, (pulse = new Pulse()));
    if (!gauges) return;
    pulse.add(entry, event, gauges.backlogSeconds, this.lastArrival);
    if (event.queue > 1 || gauges.starvedSeconds > 0 || gauges.decodeSlowdown > 0) this.pacer.eventful = true;
    if (gauges.backlogSeconds < ACCEPTABLE_WAIT_SECONDS / 2) this.backlogged.delete(gauges);
    else if (gauges.backlogSeconds >= ACCEPTABLE_WAIT_SECONDS && event.queue > 1 && !this.backlogged.has(gauges)) {
      this.backlogged.add(gauges);
      this.pacer.urgent = true;
    }
  }

  private analyse(sources: SourceSummary[], interim = true): View {
    const began = this.now();
    const analysis = this.session.analysis(sources, { series: false, interim });
    this.timeAnalysing += this.now() - began;
    const { workers, matches, episodes } = this.session.tracker.observed();
    const findings = matches.length + sum(workers, ({ runs }) => runs.length);
    const cancels = countFailedRequests(matches.filter(({ matcher }) => matcher.harm === 'cancelled'));
    return {
      analysis,
      cancels,
      workers: new Map(workers.map((worker) => [this.session.mask.release(worker.name), worker])),
      findings,
      episodes: episodes.length,
      now: 0,
      final: false,
    };
  }

  private evaluate(quiet = 0): void {
    this.view = this.analyse([]);
    this.lines.evaluated = this.lines.added;
    this.track(quiet);
    this.age();
    this.pacer.eventful = this.incidents.unsettled;
    this.pacer.urgent = false;
    this.lastEvaluation = this.now();
  }

  /** While no line comes, the wall clock carries the log's time on. */
  private track(quiet: number): void {
    if (!this.last) return;
    const view = (this.view = { ...this.view, now: timeOf(this.last) + Math.floor(quiet / 1000) * 1000 });
    const silences = view.analysis.workers.flatMap((summary) => this.silenceOf(summary) ?? []);
    this.incidents.update(view);
    const warnings = view.analysis.warnings.filter(({ id }) => id !== 'client-abort' || view.cancels >= FEW);
    this.warnings.update([...warnings, ...silences], this.incidents.active, view);
  }

  private age(): void {
    const { view } = this;
    const keepMs = this.settings.keepSeconds * 1000;
    if (Math.abs(view.now - this.agedAt) < keepMs / AGEINGS_PER_SPAN) return;
    this.agedAt = view.now;
    const horizon = horizonOf(view, keepMs);
    this.session.tracker.forgetBefore(horizon);
    this.incidents.forgetBefore(horizon, view);
    // What was forgotten must not be found again in the analysis from before, and taken for new.
    this.view = { ...this.analyse([]), now: view.now };
  }

  /** How long ago a line was, by the later lines on its clock and then by the wall clock. */
  private ageOf(moment: Worker['lastLine']): number {
    return Math.max(elapsed(moment, this.latestOnClock.get(moment.clock) ?? moment), 0) + this.quiet();
  }

  private pulseOf({ parts }: Worker): Pulse | undefined {
    return this.pulses.get(parts.at(-1) as Worker);
  }

  private sinceLastBatch(worker: Worker): number {
    const last = this.pulseOf(worker)?.last;
    if (!last) return 0;
    const byTheLog = last.moment.clock.kind === 'none' ? 0 : this.ageOf(last.moment);
    return Math.max(byTheLog, this.now() - last.arrived);
  }

  private silenceOf(summary: WorkerSummary): Warning | null {
    const worker = this.view.workers.get(summary.name) as Worker;
    const seconds = this.sinceLastBatch(worker) / 1000;
    return seconds >= this.settings.silenceSeconds ? silenceWarning(worker, summary, seconds) : null;
  }

  private watched(summary: WorkerSummary): WatchedWorker {
    const worker = this.view.workers.get(summary.name) as Worker;
    const pulse = this.pulseOf(worker);
    const gone = summary.health === 'down' || summary.health === 'stopped';
    return {
      ...summary,
      // The queues of a process ended with it.
      latest: gone ? null : summary.latest,
      silent: this.silenceOf(summary) !== null,
      lastLineAgeSeconds: this.ageOf(worker.lastLine) / 1000,
      recentBacklog: pulse?.backlog(this.sinceLastBatch(worker)).map((peak) => peak ?? (gone ? 0 : null)) ?? [],
      recentCacheHitShare: pulse?.cacheHitShare() ?? null,
      newTokens: worker.stats.newTokens,
      cachedTokens: worker.stats.cachedTokens,
      runningSeconds: worker.stats.runningSeconds,
      timedTokens: worker.stats.timedTokens,
    };
  }

  private announce(unmasked: WatchEvent): void {
    const change = { ...this.session.mask.release(unmasked), replayed: this.settings.replay?.showsThePast ?? false };
    if (this.recentChanges.push(change) > RECENT_CHANGES) this.recentChanges.shift();
    this.settings.onChange(change);
  }
}
