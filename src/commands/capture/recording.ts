import type { Session } from '../../session/session.js';
import { Spool } from '../../sources/spool.js';
import type { Clock, Entry, Origin } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { Worker } from '../../model/observed.js';
import { parseStackLine } from '../../parse/stack.js';
import { Redactor } from '../../privacy/redactor.js';
import type { Placement } from '../../session/tracker.js';
import { mentionsError } from '../../track/errors/templates.js';
import { scrub } from './scrub.js';

/** `lifecycle` lines say who a worker is, `status` ones what became of its pod, `known` ones mean something to the parser or a rule, and `private` ones hold a request. */
type Worth = 'lifecycle' | 'status' | 'known' | 'other' | 'private';

export interface RecordedLine {
  source: string;
  line: number;
  origin: Origin;
  /** Its writer's name in the analysis. Empty when no line of that writer was a worker's. */
  worker: string;
  /** As `timeOf` gives it. */
  time: number;
  stamp: number;
  worth: Worth;
  /** `--since` or `--until` leaves it out, unless an incident needs it. */
  outside: boolean;
  text: string;
}

interface RecordedWriter {
  source: string;
  origin: Origin;
  clock: Clock;
  worker?: Worker;
}

type RecordedRow = [writer: number, line: number, stamp: number | null, worth: Worth, outside: boolean, text: string];

const TRACEBACK = 'Traceback (most recent call last)';
/** Rules read a few lines past the one that they matched. */
const FOLLOWING_LINES = 4;

/**
 * Spools each line of a session, out of its envelope and scrubbed, so that even a pipe can be gone over
 * again. The envelopes are not kept: a journal's fields hold the command line, and with it the API key.
 */
export class Recording {
  readonly redactor = new Redactor();
  private readonly spool = new Spool<RecordedRow>();
  private readonly writers: RecordedWriter[] = [];
  private readonly writerNumbers = new Map<string, number>();
  private following = 0;
  private inPyspy = false;

  constructor(readonly session: Session) {
    session.tracker.listen((entry, event, placement) => this.record(entry, event, placement));
  }

  /** Call it after the analysis, which resolves the clocks. */
  forEach(visit: (line: RecordedLine) => void): void {
    for (const [writer, line, stored, worth, outside, text] of this.spool) {
      const { source, origin, clock, worker } = this.writers[writer] as RecordedWriter;
      const stamp = stored ?? NaN;
      visit({
        source,
        line,
        origin,
        worker: worker?.name ?? '',
        time: clock.resolve(stamp),
        stamp,
        worth,
        outside,
        text,
      });
    }
  }

  close(): void {
    this.spool.close();
  }

  private record(entry: Entry, event: Event, placement: Placement | null): void {
    if (placement) (this.writers[this.writerNumber(entry)] as RecordedWriter).worker = placement.worker;
    const worth = this.worthOf(entry, event, placement !== null);
    if (worth === 'private') return;
    // A server's flags still hold when its start lies before the window.
    const { window } = this.session.settings;
    const outside = entry.outside && !(event.kind === 'launch' && window?.place(entry) === 'before');
    const text = scrub(entry, event);
    if (event.kind !== 'batch' && event.kind !== 'response') this.redactor.learn(text);
    this.spool.push([this.writerNumber(entry), entry.line, entry.stamp, worth, Boolean(outside), text]);
  }

  private worthOf(entry: Entry, event: Event, matched: boolean): Worth {
    const { prefix, message } = entry;
    if (event.kind === 'request') return 'private';
    if (event.kind === 'launch' || event.kind === 'milestone' || event.kind === 'unit') return 'lifecycle';
    if (event.kind === 'pod') return 'status';
    if (event.kind !== 'other') return 'known';
    const stackLine = parseStackLine(message, this.inPyspy);
    if (stackLine?.kind !== 'frame') this.inPyspy = stackLine?.kind === 'thread' && stackLine.printer === 'py-spy';
    if (stackLine) return 'known';
    const follows = this.following > 0 && prefix === 'none';
    this.following = matched ? FOLLOWING_LINES : this.following - 1;
    return matched || follows || message.includes(TRACEBACK) || mentionsError(message) ? 'known' : 'other';
  }

  private writerNumber({ source, origin, clock }: Entry): number {
    const key = `${source}\n${origin.key}\n${origin.pid}\n${clock.kind}`;
    let number = this.writerNumbers.get(key);
    if (number === undefined) {
      this.writerNumbers.set(key, (number = this.writers.push({ source, origin, clock }) - 1));
      this.redactor.learnWriter(origin.host);
      this.redactor.learnFile(source);
    }
    return number;
  }
}
