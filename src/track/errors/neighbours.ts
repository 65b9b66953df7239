import type { Entry, Origin } from '../../model/entry.js';
import type { Event } from '../../model/event.js';
import type { SurroundingLines, Stack } from '../../model/neighbourhood.js';
import type { Recognition } from '../../model/recognition.js';
import { copyLine } from '../../privacy/copy.js';
import { StackReader } from './stack-reader.js';

const LINES_ABOVE = 4;
/** Batch lines are not seen here, so only the distance in the file tells that an earlier line is stale. */
const REACH_ABOVE = 40;
const NEXT_LINES = 4;
const LINES_BELOW = 12;
/** A compiler's warnings can run to hundreds of lines before its error. */
const REACH_BELOW = 2000;
/** A line under an error can be a match itself, and must not end the first one's reading. */
const FOLLOWED = 4;
const WRITERS = 64;
/** Four dumps of each rank of a large deployment. Beyond that the oldest go. */
const STACKS = 1024;
const LINE_LENGTH = 600;

const GIVES_REASON =
  /\berror(?: [\w#-]{1,12})? ?:|Error[:(]|\bfatal\b|cannot (?:find|open)|undefined (?:reference|symbol)|No such file|not found|not supported|unsupported|Permission denied|No space left|\bKilled\b|out of memory|\bE[A-Z\d]\d{4}\b/i;
const NAMES_CURE =
  /\b(?:[Ss]et|[Uu]se|[Tt]ry|[Pp]ass|[Aa]dd|[Ss]pecify|[IiDd][ne]crease)\b.{0,60}(?:--[a-z]|[A-Z]_[A-Z])|pip3? install/;
/** Triton marks the place in the kernel's source, and gives its reason on the next line. */
const CARET = /^\s*\^\s*$/;
const TRACEBACK = 'Traceback (most recent call last)';

interface OpenContext {
  around: SurroundingLines;
  lines: number;
}

interface WriterLines {
  recent: Entry[];
  previous: Entry | null;
  followed: OpenContext[];
  stacks: { reader: StackReader; around: SurroundingLines; lines: number } | null;
}

/** Lines that come in storms have their reason in themselves. */
function standsAlone({ kind }: Event): boolean {
  return kind === 'transfer' || kind === 'response' || kind === 'router';
}

/** Keeps the lines around each match. Callers' text was cut on their way in, from all but the request log's. */
export class Neighbours {
  private readonly writers = new Map<Origin, WriterLines>();
  private readonly stacks = new Map<Stack, SurroundingLines>();

  /** Sees a line before any rule does. */
  add(entry: Entry, event: Event): void {
    if (standsAlone(event)) return;
    const writer = this.writerOf(entry.origin);
    const { previous } = writer;
    writer.previous = entry;
    if (event.kind === 'request') return;
    if (entry.message.includes(TRACEBACK)) {
      writer.followed = [];
      writer.stacks = null;
    } else if (entry.prefix !== 'none' && writer.followed.length > 0) {
      // Other ranks' lines can come between the first few lines of native output.
      writer.followed = writer.followed.filter((each) => ++each.lines < NEXT_LINES);
    }
    if (event.kind === 'exception') this.endTraceback(writer);
    if (writer.stacks && writer.stacks.lines++ > REACH_BELOW) writer.stacks = null;
    if (entry.message === '' || writer.stacks?.reader.read(entry)) return;
    if (event.kind === 'noise' || event.kind === 'launch' || (event.kind === 'exception' && event.header)) return;
    if (entry.prefix === 'none' && writer.followed.length > 0) this.follow(writer, entry, previous);
    if (writer.recent.push(entry) > 2 * LINES_ABOVE) writer.recent.shift();
  }

  /** The neighbourhood of a new match, which fills as further lines come. */
  open(entry: Entry, event: Event): SurroundingLines {
    const writer = standsAlone(event) ? null : this.writerOf(entry.origin);
    const start = (event.kind === 'exception' && event.header) || entry;
    const above = (writer?.recent ?? []).filter(
      ({ order, source, line }) =>
        order < start.order && source === start.source && Math.abs(start.line - line) <= REACH_ABOVE,
    );
    const around = { above: above.slice(-LINES_ABOVE).map(copyLine), below: [], following: [], stacks: [] };
    if (writer) writer.followed = [...writer.followed.slice(1 - FOLLOWED), { around, lines: 0 }];
    return around;
  }

  /** Reads the stacks under a line of a match whose matcher asks for them. */
  readStacks(around: SurroundingLines, { stacks }: Recognition, entry: Entry, isFirst: boolean): void {
    // A storm of tracebacks is not read twice: only a match's first can be the one that is cut.
    if (!stacks || (stacks === 'cut' && !isFirst)) return;
    const writer = this.writerOf(entry.origin);
    // Older processes have no rank in their title, but the watchdog's line above it has.
    const heading = writer.recent.at(-1);
    const rank = entry.rank || (stacks === 'dump' && heading && entry.line - heading.line <= 1 ? heading.rank : '');
    const reader = new StackReader(rank, stacks, (stack) => this.keep(stack, around));
    writer.stacks = { reader, around, lines: 0 };
    reader.read(entry);
  }

  private follow(writer: WriterLines, entry: Entry, previous: Entry | null): void {
    const text = entry.message.slice(0, LINE_LENGTH);
    const caret = previous && CARET.test(previous.message) && !text.includes('warning') ? [previous] : [];
    const telling = caret.length > 0 || GIVES_REASON.test(text) || NAMES_CURE.test(text);
    writer.followed = writer.followed.filter((followed) => {
      const { below, following } = followed.around;
      for (const line of followed.lines++ < NEXT_LINES || telling ? [...caret, entry] : []) {
        const logLine = copyLine({ ...line, text: line.message });
        if (following.includes(logLine.text)) continue;
        below.push(logLine);
        following.push(logLine.text);
      }
      return below.length < LINES_BELOW && followed.lines < REACH_BELOW;
    });
  }

  /** A traceback that reaches its exception was not cut, and the exception has its frames. */
  private endTraceback(writer: WriterLines): void {
    const last = writer.stacks?.around.stacks.at(-1);
    if (last?.kind !== 'cut') return;
    this.drop(last);
    writer.stacks = null;
  }

  private keep(stack: Stack, around: SurroundingLines): void {
    const [oldest] = this.stacks.keys();
    if (oldest && this.stacks.size >= STACKS) this.drop(oldest);
    this.stacks.set(stack, around);
    around.stacks.push(stack);
  }

  private drop(stack: Stack): void {
    const stacks = this.stacks.get(stack)?.stacks;
    stacks?.splice(stacks.indexOf(stack), 1);
    this.stacks.delete(stack);
  }

  private writerOf(origin: Origin): WriterLines {
    let writer = this.writers.get(origin);
    if (!writer) {
      const [oldest] = this.writers.keys();
      if (oldest && this.writers.size >= WRITERS) this.writers.delete(oldest);
      this.writers.set(origin, (writer = { recent: [], previous: null, followed: [], stacks: null }));
    }
    return writer;
  }
}
