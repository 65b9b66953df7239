import { LIMITS } from '../model/limits.js';
import { elapsed, momentOf, timeOf, type Clock, type Entry, type Moment, type Skipped } from '../model/entry.js';
import type { Batch, Event, PythonException, Response } from '../model/event.js';
import type { Gauges, LogState, Worker } from '../model/observed.js';
import { parseListening } from '../parse/router.js';
import type { Subject } from '../model/recognition.js';
import type { Rule } from '../model/rule.js';
import { copyLine, copyString } from '../privacy/copy.js';
import type { Notes } from '../text/notes.js';
import { beforePrompt } from '../privacy/safe-text.js';
import { withoutSecretsOrLinks } from '../privacy/secrets.js';
import { WorkHistory } from '../track/load/account.js';
import { Allowance } from '../track/load/allowance.js';
import { BACKLOG } from '../track/load/backlog.js';
import { Episodes } from '../track/workers/episodes.js';
import { Workers } from '../track/workers/fleet.js';
import { KernelLogs } from '../track/errors/kernel-logs.js';
import { accepts, MatcherSet, weightOf, type Candidate } from '../track/errors/matcher-set.js';
import { byAuthor } from '../track/errors/other-programs.js';
import { PYTHON_BALANCER } from '../track/workers/roles.js';
import { Services } from '../kubernetes/workloads/services.js';
import { Matches } from '../track/errors/matches.js';
import { mentionsError, Templates } from '../track/errors/templates.js';
import { Units } from '../track/workers/units.js';
import type { RankSetup, WorkerState } from '../track/workers/worker.js';

const MOST = LIMITS.requestsAtOnce;
const isGarbled = ({ newSequences, running, queue, handshakeQueue, transferQueue }: Batch): boolean =>
  newSequences > MOST || running > MOST || queue > MOST || handshakeQueue > MOST || transferQueue > MOST;

/** Where an event was placed. `gauges` is there for a batch line, unless its rank only repeats another's. */
export interface Placement {
  worker: Worker;
  gauges: Gauges | null;
}

/** Sees each line once the tracker has taken it. `placement` is null for a line that was put on no worker. */
type Listener = (entry: Entry, event: Event, placement: Placement | null) => void;

/** Behind SGLang's stamp, this is as telling as a rank tag. */
const UVICORN_LEVEL = /^(?:INFO|WARNING|ERROR): {2}/;

const CRASH_DUMP = /^Dumped \d+ finished and \d+ unfinished requests before crash to (\S{1,300})/;

/** How long after a failure, or after the last work, a line counts as said in a time of trouble. */
const TROUBLE = 30_000;

function subjectText(entry: Entry, event: Event): string {
  if (event.kind === 'transfer') return event.reason;
  return event.kind === 'exception' || event.kind === 'router' ? event.text : entry.message;
}

function subjectOf(text: string, event: Event, at: Moment, worker: WorkerState | null): Subject {
  return {
    text: beforePrompt(withoutSecretsOrLinks(text).slice(0, LIMITS.matchChars)),
    event,
    duringStart: worker?.life.starting ?? false,
    wasServing: worker?.life.serving ?? false,
    isAnswering: worker?.life.isAnsweringAt(at) ?? false,
    hasDied: Boolean(worker?.run.death),
  };
}

/** Turns a stream of events into bounded state. Nothing here keeps every line. */
export class Tracker {
  /** The first and last inference request on each clock. */
  readonly traffic = new Map<Clock, { first: number; last: number }>();
  readonly fleet: Workers;
  private readonly listeners: Listener[] = [];
  private placement: Placement | null = null;
  private readonly units: Units;
  private readonly services: Services;
  private readonly matchers: MatcherSet;
  private readonly matches: Matches;
  private readonly templates: Templates;
  private readonly episodes = new Episodes();
  private readonly lastOnClock = new Map<Clock, Moment>();
  private last: Moment | null = null;
  private readonly kernelLogs = new KernelLogs();
  private lastFailure: Moment | null = null;
  private unparsedBatches = 0;

  constructor(rules: readonly Rule[], notes: Notes) {
    const detectors = [BACKLOG, ...rules.flatMap((rule) => rule.detector.conditions ?? [])];
    this.matches = new Matches(notes);
    const setup: RankSetup = {
      detectors,
      onEpisode: (episode) => this.episodes.add(episode),
      workHistory: new WorkHistory(),
      allowance: new Allowance(),
      matches: this.matches,
    };
    this.fleet = new Workers(setup);
    this.units = new Units(this.fleet);
    this.matchers = new MatcherSet(rules);
    this.services = new Services(setup, this.matchers, notes);
    this.templates = new Templates(notes);
  }

  /** For commands that stream or search. */
  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  add(entry: Entry, event: Event): void {
    this.apply(entry, event);
    if (this.listeners.length === 0) return;
    for (const listener of this.listeners) listener(entry, event, this.placement);
    this.placement = null;
  }

  /** The counts that belong to no worker. */
  counts(): Pick<LogState, 'failedTransfers' | 'unparsedBatches'> {
    return { failedTransfers: this.matches.failedTransfers, unparsedBatches: this.unparsedBatches };
  }

