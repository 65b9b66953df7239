import type { LogLine } from './entry.js';

export interface Frame {
  function: string;
  /** A source file or a shared library, as printed. Empty when the line names neither. */
  file: string;
  native: boolean;
  logLine: LogLine;
}

/** Where one thread was. */
export interface Stack {
  /** `dump`: a live process's main thread. `crash`: the thread that a signal struck. `cut`: a traceback with no end. */
  kind: 'dump' | 'crash' | 'cut';
  /** Such as `DP1 TP1`. Empty when nothing names it. */
  rank: string;
  /** 0 when unknown. */
  pid: number;
  /** Innermost first. */
  frames: Frame[];
}

/** What the writer of a match printed around it, without callers' text. */
export interface SurroundingLines {
  /** The last few lines before it, or before its traceback, in order. */
  readonly above: readonly LogLine[];
  /** The unstamped lines under its first line: the next few, then only those that give a reason or a cure. */
  readonly below: LogLine[];
  /** The text of `below`. */
  readonly following: string[];
  /** The stacks printed under any of its lines. */
  readonly stacks: Stack[];
}
