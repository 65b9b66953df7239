import type { Action, Incident, PlanRow, Step } from './analysis.js';
import type { Mark } from './entry.js';
import type { Batch, Config } from './event.js';
import type { Stack } from './neighbourhood.js';
import type { Episode, Gauges, Observed, Run, Sighting, Worker } from './observed.js';
import type { Recognition, Strength } from './recognition.js';

/** Its keys are the ids of the built-in rules. rules/index.ts fills it in. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface RuleIds {}
export type RuleId = keyof RuleIds;

/**
 * `fault`: an error that ends a process. `stall`: it lives but makes no progress. `teardown`: what an ending server
 * prints. `failed-request`: how a request ended. `load`: more work than the server has room or speed for.
 */
export type Family = 'fault' | 'stall' | 'teardown' | 'failed-request' | 'load';

export type Advice = Omit<Action, 'changes'> & Partial<Pick<Action, 'changes'>>;
export type Restart = Incident['restart'];

/** One form of a rule's error: how it is recognised, what it says, and what cures it. */
export interface Matcher extends Recognition {
  /** Defaults to the matched text. */
  summary?: string | ((sighting: Sighting) => string);
  /** What to do about this form. It comes before the rule's general advice. */
  advice?: Advice | ((sighting: Sighting, story: Story) => Advice | Advice[]);
  /** Whether a restart cures this form, where that differs from the rest of its rule. */
  restart?: Restart;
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
  ruleId: RuleId;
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
  /** Requests that it certainly cost, although no line says so. */
  unlogged?: number;
  sighting?: Sighting;
  episode?: Episode;
}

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

export interface StepDraft<Id extends string = string> {
  id: Id;
  role: Step['role'];
  summary: string;
  /** Defaults to `observed` when there are marks. */
  basis?: Step['basis'];
  marks: readonly Mark[];
}

/** `reason` rules a cause out; `needs` says what would show it. */
export type Exclusion = { reason: string } | { needs: string };

export interface Rule<StepId extends string = string> {
  id: RuleId;
  title: string;
  /** One sentence for a reader who does not know SGLang. It must hold for every form that the rule recognises. */
  explanation: string;
  /** A `symptom` is never a root cause: unexplained, it gives `unknown`. A `warning` is never part of an incident. */
  kind: 'cause' | 'symptom' | 'warning';
  /** It gives the rule its usual links, and makes it an effect of every link that names the family. */
  family?: Family;
  /** The upstream file that prints the message, from the root of SGLang's repository unless a project is named. */
  source: string;
  /** Markdown for `explain`. A built-in rule has none here: its page is docs/causes/ID.md. */
  page?: string;
  /** What a user's rule file attaches to it. */
  team?: NonNullable<Incident['team']>;
  /** Set on a rule from a user's file. One that tests a figure has no pattern. */
  own?: { pattern: string | undefined };
  /** The steps that `narrate` adds. A matcher declares its own. */
  steps?: readonly StepId[];
  /** Among equally strong ones that accept a line, the first counts. */
  matchers?: readonly Matcher[];
  detectors?: readonly Detector[];
  /** Dates or describes the finding made from one of the rule's sightings, or drops it. */
  review?: (finding: Finding, sighting: Sighting, log: Observed) => Omit<Finding, 'ruleId'> | null;
  /** Findings that no single line gives. */
  find?: (log: Observed) => Finding[];
  /** Links beyond its family's. */
  explains?: readonly Link[];
  /** What any outage of a peer explains, although it is no failed request. */
  followsOutage?: boolean;
  /** How long after its cause it can show. It replaces the window of a link that names only its family. */
  showsWithinSeconds?: number;
  /** Causes that people suspect in its place. Each is ruled out or listed as unchecked. */
  lookalikes?: readonly RuleId[];
  /** Whether the log excludes this cause for another cause's story. */
  ruleOut?: (story: Story) => Exclusion | null;
  /** Steps around the cause. One with the role `cause` replaces the default. */
  narrate?: (story: Story) => StepDraft<NoInfer<StepId> | RuleId>[];
  /** The rank at fault, where that is not the first to report it. Empty when it is no single one. */
  blame?: (story: Story) => string;
  /** What to do whatever form it took. */
  advise?: (story: Story) => Advice[];
  /** For a hang: one stack for each place where ranks are stuck, the most telling first. */
  stacks?: (story: Story) => { ranks: string[]; stack: Stack }[];
  /** For an overload whose load can be replayed: the cures, and how many requests failed in the replay. */
  replay?: (story: Story) => { plan: PlanRow[]; failed: number } | null;
  /** Null leaves the answer to the engine, which goes by whether the server is up and whether it ever was. */
  restart?: (story: Story, state: Incident['state']) => Restart | null;
}