  /** Lines of this entry's writer were counted before it, and not fetched. */
  skip(before: Entry, skipped: Skipped): void {
    for (const worker of this.fleet.named(before.origin.key)) worker.skip(before, skipped);
  }

  /** Lets go of what ended before a time, so that a fold can run for weeks. Totals are not touched. */
  forgetBefore(time: number): void {
    const isRecent = (moment: Moment): boolean => timeOf(moment) >= time;
    this.matches.retain(isRecent);
    this.templates.retain(isRecent);
    this.episodes.retain(isRecent);
    this.services.retain(isRecent);
    for (const worker of this.fleet.workers) worker.schedulers.retain(isRecent);
  }

  /** The state so far. Resolve the clocks first. The tracker can go on afterwards. */
  observed(): LogState {
    const { ours: all, others } = byAuthor(this.matches.list(), this.fleet.workers);
    const matches = all.filter(
      ({ worker, namesOurStack }) => namesOurStack || worker.recognised || /sgl/i.test(worker.unit),
    );
    const troubled = new Set(matches.map(({ worker }) => worker));
    const workers = this.fleet.workers.filter((worker) => worker.recognised || troubled.has(worker));
    const shown = new Set<Worker>(workers);
    const ends = [...this.lastOnClock.values(), ...(this.last ? [this.last] : [])].map(timeOf);
    const found = {
      matches: all.filter(({ worker, namesOurStack }) => (worker.role === 'host' ? namesOurStack : shown.has(worker))),
      episodes: this.episodes.list(workers),
      templates: this.templates.list().filter(({ worker }) => shown.has(worker)),
    };
    const gathered = this.services.gather(workers, found);
    const statusEnds = gathered.matches.flatMap(({ status, first }) => (status ? timeOf(first) : []));
    return {
      ...gathered,
      unlisted: this.matches.unlisted(),
      otherPrograms: others.flatMap(({ matcher, first, namesOurStack }) =>
        matcher.harm !== 'none' && namesOurStack ? first : [],
      ),
      kernelLogs: this.kernelLogs.list(),
      ...this.counts(),
      end: [...ends, ...statusEnds].reduce((latest, end) => Math.max(latest, end), -Infinity),
    };
  }

  private apply(entry: Entry, event: Event): void {
    const { kind } = event;
    if (kind === 'pod') return this.services.add(entry, event);
    this.noteTime(entry);
    entry.clock.witness(entry, event);
    if (this.matchers.additive.length > 0 && this.matchers.mayAdd(entry.message)) this.matchAdditive(entry, event);
    if (kind !== 'batch' && kind !== 'response') this.matches.addNeighbour(entry, event);
    switch (kind) {
      case 'batch': {
        if (isGarbled(event)) return void this.unparsedBatches++;
        const worker = this.fleet.writerOf(entry, event);
        worker.recognised = true;
        const rankState = worker.addBatch(entry, event);
        return this.place(worker, rankState?.meter);
      }
      case 'response':
        return this.addResponse(entry, event);
      case 'other':
        return this.addOther(entry, event);
      case 'noise':
        if (event.ours) this.fleet.writerOf(entry, event).recognised = true;
        return;
      case 'kernel':
        this.kernelLogs.add(entry);
        return this.examine(entry, event, null);
      case 'unit': {
        const worker = this.units.apply(entry, event);
        return worker ? this.examine(entry, event, worker) : undefined;
      }
      default:
        return this.addRare(entry, event);
    }
  }

  private place(worker: Worker, gauges: Gauges | null = null): void {
    if (this.listeners.length > 0) this.placement = { worker, gauges };
  }

  private noteTime(entry: Entry): void {
    const { last } = this;
    if (last && (last.clock !== entry.clock || last.stamp > entry.stamp)) {
      if (!((this.lastOnClock.get(last.clock)?.stamp ?? -Infinity) > last.stamp))
        this.lastOnClock.set(last.clock, momentOf(last));
    }
    this.last = entry;
  }

  private writerOf(entry: Entry, event: Event): WorkerState {
    const worker = this.fleet.writerOf(entry, event);
    if (entry.prefix !== 'server') return worker;
    worker.recognised ||= entry.rank !== '' || UVICORN_LEVEL.test(entry.message);
    worker.addRank(entry.rank);
    return worker;
  }

  private addResponse(entry: Entry, event: Response): void {
    const worker = this.fleet.writerOf(entry, event);
    this.place(worker);
    if (event.from === 'router') worker.recognised = true;
    if (event.status < 300 && event.probe) worker.run.lastProbe = entry;
    if (!event.inference) {
      if (!event.probe && entry.message.includes('"POST /update_weights')) worker.life.updateWeights(entry);
      return;
    }
    // Uvicorn's line is the same in any Python server. SGLang's has its stamp in front.
    if (entry.prefix === 'server') worker.recognised = true;
    worker.requests.reply(entry, event.status);
    const span = this.traffic.get(entry.clock);
    if (!span) this.traffic.set(entry.clock, { first: entry.stamp, last: entry.stamp });
    else if (entry.stamp > span.last) span.last = entry.stamp;
    else if (entry.stamp < span.first) span.first = entry.stamp;
    if (event.status >= 400) this.examine(entry, event, worker);
  }

