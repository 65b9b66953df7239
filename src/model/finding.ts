import type { Step } from './analysis.js';
import type { LogLine } from './entry.js';
import type { Episode, LogState, Run, Match, Worker } from './observed.js';
import type { Strength } from './recognition.js';
import type { Family, RuleId } from './cause-id.js';

/** `down`: a process died, never came up or stopped making progress. `cancelled` is harm only when something drove it. */
export type Harm = 'down' | 'failed' | 'cancelled' | 'none';

/** When a finding happened, and how far its causes and effects may lie from that. In milliseconds. */
export interface FindingTimes {
  begin: number;
  end: number;
  /** The earliest time of an effect that it can explain. */
  explainsFrom: number;
  /** Until when it was in force: a crash holds until the worker is back. */
  holdsUntil: number;
  /** The latest time at which its own cause can have begun. */
  causedBy: number;
}

export interface FindingBase extends FindingTimes {
  ruleId: RuleId;
  stepId: string;
  worker: Worker;
  run: Run;
  rank: string;
  strength: Strength;
  harm: Harm;
  /** Still in force on the last line that could show it. */
  open: boolean;
  /** Not worth a warning when it stands alone. */
  quiet: boolean;
  probable: boolean;
  basis: Step['basis'];
  summary: string;
  logLines: LogLine[];
  /** Among findings of one kind, the highest speaks for all. */
  level: number;
  /** Requests that it certainly cost, although no line says so. */
  unlogged?: number;
}

/** Made from lines that a matcher recognised. */
export interface LineFinding extends FindingBase {
  match: Match;
  episode?: never;
}

/** Made from a stretch of batch lines. */
export interface EpisodeFinding extends FindingBase {
  match?: never;
  episode: Episode;
  /** For something that grows: how it stood at a time, so that a chain can show it before what it led to. */
  asOf?: (time: number) => Pick<FindingBase, 'summary' | 'logLines'>;
}

/** Made from what the log lacks, or from its settings and counts. */
export interface InferredFinding extends FindingBase {
  match?: never;
  episode?: never;
}

/**
 * Something that may be a cause or an effect: which, is for the engine to decide.
 * A test of `match` or `episode` tells the kinds apart.
 */
export type Finding = LineFinding | EpisodeFinding | InferredFinding;

/** What a finding can explain. */
export interface Link {
  /** `self` is another finding of the same rule. */
  effects: readonly (Family | RuleId | 'self')[];
  /** `run`: the same life of one process. `peers`: any worker that depends on it. */
  scope: 'run' | 'worker' | 'peers';
  /** How long after the cause ceased to hold an effect may still begin. */
  withinSeconds: number;
  /**
   * `down`: only when the cause took its worker down. `root`: only when nothing explains the cause itself.
   * `episode`: only when batch lines show it to last.
   */
  only?: 'down' | 'root' | 'episode';
  /** The cause strikes single requests, so it explains no more failures than it has, and nothing that follows from those. */
  perRequest?: boolean;
  /** The effects are to be expected, and do no harm of their own. */
  excuses?: boolean;
}

/** A root finding with all that it explains. */
export interface Problem {
  log: LogState;
  root: Finding;
  /** In order of time, the root included. */
  findings: readonly Finding[];
  /** The worker that the cause struck. */
  worker: Worker;
  begin: number;
  end: number;
  /** No more callers left while it lasted than do at other times. */
  hasUsualCancels?: boolean;
}

export interface StepDraft<Id extends string = string> {
  id: Id;
  role: Step['role'];
  summary: string;
  /** Defaults to `observed` when there are lines. */
  basis?: Step['basis'];
  logLines: readonly LogLine[];
  /** The load came all at once. */
  burst?: boolean;
}
