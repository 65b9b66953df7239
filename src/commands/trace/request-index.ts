import { Session, type SessionSettings } from '../../session/session.js';
import { Spool } from '../../sources/spool.js';
import type { Clock, Entry } from '../../model/entry.js';
import type { Batch, Event } from '../../model/event.js';
import type { Gauges, Worker } from '../../model/observed.js';
import { printable } from '../../privacy/safe-text.js';
import type { Placement } from '../../session/tracker.js';
import { parseMention } from './request-mention.js';
import type { RequestMention } from './result.js';

const MAX_ORIGINS = 4096;

/** Where and when a line was. Writers and clocks are numbered, because their meaning is final only at the end. */
export interface RequestPlace {
  writer: number;
  clock: number;
  stamp: number;
  rank: string;
  source: string;
  line: number;
}

export interface IndexedMention extends RequestMention {
  at: RequestPlace;
}

export interface LoadAtRequest {
  at: RequestPlace;
  figures: [
    queue: number | null,
    tokens: number | null,
    seconds: number | null,
    handshake: number | null,
    transfer: number | null,
  ];
}

function figuresOf(batch: Batch, { waitingTokens, backlogSeconds }: Gauges): LoadAtRequest['figures'] {
  const known = (value: number): number | null => (Number.isFinite(value) ? Math.round(value) : null);
  const ofPrefill = (value: number): number | null => (batch.phase === 'prefill' ? known(value) : null);
  return [
    known(batch.queue),
    ofPrefill(waitingTokens),
    ofPrefill(backlogSeconds),
    known(batch.handshakeQueue),
    known(batch.transferQueue),
  ];
}

/**
 * A session that also notes every line that names a request and every worker's load. The line that joins a rid to its
 * room can come long after the others, and a pipe cannot be read twice, so the notes are spooled.
 */
export class RequestIndex extends Session {
  readonly mentions = new Spool<IndexedMention>();
  readonly loads = new Spool<LoadAtRequest>();
  readonly errorReplies = new Spool<{ at: RequestPlace; status: number; rid: string }>();
  private readonly writers: Pick<Worker, 'name' | 'role'>[] = [];
  private readonly usedClocks: Clock[] = [];
  /** By origin and pid, and by origin alone, for the lines that the tracker did not place. */
  private readonly lastWriters = new Map<string, Pick<Worker, 'name' | 'role'>>();

  /** The line being added, before it was masked. A request log has its ids and figures behind the prompt. */
  private wholeMessage = '';

  constructor(settings: SessionSettings) {
    super(settings);
    this.tracker.listen((entry, event, placement) =>
      placement ? this.observe(entry, event, placement) : this.observeUnplaced(entry),
    );
  }

  override add(entry: Entry, known?: Event | null): void {
    this.wholeMessage = entry.message;
    super.add(entry, known);
  }

  /** These two are final once the session has been analysed. */
  writerAt({ writer }: RequestPlace): Pick<Worker, 'name' | 'role'> {
    return this.writers[writer] as Worker;
  }

  timeAt({ clock, stamp }: RequestPlace): number {
    return (this.usedClocks[clock] as Clock).resolve(stamp);
  }

  close(): void {
    this.mentions.close();
    this.loads.close();
    this.errorReplies.close();
  }

  private observe(entry: Entry, event: Event, { worker, gauges }: Placement): void {
    if (this.lastWriters.size >= MAX_ORIGINS) this.lastWriters.clear();
    this.lastWriters.set(`${entry.origin.key} ${entry.origin.pid}`, worker).set(entry.origin.key, worker);
    if (entry.outside) return;
    if (event.kind === 'batch') {
      if (gauges) this.loads.push({ at: this.placeOf(entry, worker), figures: figuresOf(event, gauges) });
      return;
    }
    const mention = parseMention(event.kind === 'request' ? this.wholeMessage : entry.message, event);
    if (mention) this.mentions.push({ ...mention, at: this.placeOf(entry, worker) });
    if (event.kind === 'response' && event.inference && event.status >= 400)
      this.errorReplies.push({ at: this.placeOf(entry, worker), status: event.status, rid: mention?.rid ?? '' });
  }

  private observeUnplaced(entry: Entry): void {
    const mention = entry.outside ? null : parseMention(entry.message, null);
    if (!mention) return;
    const { key, pid, name } = entry.origin;
    const writer = this.lastWriters.get(`${key} ${pid}`) ?? this.lastWriters.get(key) ?? this.standIn(printable(name));
    this.mentions.push({ ...mention, at: this.placeOf(entry, writer) });
  }

  private standIn(name: string): Pick<Worker, 'name' | 'role'> {
    return this.writers.find((writer) => writer.name === name) ?? { name, role: 'unknown' };
  }

  private placeOf({ clock, stamp, rank, source, line }: Entry, writer: Pick<Worker, 'name' | 'role'>): RequestPlace {
    const numberIn = <Item>(list: Item[], item: Item): number =>
      list.includes(item) ? list.indexOf(item) : list.push(item) - 1;
    return {
      writer: numberIn(this.writers, writer),
      clock: numberIn(this.usedClocks, clock),
      stamp,
      rank,
      source,
      line,
    };
  }
}
