import type { Action, Step } from './analysis.js';
import type { Mark } from './entry.js';
import type { Batch, Config, Event } from './event.js';
import type { Episode, Gauges, Observed, Run, Sighting, Worker } from './observed.js';

/** What a matcher is shown: the reason of a transfer failure, an exception line, or else the message. */
export interface Subject {
  text: string;
  event: Event;
  duringStart: boolean;
  /** The worker has done work, and has shown no error since. */
  wasServing: boolean;
}

/**
 * How much a match says. `named`: the text states the cause. `placed`: frames or phase give the family.
 * `generic`: something failed. `echo`: normally the fallout of something else.
 */
export type Strength = 'named' | 'placed' | 'generic' | 'echo';

export const STRENGTH_ORDER: Record<Strength, number> = { echo: 1, generic: 2, placed: 3, named: 4 };

/** Where a failed request was counted. One request can appear in several, so they are never simply added. */
export type Ledger = 'transfer' | 'abort' | 'error' | 'refusal';

export interface Matcher {
  /** The step's id when this is not the root cause. Defaults to the rule's id. */
  stepId?: string;
  /** Defaults to exceptions and otherwise unrecognised lines. */
  on?: readonly Event['kind'][];
  /** Literal text of at least five characters, one of which must occur. Far cheaper than a pattern alone. */
  phrases?: readonly string[];
  pattern?: { test(text: string): boolean };
  when?: (subject: Subject) => boolean;
  /** Defaults to `named`. */
  strength?: Strength;
  /**
   * `fatal`: the process is lost. `fault`: it is lost unless it is seen to work on. `disruption`: requests fail
   * unless it is seen to work on. `failed`: a request failed. `cancelled`: a caller left. `stop`: it was told to end.
   */
  harm: 'fatal' | 'fault' | 'disruption' | 'failed' | 'cancelled' | 'stop' | 'none';
  ledger?: Ledger;
  /** A figure to add up over the matching lines. */
  amount?: (text: string) => number;
  /** Any program can print this, so it counts only when something else ties the line to SGLang. */
  anyProgram?: boolean;
  /** Also match lines that call themselves warnings, which are otherwise passed over. */
  inWarnings?: boolean;
  /** Look at every line and record a match beside whatever else recognises it. For users' own rules. */
  additive?: boolean;
  /** The lines suggest this cause but do not prove it. */
  probable?: boolean;
  /** Defaults to the matched text. */
  summary?: string | ((sighting: Sighting) => string);
  /** What to do about this form of the cause. It comes before the rule's general advice. */
  advice?: Action | ((sighting: Sighting, log: Observed) => Action);
}

/** A condition on batch lines. The fold turns the stretches for which it holds into episodes. */
export interface Detector {
  id: string;
  /** Above 0 while the condition holds, higher when worse; 0 when it does not; NaN when this line cannot tell. */
  measure: (batch: Batch, gauges: Gauges, config: Config | null) => number;
  /** Shorter episodes are dropped. */
  minLines?: number;
  minSeconds?: number;
}

/** `down`: a process died, never came up or stopped making progress. `cancelled` is harm only when something drove it. */
export type Harm = 'down' | 'failed' | 'cancelled' | 'none';

/** A nomination. Whether it is a cause or an effect is for the engine to decide. Times are in milliseconds. */
export interface Finding {
  ruleId: string;
  stepId: string;
  worker: Worker;
  run: Run;
  rank: string;
  begin: number;
  end: number;
  /** The earliest time of an effect that it can explain. */
  explainsFrom: number;
  /** Until when it was in force: a crash holds until the worker is back. */
  holdsUntil: number;
  /** The latest time at which its own cause can have begun. */
  causedBy: number;
  strength: Strength;
  harm: Harm;
  /** Still in force on the last line that could show it. */
  open: boolean;
  /** Not worth a warning when it stands alone. */
  quiet: boolean;
  probable: boolean;
  basis: Step['basis'];
  summary: string;
  marks: Mark[];
  /** Among findings of one kind, the highest speaks for all. */
  level: number;
  /** For something that grows: how it stood at a time, so that a chain can show it before what it led to. */
  asOf?: (time: number) => Pick<Finding, 'summary' | 'marks'>;
  sighting?: Sighting;
  episode?: Episode;
}

/** What a rule's findings can explain. */
export interface Link {
  /** Rule ids. */
  effects: readonly string[];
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
export interface Story {
  log: Observed;
  root: Finding;
  /** In order of time, the root included. */
  findings: readonly Finding[];
  /** The worker that the cause struck. */
  worker: Worker;
  begin: number;
  end: number;
}

export interface StepDraft {
  id: string;
  role: Step['role'];
  summary: string;
  /** Defaults to `observed` when there are marks. */
  basis?: Step['basis'];
  marks: readonly Mark[];
}

/** `reason` rules a cause out; `needs` says what would show it. */
export type Exclusion = { reason: string } | { needs: string };

export interface Rule {
  id: string;
  title: string;
  /** A `symptom` is never a root cause: unexplained, it gives `unknown`. A `warning` is never part of an incident. */
  kind: 'cause' | 'symptom' | 'warning';
  /** Markdown for `explain`. A built-in rule has none here: its page is docs/causes/ID.md. */
  page?: string;
  matchers?: readonly Matcher[];
  detectors?: readonly Detector[];
  /** Adjusts the finding made from one of the rule's sightings, or drops it. */
  review?: (finding: Finding, sighting: Sighting, log: Observed) => Finding | null;
  /** Findings that no single line gives. */
  find?: (log: Observed) => Finding[];
  explains: readonly Link[];
  /** Causes that people suspect in its place. Each is ruled out or listed as unchecked. */
  lookalikes?: readonly string[];
  /** Whether the log excludes this cause for another cause's story. */
  ruleOut?: (story: Story) => Exclusion | null;
  /** Steps around the cause. One with the role `cause` replaces the default. */
  narrate?: (story: Story) => StepDraft[];
  advise: (story: Story) => Action[];
}
