import { LIMITS } from '../../model/limits.js';
import { elapsed, momentOf, type Entry, type LogLine, type Moment } from '../../model/entry.js';
import type { Event, PythonException } from '../../model/event.js';
import type { Run, Match, Unlisted } from '../../model/observed.js';
import { STRENGTH_ORDER, type Subject } from '../../model/recognition.js';
import type { Matcher } from '../../model/rule.js';
import { copyString, copyLine } from '../../privacy/copy.js';
import type { Notes } from '../../text/notes.js';
import { formatNumber } from '../../text/wording.js';
import { isOurBareError, isScriptError, namesOurStack, raisedInRequest } from './authors.js';
import type { Candidate } from './matcher-set.js';
import { Neighbours } from './neighbours.js';
import { RequestTable } from './request-table.js';
import { ErrorContexts } from './error-contexts.js';
import { addCounts, byMatcher, lighterHalf, stormPairs } from './shedding.js';
import type { WorkerState } from '../workers/worker.js';

/** Short, so that failures which go on for a long time can be put down to different causes as they go. */
const WINDOW = 10_000;
const TEXT_LENGTH = 1000;
/** The outer frames say whose error it is, and the inner ones where it was raised. */
const END_FRAMES = 10;
/** They lie between any two layers of a model, and would crowd out the frames that say which feature was running. */
const WRAPPER_FRAME = /:(?:_call_impl|_wrapped_call_impl|decorate_context)$/;
const REQUEST_ID = /\brid=['"]?([\w-]{4,100})|\b([0-9a-f]{32})\b/;

const STRENGTH_BITS = 0b111;
const SEEN_ON = { prefill: 0b1000, decode: 0b10000 };

export interface OpenMatch extends Match {
  id: number;
  readonly worker: WorkerState;
  run: Run;
  /** A test's or a script's, going by its frames. */
  byScript: boolean;
  pid: number;
  readonly outside: Entry['outside'];
}

function keptException(exception: PythonException): PythonException {
  const ends = exception.frames
    .filter((frame) => !WRAPPER_FRAME.test(frame))
    .filter((_, index, { length }) => index < END_FRAMES || index >= length - END_FRAMES);
  return {
    ...exception,
    text: copyString(exception.text.slice(0, TEXT_LENGTH)),
    printed: [],
    statement: copyString(exception.statement.slice(0, TEXT_LENGTH)),
    causes: [],
    frames: ends.map(copyString),
  };
}

/** Folds matched lines into matches, and counts each failed request once, under the best reason given for it. */
export class Matches {
  failedTransfers = 0;
  private readonly byId = new Map<number, OpenMatch>();
  private readonly byRun = new WeakMap<Run, Set<OpenMatch>>();
  /** For each worker and matcher, one match that has the counts of all those dropped. */
  private readonly tallies = new Map<number, OpenMatch>();
  private unlistedCrashes = 0;
  private unlistedDowntime = 0;
  private nextId = 1;
  private capacity: number = LIMITS.matches;
  private readonly current = new Map<WorkerState, Map<Matcher, OpenMatch>>();
  private requests = new RequestTable();
  private readonly neighbours = new Neighbours();
  private readonly errorContexts = new ErrorContexts();

  /** The last exception of each worker, which the next one of its chain replaces. */
  private readonly lastRaised = new Map<
    WorkerState,
    { header: LogLine | null; match: OpenMatch; rank: string; requests: number }
  >();

  constructor(private readonly notes: Notes) {}

  list(): OpenMatch[] {
    if (this.requests.overflowed) {
      const limit = formatNumber(LIMITS.distinctRequests);
      this.notes.add(
        'request-limit',
        () => `More than the limit of ${limit} failed requests: some may be counted twice.`,
      );
    }
    return [...this.byId.values()];
  }

  unlisted(): Unlisted | null {
    if (this.tallies.size === 0) return null;
    return { matches: [...this.tallies.values()], crashes: this.unlistedCrashes, downMs: this.unlistedDowntime };
  }

  ofRun(run: Run): OpenMatch[] {
    return [...(this.byRun.get(run) ?? [])];
  }

  /** Puts the errors of one more turn of a crash loop down to the turn before, which then stands for both. */
  foldRun(run: Run, into: Run): void {
    for (const match of this.ofRun(run)) {
      const earlier = this.ofRun(into).findLast(({ matcher }) => matcher === match.matcher);
      if (earlier) {
        this.merge(match, earlier);
        // An error that the run got past must not seem to have lasted to its end.
        if (earlier.last.order > (into.lastProgress?.order ?? -1)) Object.assign(earlier.last, match.last);
      } else {
        this.release(match);
        this.hold(Object.assign(match, { run: into }));
      }
    }
  }

  add(candidate: Candidate, subject: Subject, entry: Entry, worker: WorkerState): void {
    const { event } = subject;
    const rank = event.kind === 'exception' ? event.rank : entry.rank;
    const match =
      this.currentFor(candidate.matcher, entry, worker) ?? this.open(candidate, subject, entry, worker, rank);
    const { requests } = match;
    this.neighbours.readStacks(match, candidate.matcher, entry, match.lines === 0);
    match.lines++;
    match.amount += candidate.matcher.amount?.(subject.text) ?? 0;
    match.last.stamp = Math.max(match.last.stamp, entry.stamp);
    match.last.order = entry.order;
    const rankLines = match.linesByRank.get(rank) ?? 0;
    if (rankLines > 0 || match.linesByRank.size < LIMITS.ranksPerWorker) match.linesByRank.set(rank, rankLines + 1);
    if (candidate.matcher.harm === 'stop') match.lastText = copyString(subject.text.slice(0, TEXT_LENGTH));
    if (candidate.matcher.countsAs) this.countRequest(match, subject, entry, worker);
    if (event.kind === 'exception' && !candidate.matcher.additive)
      this.lastRaised.set(worker, { header: event.header, match, rank, requests: match.requests - requests });
  }

  /** A chained traceback is one exception, so what its earlier part was taken for is withdrawn. */
  withdraw({ header, causes }: PythonException, worker: WorkerState): void {
    const last = this.lastRaised.get(worker);
    if (!last || causes.length === 0 || (last.header ?? header) !== header) return;
    const { match, rank } = last;
    this.lastRaised.delete(worker);
    match.linesByRank.set(rank, (match.linesByRank.get(rank) ?? 1) - 1);
    // A request with an id stays counted, since the table will not count it again.
    if (!REQUEST_ID.test(match.text)) match.requests -= last.requests;
    if (--match.lines > 0 || match.requests > 0) return;
    this.release(match);
    this.current.get(worker)?.delete(match.matcher);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const match of this.byId.values()) if (!isRecent(match.last)) this.release(match);
    if (![...this.tallies.values()].some(({ last }) => isRecent(last))) {
      this.tallies.clear();
      this.unlistedCrashes = this.unlistedDowntime = 0;
    }
    if (this.byId.size > 0) return;
    this.current.clear();
    this.requests = new RequestTable();
  }

  /** The figures of an error are often on the lines after it. */
  addNeighbour(entry: Entry, event: Event): void {
    this.neighbours.add(entry, event);
  }

  private currentFor(matcher: Matcher, entry: Entry, worker: WorkerState): OpenMatch | undefined {
    const match = this.current.get(worker)?.get(matcher);
    // A window's failed requests are counted to the line.
    if (matcher.countsAs && match?.outside !== entry.outside) return undefined;
    return match?.run === worker.run && Math.abs(elapsed(match.first, entry)) < WINDOW ? match : undefined;
  }

  private open(
    { ruleId, matcher }: Candidate,
    { text, event, duringStart }: Subject,
    entry: Entry,
    worker: WorkerState,
    rank: string,
  ): OpenMatch {
    if (this.byId.size >= this.capacity) {
      this.makeRoom();
      // Each worker's last death is kept, so in a large fleet little may have gone.
      this.capacity = Math.max(LIMITS.matches, 1.25 * this.byId.size);
    }
    const exception = event.kind === 'exception' ? event : null;
    const frames = exception?.frames ?? [];
    // A traceback is written at once, so the time on its first line is that of its last.
    const header = exception?.header;
    const kept = copyString(text.slice(0, TEXT_LENGTH));
    const match: OpenMatch = {
      id: this.nextId++,
      ruleId,
      matcher,
      worker,
      run: worker.run,
      first: copyLine(header?.clock === entry.clock ? { ...entry, stamp: header.stamp } : entry),
      last: momentOf(entry),
      text: kept,
      lastText: kept,
      ...this.neighbours.open(entry, event),
      rank,
      exception: exception && keptException(exception),
      errorContext: this.errorContexts.open(entry, event, worker, this.current.get(worker)?.get(matcher)),
      duringStart,
      namesOurStack:
        (!matcher.anyProgram && event.kind !== 'unit' && frames.length === 0) ||
        namesOurStack([kept, ...frames]) ||
        isOurBareError(exception),
      inRequest: raisedInRequest(exception),
      pid: entry.origin.pid,
      outside: entry.outside,
      byScript: isScriptError(kept, exception),
      linesByRank: new Map(),
      lines: 0,
      amount: 0,
      requests: 0,
      transfers: 0,
    };
    this.hold(match);
    this.current.set(worker, (this.current.get(worker) ?? new Map<Matcher, OpenMatch>()).set(matcher, match));
    return match;
  }

  private countRequest(match: OpenMatch, { event, text }: Subject, entry: Entry, worker: WorkerState): void {
    const { requests } = this;
    const named = event.kind === 'transfer' || event.kind === 'response' ? null : REQUEST_ID.exec(text);
    const id = event.kind === 'transfer' ? event.room || event.rid : (named?.[1] ?? named?.[2]);
    if (!id) {
      // A failure line without an id is printed once by each rank, so it counts only when nothing else did.
      if (event.kind !== 'transfer' || match.requests === 0) match.requests++;
      return;
    }
    requests.select(id);
    const { flags } = requests;
    const strength = STRENGTH_ORDER[match.matcher.strength ?? 'explicit'];
    if (strength > (flags & STRENGTH_BITS)) {
      const { owner } = requests;
      const previous = this.byId.get(owner) ?? this.tallies.get(owner);
      if (previous && flags !== 0) previous.requests--;
      match.requests++;
      requests.owner = match.id;
      requests.flags = (flags & ~STRENGTH_BITS) | strength;
    }
    if (event.kind !== 'transfer' || flags & SEEN_ON[event.side]) return;
    requests.flags |= SEEN_ON[event.side];
    if (event.room && !(flags & ~STRENGTH_BITS)) this.failedTransfers++;
    worker.stats.failedTransfers++;
    match.transfers++;
    worker.requests.countFailure(entry, 'transfer');
  }

  private hold(match: OpenMatch): void {
    this.byId.set(match.id, match);
    this.byRun.set(match.run, (this.byRun.get(match.run) ?? new Set<OpenMatch>()).add(match));
  }

  private release(match: OpenMatch): void {
    this.byId.delete(match.id);
    this.byRun.get(match.run)?.delete(match);
  }

  private merge(match: OpenMatch, into: OpenMatch): void {
    this.release(match);
    if (into === match) return;
    addCounts(into, match);
    if (match.requests > 0) this.requests.reassign(match.id, into.id);
  }

  private makeRoom(): void {
    this.current.clear();
    this.lastRaised.clear();
    for (const [earlier, later] of stormPairs([...this.byId.values()])) {
      this.merge(later, earlier);
      Object.assign(earlier.last, later.last);
    }
    if (this.byId.size <= 0.75 * LIMITS.matches) return;

    const { dropped, outages } = lighterHalf([...this.byId.values()]);
    this.unlistedCrashes += outages.length;
    for (const outage of outages) this.unlistedDowntime += outage;
    for (const alike of byMatcher([...this.tallies.values(), ...dropped], ({ worker }) => worker)) {
      const tally = alike[0] as OpenMatch;
      this.tallies.set(tally.id, tally);
      for (const match of alike) this.merge(match, tally);
      Object.assign(tally.last, alike.at(-1)?.last);
    }
  }
}
