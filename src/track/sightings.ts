import { LIMITS } from '../input/limits.js';
import { elapsed, momentOf, type Entry, type Mark, type Moment } from '../model/entry.js';
import type { Event, PythonException } from '../model/event.js';
import type { Run, Sighting, Unlisted } from '../model/observed.js';
import { STRENGTH_ORDER, type Subject } from '../model/recognition.js';
import type { Matcher } from '../model/rule.js';
import { detach, keep } from '../text/keep.js';
import type { Notes } from '../text/notes.js';
import { formatNumber } from '../text/wording.js';
import { isScriptError, namesOurStack, raisedInRequest } from './authors.js';
import type { Match } from './matcher-set.js';
import { Neighbours } from './neighbours.js';
import { RequestTable } from './request-table.js';
import { Scenes } from './scenes.js';
import { addCounts, byMatcher, lighterHalf, stormPairs } from './shedding.js';
import type { WorkerState } from './worker.js';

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

export interface Tracked extends Sighting {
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
    text: detach(exception.text.slice(0, TEXT_LENGTH)),
    printed: [],
    statement: '',
    causes: [],
    frames: ends.map(detach),
  };
}

/** Folds matched lines into sightings, and counts each failed request once, under the best reason given for it. */
export class Sightings {
  failedTransfers = 0;
  private readonly byId = new Map<number, Tracked>();
  private readonly byRun = new WeakMap<Run, Set<Tracked>>();
  /** For each worker and matcher, one sighting that has the counts of all those dropped. */
  private readonly tallies = new Map<number, Tracked>();
  private unlistedCrashes = 0;
  private unlistedDowntime = 0;
  private nextId = 1;
  private capacity: number = LIMITS.sightings;
  private readonly current = new Map<WorkerState, Map<Matcher, Tracked>>();
  private requests = new RequestTable();
  private readonly neighbours = new Neighbours();
  private readonly scenes = new Scenes();

  /** The last exception of each worker, which the next one of its chain replaces. */
  private readonly lastRaised = new Map<
    WorkerState,
    { header: Mark | null; sighting: Tracked; rank: string; requests: number }
  >();

  constructor(private readonly notes: Notes) {}

  list(): Tracked[] {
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
    return { sightings: [...this.tallies.values()], crashes: this.unlistedCrashes, downMs: this.unlistedDowntime };
  }

  ofRun(run: Run): Tracked[] {
    return [...(this.byRun.get(run) ?? [])];
  }

  /** Puts the errors of one more turn of a crash loop down to the turn before, which then stands for both. */
  foldRun(run: Run, into: Run): void {
    for (const sighting of this.ofRun(run)) {
      const earlier = this.ofRun(into).findLast(({ matcher }) => matcher === sighting.matcher);
      if (earlier) {
        this.merge(sighting, earlier);
        // An error that the run got past must not seem to have lasted to its end.
        if (earlier.last.order > (into.lastProgress?.order ?? -1)) Object.assign(earlier.last, sighting.last);
      } else {
        this.release(sighting);
        this.hold(Object.assign(sighting, { run: into }));
      }
    }
  }

  add(match: Match, subject: Subject, entry: Entry, worker: WorkerState): void {
    const { event } = subject;
    const rank = event.kind === 'exception' ? event.rank : entry.rank;
    const sighting = this.currentFor(match.matcher, entry, worker) ?? this.open(match, subject, entry, worker, rank);
    const { requests } = sighting;
    this.neighbours.readStacks(sighting, match.matcher, entry, sighting.lines === 0);
    sighting.lines++;
    sighting.amount += match.matcher.amount?.(subject.text) ?? 0;
    sighting.last.stamp = Math.max(sighting.last.stamp, entry.stamp);
    sighting.last.order = entry.order;
    const rankLines = sighting.linesByRank.get(rank) ?? 0;
    if (rankLines > 0 || sighting.linesByRank.size < LIMITS.ranksPerWorker)
      sighting.linesByRank.set(rank, rankLines + 1);
    if (match.matcher.harm === 'stop') sighting.lastText = detach(subject.text.slice(0, TEXT_LENGTH));
    if (match.matcher.ledger) this.countRequest(sighting, subject, entry, worker);
    if (event.kind === 'exception' && !match.matcher.additive)
      this.lastRaised.set(worker, { header: event.header, sighting, rank, requests: sighting.requests - requests });
  }

  /** A chained traceback is one exception, so what its earlier part was taken for is withdrawn. */
  withdraw({ header, causes }: PythonException, worker: WorkerState): void {
    const last = this.lastRaised.get(worker);
    if (!last || causes.length === 0 || (last.header ?? header) !== header) return;
    const { sighting, rank } = last;
    this.lastRaised.delete(worker);
    sighting.linesByRank.set(rank, (sighting.linesByRank.get(rank) ?? 1) - 1);
    // A request with an id stays counted, since the table will not count it again.
    if (!REQUEST_ID.test(sighting.text)) sighting.requests -= last.requests;
    if (--sighting.lines > 0 || sighting.requests > 0) return;
    this.release(sighting);
    this.current.get(worker)?.delete(sighting.matcher);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const sighting of this.byId.values()) if (!isRecent(sighting.last)) this.release(sighting);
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

