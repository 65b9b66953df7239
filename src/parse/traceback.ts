import { LIMITS } from '../model/limits.js';
import type { Entry, LogLine, Origin } from '../model/entry.js';
import type { Plain, PythonException } from '../model/event.js';
import { copyString, copyLine } from '../privacy/copy.js';
import type { Notes } from '../text/notes.js';
import { beforePrompt } from '../privacy/safe-text.js';
import { withoutSecretsOrLinks } from '../privacy/secrets.js';
import { formatNumber } from '../text/wording.js';

const HEADER = 'Traceback (most recent call last)';
const FATAL_HEADER = / hit an exception|Initialization failed/;
/** Python announces these tracebacks on the line before, and carries on. */
const HANDLED_NOTICE = /^(?:Exception ignored |--- Logging error ---)/;
/** A header that is logged at warning level. */
const WARNING_LEVEL = /^(?:\[rank\d+\]:)?\[?(?:W\d{4} \d\d:|WARNING\b)/;
const FRAME = /File "([^"]{1,500})",(?: line \d+(?:, in (\S{1,200}))?)?/;
const CHAIN = /During handling of the above exception|The above exception was the direct cause/;
const MARGIN = /^[\s|+]{0,40}(?:\[?(?:ERROR|INFO|WARNING|CRITICAL)\]?:? +)?/;
const DOTTED = String.raw`(?:[A-Za-z_]\w{0,60}\.){0,8}`;
const SURE_EXCEPTION = new RegExp(
  String.raw`^(${DOTTED}(?:[A-Z]\w{0,80}Error|(?:[A-Z]\w{0,80})?Exception|KeyboardInterrupt|SystemExit))(?::| *$)`,
);
/** After frames, a name like `queue.Empty` or `ReadTimeout` is an exception too. */
const LIKELY_EXCEPTION = new RegExp(
  String.raw`^((?:[a-z_]\w{0,60}\.){1,8}[A-Za-z]\w{0,80}|[A-Z][a-z]+[A-Z]\w{0,80})(?:: | *$)`,
);

export const TRACEBACK_PHRASES = [
  HEADER,
  'File "',
  'above exception',
  'Exception ignored ',
  '--- Logging error',
  'Error:',
  'Exception:',
  'KeyboardInterrupt',
  'SystemExit',
];

/** Other writers' lines may come between two lines of a traceback, but not this many. */
const LONGEST_GAP = 300;
const KEPT_FRAMES = 80;
const KEPT_LINES = 400;
const KEPT_LINE_LENGTH = 600;
const KEPT_CAUSES = 4;
const MAX_OPEN = 256;
const NOISE: Plain = { kind: 'noise' };
const OUR_FRAME: Plain = { kind: 'noise', ours: true };
const OTHER: Plain = { kind: 'other' };

interface Opening {
  header: LogLine;
  rank: string;
  fatal: boolean;
  handled: boolean;
  causes: PythonException['causes'];
}

interface OpenTraceback {
  /** Ranks that share a stream can all begin before the first one ends. They end in the same order. */
  openings: Opening[];
  frames: string[];
  printed: { rank: string; text: string }[];
  /** Where the text begins behind a prefix that no envelope knew. */
  column: number;
  lines: number;
  lastLine: number;
  afterFrame: boolean;
  finished: Opening | null;
  chained: boolean;
  announcedHandled: boolean;
  statement: string;
}

function quote({ printed }: OpenTraceback, { rank }: Entry, text: string): void {
  if (text.trim() === '') return;
  // A quarter goes at a time, because moving the rest up for each line is slow.
  if (printed.length >= KEPT_LINES)
    printed.splice(KEPT_LINES / 2, KEPT_LINES / 4, { rank: '', text: '  … (lines left out)' });
  printed.push({ rank, text: text.slice(0, KEPT_LINE_LENGTH) });
}

function bothEnds(frames: string[]): string[] {
  return frames.toSpliced(KEPT_FRAMES / 2, Math.max(frames.length - KEPT_FRAMES, 0));
}

/** Assembles Python tracebacks, one at a time for each writer. They may be chained, interleaved, headless or cut. */
export class TracebackParser {
  private readonly open = new Map<Origin, OpenTraceback>();

  constructor(private readonly notes: Notes) {}

  isOpen({ origin, line }: Entry): boolean {
    const state = this.open.size === 0 ? undefined : this.open.get(origin);
    if (!state || Math.abs(line - state.lastLine) <= LONGEST_GAP) return state !== undefined;
    this.open.delete(origin);
    return false;
  }

