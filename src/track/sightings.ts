import { LIMITS } from '../input/limits.js';
import { elapsed, momentOf, type Entry, type Moment, type Origin } from '../model/entry.js';
import type { PythonException } from '../model/event.js';
import type { Sighting } from '../model/observed.js';
import { STRENGTH_ORDER, type Matcher, type Subject } from '../model/rule.js';
import { detach, keep } from '../text/keep.js';
import type { Notes } from '../text/notes.js';
import { beforePrompt } from '../text/safe-text.js';
import { formatNumber } from '../text/wording.js';
import type { Match } from './matcher-set.js';
import { prune } from './prune.js';
import { RequestTable } from './request-table.js';
import type { WorkerState } from './worker.js';

/** Short, so that failures which go on for a long time can be put down to different causes as they go. */
const WINDOW = 10_000;
const TEXT_LENGTH = 1000;
/** The outer frames say whose error it is, and the inner ones where it was raised. */
const END_FRAMES = 6;
const FOLLOWING_LINES = 4;
const OUR_STACK =
  /sgl|scheduler(?: died|\.\w+\()|detokenizer|(?:Forward|Schedule)Batch|ModelRunner|ServerArgs|TokenizerManager|RadixCache|ForCausalLM|xgrammar|torch|cuda|[nrh]ccl|gloo|triton|flashinfer|flash_attn|transformers|huggingface|safetensors|mooncake|nixl|deep_?gemm|deep_?ep|aiter|\b(?:hip|npu|gpu)|\btensor/i;
const REQUEST_ID = /\brid=['"]?([\w-]{4,100})|\b([0-9a-f]{32})\b/;

const STRENGTH_BITS = 0b111;
const SEEN_ON = { prefill: 0b1000, decode: 0b10000 };

interface Tracked extends Sighting {
  id: number;
}

function keptException(exception: PythonException): PythonException {
  const ends = exception.frames.filter((_, index, { length }) => index < END_FRAMES || index >= length - END_FRAMES);
  return { ...exception, text: detach(exception.text.slice(0, TEXT_LENGTH)), statement: '', frames: ends.map(detach) };
}

/** Folds matched lines into sightings, and counts each failed request once, under the best reason given for it. */
export class Sightings {
  failedTransfers = 0;
  private byId = new Map<number, Tracked>();
  private nextId = 1;
  private readonly current = new Map<WorkerState, Map<Matcher, Tracked>>();
  private requests = new RequestTable();
  private followed: { sighting: Sighting; origin: Origin; line: number } | null = null;

  constructor(private readonly notes: Notes) {}

  list(): Sighting[] {
    if (this.requests.overflowed) {
      const limit = formatNumber(LIMITS.distinctRequests);
      this.notes.add(
        'request-limit',
        () => `More than the limit of ${limit} failed requests: some may be counted twice.`,
      );
    }
    return [...this.byId.values()];
  }

  add(match: Match, subject: Subject, entry: Entry, worker: WorkerState): void {
    const { event } = subject;
    const rank = event.kind === 'exception' ? event.rank : entry.rank;
    const sighting = this.currentFor(match.matcher, entry, worker) ?? this.open(match, subject, entry, worker, rank);
    sighting.lines++;
    sighting.amount += match.matcher.amount?.(subject.text) ?? 0;
    sighting.last.stamp = Math.max(sighting.last.stamp, entry.stamp);
    sighting.last.order = entry.order;
    const rankLines = sighting.linesByRank.get(rank) ?? 0;
    if (rankLines > 0 || sighting.linesByRank.size < LIMITS.ranksPerWorker)
      sighting.linesByRank.set(rank, rankLines + 1);
    if (match.matcher.harm === 'stop') sighting.lastText = detach(subject.text.slice(0, TEXT_LENGTH));
    if (match.matcher.ledger) this.countRequest(sighting, subject, entry, worker);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    for (const [id, { last }] of this.byId) if (!isRecent(last)) this.byId.delete(id);
    if (this.byId.size > 0) return;
    this.current.clear();
    this.requests = new RequestTable();
  }

  /** The figures of an error are often on the lines after it. */
  addFollowing(entry: Entry): void {
    const { followed } = this;
    if (!followed) return;
    if (Math.abs(entry.line - followed.line) > FOLLOWING_LINES || followed.sighting.following.length >= FOLLOWING_LINES)
      this.followed = null;
    else if (entry.origin === followed.origin && entry.prefix === 'none') {
      followed.sighting.following.push(detach(beforePrompt(entry.message.slice(0, TEXT_LENGTH))));
    }
  }

  private currentFor(matcher: Matcher, entry: Entry, worker: WorkerState): Tracked | undefined {
    const sighting = this.current.get(worker)?.get(matcher);
    return sighting?.run === worker.run && Math.abs(elapsed(sighting.first, entry)) < WINDOW ? sighting : undefined;
  }

  private open(
    { ruleId, matcher }: Match,
    { text, event, duringStart }: Subject,
    entry: Entry,
    worker: WorkerState,
    rank: string,
  ): Tracked {
    if (this.byId.size >= LIMITS.sightings) this.makeRoom();
    const frames = event.kind === 'exception' ? event.frames : [];
    // A traceback is written at once, so the time on its first line is that of its last.
    const header = event.kind === 'exception' ? event.header : null;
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
      following: [],
      rank,
      exception: event.kind === 'exception' ? keptException(event) : null,
      duringStart,
      namesOurStack:
        (!matcher.anyProgram && event.kind !== 'unit' && frames.length === 0) ||
        [kept, ...frames].some((part) => OUR_STACK.test(part)),
      linesByRank: new Map(),
      lines: 0,
      amount: 0,
      requests: 0,
      transfers: 0,
    };
    this.byId.set(sighting.id, sighting);
    this.current.set(worker, (this.current.get(worker) ?? new Map<Matcher, Tracked>()).set(matcher, sighting));
    this.followed = { sighting, origin: entry.origin, line: entry.line };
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
      const previous = this.byId.get(requests.owner);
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
    worker.series.addFailure(entry);
  }

  private makeRoom(): void {
    const weight = ({ matcher, requests }: Tracked): number =>
      matcher.harm === 'fatal'
        ? 1e9
        : matcher.harm === 'fault' || matcher.harm === 'stop'
          ? 1e3
          : requests * (matcher.harm === 'failed' ? 2 : 1);
    this.byId = new Map(prune([...this.byId.values()], weight).map((sighting) => [sighting.id, sighting]));
    this.current.clear();
    const limit = formatNumber(LIMITS.sightings);
    this.notes.add(
      'finding-limit',
      () => `More than the limit of ${limit} findings: older, lighter ones were dropped. Narrow the time with --since.`,
    );
  }
}