  private currentFor(matcher: Matcher, entry: Entry, worker: WorkerState): Tracked | undefined {
    const sighting = this.current.get(worker)?.get(matcher);
    // A window's failed requests are counted to the line.
    if (matcher.ledger && sighting?.outside !== entry.outside) return undefined;
    return sighting?.run === worker.run && Math.abs(elapsed(sighting.first, entry)) < WINDOW ? sighting : undefined;
  }

  private open(
    { ruleId, matcher }: Match,
    { text, event, duringStart }: Subject,
    entry: Entry,
    worker: WorkerState,
    rank: string,
  ): Tracked {
    if (this.byId.size >= this.capacity) {
      this.makeRoom();
      // Each worker's last death is kept, so in a large fleet little may have gone.
      this.capacity = Math.max(LIMITS.sightings, 1.25 * this.byId.size);
    }
    const exception = event.kind === 'exception' ? event : null;
    const frames = exception?.frames ?? [];
    // A traceback is written at once, so the time on its first line is that of its last.
    const header = exception?.header;
    const kept = detach(text.slice(0, TEXT_LENGTH));
    const sighting: Tracked = {
      id: this.nextId++,
      ruleId,
      matcher,
      worker,
      run: worker.run,
      first: keep(header?.clock === entry.clock ? { ...entry, stamp: header.stamp } : entry),
      last: momentOf(entry),
      text: kept,
      lastText: kept,
      ...this.neighbours.open(entry, event),
      rank,
      exception: exception && keptException(exception),
      scene: this.scenes.open(entry, event, worker, this.current.get(worker)?.get(matcher)),
      duringStart,
      namesOurStack:
        (!matcher.anyProgram && event.kind !== 'unit' && frames.length === 0) || namesOurStack([kept, ...frames]),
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
    this.hold(sighting);
    this.current.set(worker, (this.current.get(worker) ?? new Map<Matcher, Tracked>()).set(matcher, sighting));
    return sighting;
  }

  private countRequest(sighting: Tracked, { event, text }: Subject, entry: Entry, worker: WorkerState): void {
    const { requests } = this;
    const named = event.kind === 'transfer' || event.kind === 'response' ? null : REQUEST_ID.exec(text);
    const id = event.kind === 'transfer' ? event.room || event.rid : (named?.[1] ?? named?.[2]);
    if (!id) {
      // A failure line without an id is printed once by each rank, so it counts only when nothing else did.
      if (event.kind !== 'transfer' || sighting.requests === 0) sighting.requests++;
      return;
    }
    requests.select(id);
    const { flags } = requests;
    const strength = STRENGTH_ORDER[sighting.matcher.strength ?? 'named'];
    if (strength > (flags & STRENGTH_BITS)) {
      const { owner } = requests;
      const previous = this.byId.get(owner) ?? this.tallies.get(owner);
      if (previous && flags !== 0) previous.requests--;
      sighting.requests++;
      requests.owner = sighting.id;
      requests.flags = (flags & ~STRENGTH_BITS) | strength;
    }
    if (event.kind !== 'transfer' || flags & SEEN_ON[event.side]) return;
    requests.flags |= SEEN_ON[event.side];
    if (event.room && !(flags & ~STRENGTH_BITS)) this.failedTransfers++;
    worker.stats.failedTransfers++;
    sighting.transfers++;
    worker.requests.countFailure(entry, 'transfer');
  }

  private hold(sighting: Tracked): void {
    this.byId.set(sighting.id, sighting);
    this.byRun.set(sighting.run, (this.byRun.get(sighting.run) ?? new Set<Tracked>()).add(sighting));
  }

  private release(sighting: Tracked): void {
    this.byId.delete(sighting.id);
    this.byRun.get(sighting.run)?.delete(sighting);
  }

  private merge(sighting: Tracked, into: Tracked): void {
    this.release(sighting);
    if (into === sighting) return;
    addCounts(into, sighting);
    if (sighting.requests > 0) this.requests.reassign(sighting.id, into.id);
  }

  private makeRoom(): void {
    this.current.clear();
    this.lastRaised.clear();
    for (const [earlier, later] of stormPairs([...this.byId.values()])) {
      this.merge(later, earlier);
      Object.assign(earlier.last, later.last);
    }
    if (this.byId.size <= 0.75 * LIMITS.sightings) return;

    const { dropped, outages } = lighterHalf([...this.byId.values()]);
    this.unlistedCrashes += outages.length;
    for (const outage of outages) this.unlistedDowntime += outage;
    for (const alike of byMatcher([...this.tallies.values(), ...dropped], ({ worker }) => worker)) {
      const tally = alike[0] as Tracked;
      this.tallies.set(tally.id, tally);
      for (const sighting of alike) this.merge(sighting, tally);
      Object.assign(tally.last, alike.at(-1)?.last);
    }
  }
}