  private addOther(entry: Entry, event: Event): void {
    if (PYTHON_BALANCER.test(entry.message)) this.writerOf(entry, event).recognised = true;
    const worker = entry.prefix === 'server' || entry.rank !== '' ? this.writerOf(entry, event) : null;
    this.examine(entry, event, worker);
    const dump = worker && CRASH_DUMP.exec(entry.message)?.[1];
    if (worker && dump) worker.run.crashDump = copyString(withoutSecretsOrLinks(dump));
    if (!UVICORN_LEVEL.test(entry.message)) worker?.life.speak(entry);
  }

  /** SGLang prints no level, so any line of its own may be the reason when requests fail or nothing is served. */
  private isSuspect(entry: Entry, { run, life, schedulers }: WorkerState): boolean {
    if (entry.prefix !== 'server' || life.starting || life.ended) return false;
    const lastGood = schedulers.inGap ? null : (run.lastWork ?? run.ready);
    return (
      (this.lastFailure !== null && elapsed(this.lastFailure, entry) < TROUBLE) ||
      (lastGood !== null && elapsed(lastGood, entry) > TROUBLE)
    );
  }

  private addRare(entry: Entry, event: Event): void {
    const worker = this.writerOf(entry, event);
    if (event.kind === 'exception') worker.life.raise(entry, event);
    else if (event.kind !== 'request' || entry.prefix === 'server') worker.recognised = true;
    if (event.kind === 'launch') {
      worker.launch(entry, event.config);
      this.units.claim(worker, entry, 'started');
    } else if (event.kind === 'milestone') {
      worker.reach(entry, event);
      if (worker.unit === '') this.units.claim(worker, entry, 'started');
    } else if (event.kind === 'unparsed-batch') this.unparsedBatches++;
    else if (event.kind === 'exception') this.examineChain(entry, event, worker);
    else if (event.kind === 'request') worker.requests.addLogged(entry, event);
    else this.examine(entry, event, worker);
    this.place(worker);
  }

  /** Offers a line to the rules. Its writer is looked for only if it turns out to matter. */
  private examine(entry: Entry, event: Event, known: WorkerState | null): void {
    const text = subjectText(entry, event);
    if (text === '' && event.kind === 'router') return;
    if (entry.prefix !== 'server') this.noteListening(entry, event, text);
    const candidates = this.matchers.candidates(text, event.kind);
    const atErrorLevel = event.kind === 'router' && event.level === 'error';
    const isError =
      atErrorLevel ||
      (event.kind === 'other' && (mentionsError(text) || (known !== null && this.isSuspect(entry, known))));
    if (!candidates && !isError) return;

    const worker = known ?? this.writerOf(entry, event);
    const subject = subjectOf(text, event, entry, worker);
    const candidate = candidates && this.matchers.best(candidates, subject);
    if (candidate) this.record(candidate, subject, entry, worker);
    else if (isError) this.templates.add(subject.text, entry, worker, atErrorLevel);
    if (candidate && event.kind === 'other') this.place(worker);
  }

  private noteListening(entry: Entry, event: Event, text: string): void {
    const listening = parseListening(text);
    const worker = listening && this.writerOf(entry, event);
    if (listening && worker?.role === 'router') worker.run.resolved.listening = listening;
  }

  /** Of a chain of exceptions, the one that says most speaks for all. Among equals that is the first. */
  private examineChain(entry: Entry, last: PythonException, worker: WorkerState): void {
    this.matches.withdraw(last, worker);
    const links = [...last.causes, { exception: last, logLine: entry }].flatMap(({ exception, logLine }) => {
      const subject = subjectOf(exception.text, exception, entry, worker);
      const candidate = this.matchers.best(this.matchers.candidates(exception.text, 'exception') ?? [], subject);
      return candidate ? { candidate, subject, logLine } : [];
    });
    const [lead] = links.sort((a, b) => weightOf(b.candidate.matcher) - weightOf(a.candidate.matcher));
    if (lead) this.record(lead.candidate, lead.subject, { ...entry, ...lead.logLine }, worker);
  }

  private matchAdditive(entry: Entry, event: Event): void {
    if (event.kind === 'request' || event.kind === 'launch' || event.kind === 'noise') return;
    const subject = subjectOf(entry.message, event, entry, null);
    for (const candidate of this.matchers.additive) {
      if (accepts(candidate.matcher, subject)) this.record(candidate, subject, entry, this.writerOf(entry, event));
    }
  }

  private record(candidate: Candidate, subject: Subject, entry: Entry, worker: WorkerState): void {
    const { event } = subject;
    const { harm } = candidate.matcher;
    this.matches.add(candidate, subject, entry, worker);
    if (harm === 'failed') this.lastFailure = entry;
    if (harm === 'fatal' || (event.kind === 'exception' && event.fatal)) worker.run.death ??= copyLine(entry);
    if (harm !== 'stop' || worker.run.stop) return;
    worker.run.stop = copyLine(entry);
    this.units.claim(worker, entry, 'stopping');
  }
}