  /** Null when the line is no part of a traceback. A header comes back as `other`, for the rules to see. */
  parse(entry: Entry): PythonException | Plain | null {
    const message = beforePrompt(withoutSecretsOrLinks(entry.message).slice(0, LIMITS.matchChars));
    const state = this.isOpen(entry) ? this.open.get(entry.origin) : undefined;
    const frame = FRAME.exec(message);
    if (message.includes(HEADER) && !SURE_EXCEPTION.test(message)) return this.begin(entry, message);
    if (frame && !SURE_EXCEPTION.test(message)) return this.addFrame(entry, message, frame);
    if (HANDLED_NOTICE.test(message)) {
      this.touch(entry).announcedHandled = true;
      return NOISE;
    }
    if (CHAIN.test(message)) {
      const chained = this.touch(entry);
      chained.chained = true;
      quote(chained, entry, message);
      return NOISE;
    }

    const inFrames = state !== undefined && (state.frames.length > 0 || state.openings.length > 0);
    const texts = [message.replace(MARGIN, '')];
    if (inFrames && state.column > 0) texts.push(message.slice(state.column));
    const indented = /^\s/.test(message.slice(state?.column ?? 0));
    for (const text of texts) {
      const type = (SURE_EXCEPTION.exec(text) ?? (inFrames && !indented ? LIKELY_EXCEPTION.exec(text) : null))?.[1];
      if (type && !type.endsWith('Warning')) return this.finish(entry, type, text.trimEnd());
    }
    if (!inFrames || entry.prefix !== 'none' || !(indented || state.afterFrame)) return null;
    // The source line of a frame, which may well hold the text of an error that was never raised.
    if (state.afterFrame) state.statement = message;
    quote(state, entry, message.slice(state.column));
    if (message.trim() !== '') this.touch(entry).afterFrame = false;
    return NOISE;
  }

  private touch({ origin, line }: Entry): OpenTraceback {
    let state = this.open.get(origin);
    if (!state) {
      if (this.open.size >= MAX_OPEN) this.open.clear();
      state = {
        openings: [],
        frames: [],
        printed: [],
        column: 0,
        lines: 0,
        lastLine: line,
        afterFrame: false,
        finished: null,
        chained: false,
        announcedHandled: false,
        statement: '',
      };
      this.open.set(origin, state);
    }
    state.lastLine = line;
    if (++state.lines === LIMITS.tracebackLines) {
      const limit = formatNumber(LIMITS.tracebackLines);
      this.notes.add(
        'traceback-limit',
        () => `A traceback passed the limit of ${limit} lines and was truncated to its two ends.`,
      );
    }
    return state;
  }

  private begin(entry: Entry, message: string): Plain {
    const state = this.touch(entry);
    const continued = state.chained && entry.prefix === 'none' ? state.finished : null;
    state.chained = false;
    // An earlier one that is still open after a second was cut short.
    state.openings = state.openings
      .filter(({ header }) => Math.abs(entry.stamp - header.stamp) <= 1000)
      .slice(-MAX_OPEN);
    if (state.openings.length === 0) state.frames = [];
    if (state.openings.length === 0 && !continued) state.printed = [];
    quote(state, entry, message);
    const fatal = FATAL_HEADER.test(message);
    const handled = !fatal && (state.announcedHandled || WARNING_LEVEL.test(message));
    state.announcedHandled = false;
    state.openings.push(continued ?? { header: copyLine(entry), rank: entry.rank, fatal, handled, causes: [] });
    return continued || handled ? NOISE : OTHER;
  }

  private addFrame(entry: Entry, message: string, frame: RegExpExecArray): Plain {
    // faulthandler's dumps have no comma before `in`, and no exception after them.
    if (message.startsWith(' in ', frame.index + frame[0].length))
      return frame[1]?.includes('sglang/srt/') ? OUR_FRAME : NOISE;
    const state = this.touch(entry);
    if (state.frames.length === 0 && state.openings.length === 0) state.printed = [];
    // As in `quote`, moving the rest up for each frame is slow. `finish` lets go of those that are still too many.
    if (state.frames.length >= 2 * KEPT_FRAMES) state.frames = bothEnds(state.frames);
    state.frames.push(`${frame[1]}:${frame[2] ?? ''}`);
    state.column = message.slice(0, frame.index).trim() === '' ? 0 : Math.max(frame.index - 2, 0);
    quote(state, entry, message.slice(state.column));
    state.afterFrame = true;
    state.statement = '';
    return frame[1]?.includes('sglang/srt/') && state.frames.length <= 2 ? OUR_FRAME : NOISE;
  }

  private finish(entry: Entry, type: string, text: string): PythonException {
    const state = this.touch(entry);
    const opening = state.openings.shift() ?? null;
    const frames = bothEnds(state.frames);
    state.frames = state.openings.length > 0 ? [...frames] : [];
    state.afterFrame = false;
    state.lines = 0;
    const statement = frames.length > 0 ? state.statement : '';
    const rank = entry.rank || (opening?.rank ?? '');
    if (!opening && frames.length === 0) state.printed = [];
    quote(state, entry, text);
    // PyTorch tags each line with its rank, so those of other ranks can be told apart.
    const isOwn = (line: { rank: string }): boolean =>
      line.rank === '' || line.rank === rank || line.rank === opening?.rank;
    const exception: PythonException = {
      kind: 'exception',
      type: copyString(type),
      text,
      frames,
      printed: state.printed.filter(isOwn).map((line) => line.text),
      statement,
      header: opening?.header ?? null,
      rank,
      fatal: opening?.fatal ?? false,
      handled: opening?.handled ?? false,
      // An earlier exception was raised further in, below the frames that this one shows.
      causes: (opening?.causes ?? []).map(({ exception: cause, logLine }) => ({
        exception: { ...cause, frames: [...frames.slice(0, -1), ...cause.frames] },
        logLine,
      })),
    };
    const causes = [...exception.causes.slice(0, KEPT_CAUSES), { exception, logLine: copyLine(entry) }];
    // One that was never raised through a frame has no header, and can still be the cause of the next.
    state.finished = { header: copyLine(entry), rank, fatal: false, handled: false, ...opening, causes };
    return exception;
  }
}
