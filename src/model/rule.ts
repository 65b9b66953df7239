import type { Action, Incident, PlanRow } from './analysis.js';
import type { Family, RuleId } from './cause-id.js';
import type { LogLine } from './entry.js';
import type { Batch, Config } from './event.js';
import type { Finding, Link, StepDraft, Problem } from './finding.js';
import type { Stack } from './neighbourhood.js';
import type { Gauges, LogState, Match } from './observed.js';
import type { Recognition } from './recognition.js';

export type Advice = Omit<Action, 'changes'> & Partial<Pick<Action, 'changes'>>;
export type Restart = Incident['restart'];

/** One form of a rule's error: how it is recognised, what it says, and what cures it. */
export interface Matcher extends Recognition {
  /** Defaults to the matched text. */
  summary?: string | ((match: Match) => string);
  /** What to do about this form. It comes before the rule's general advice. */
  advice?: (match: Match, problem: Problem) => Advice[];
  /** Whether a restart cures this form, where that differs from the rest of its rule. */
  restart?: Restart;
}

/** A condition on batch lines. The tracker turns the stretches for which it holds into episodes. */
export interface Condition {
  id: string;
  /** Above 0 while the condition holds, higher when worse; 0 when it does not; NaN when this line cannot tell. */
  measure: (batch: Batch, gauges: Gauges, config: Config | null) => number;
  /** Shorter episodes are dropped. */
  minLines?: number;
  minSeconds?: number;
}

/** `reason` rules a cause out, by `logLines`; `needs` says what would show it. */
export type Exclusion = { reason: string; logLines?: readonly LogLine[] } | { needs: string };

/** What a cause's file says, compiled. */
export interface Cause {
  id: RuleId;
  title: string;
  /** One sentence for a reader who does not know SGLang. It must hold for every form that the rule recognises. */
  explanation: string;
  /** A `symptom` is never a root cause: unexplained, it gives `unknown`. A `warning` is never part of an incident. */
  kind: 'cause' | 'symptom' | 'warning';
  /** It gives the rule its usual links, and makes it an effect of every link that names the family. */
  family?: Family;
  /** Markdown for `explain`. A built-in rule has none here: its page is docs/causes/ID.md. */
  page?: string;
  /** What a user's rule file attaches to it. */
  team?: NonNullable<Incident['team']>;
  /** Among equally strong ones that accept a line, the first counts. */
  matchers: readonly Matcher[];
  /** It tests a figure of every batch line, so no search for words finds its lines. */
  byThreshold?: boolean;
  /** Links beyond its family's. */
  explains?: readonly Link[];
  /** What any outage of a peer explains, although it is no failed request. */
  followsOutage?: boolean;
  /** How long after its cause it can show. It replaces the window of a link that names only its family. */
  showsWithinSeconds?: number;
  /** Causes that people suspect in its place. Each is ruled out or listed as unchecked. */
  lookalikes?: readonly RuleId[];
  /** What to do whatever form it took. */
  advise?: (problem: Problem) => Advice[];
}

export interface Rule extends Cause {
  detector: Detector;
}

/** The part of a cause that needs code. */
export interface Detector<StepId extends string = string> {
  conditions?: readonly Condition[];
  /** The steps that `narrate` adds. A matcher declares its own. */
  steps?: readonly StepId[];
  /** Dates or describes the finding made from one of the rule's matches, or drops it. */
  review?: (finding: Finding, match: Match, log: LogState) => Omit<Finding, 'ruleId'> | null;
  /** Findings that no single line gives. */
  find?: (log: LogState) => Finding[];
  /** Whether the log excludes this cause for another cause's problem. */
  ruleOut?: (problem: Problem) => Exclusion | null;
  /** Steps around the cause. One with the role `cause` replaces the default. */
  narrate?: (problem: Problem) => StepDraft<NoInfer<StepId> | RuleId>[];
  /** The rank at fault, where that is not the first to report it. Empty when it is no single one. */
  blame?: (problem: Problem) => string;
  /** For a hang: one stack for each place where ranks are stuck, the most telling first. */
  stacks?: (problem: Problem) => { ranks: string[]; stack: Stack }[];
  /**
   * For an overload whose load can be replayed: the cures, and how many requests failed in the replay, and may have
   * within its error. Both are NaN where the callers' patience is only rough.
   */
  replay?: (problem: Problem) => { plan: PlanRow[]; failed: number; atMost: number } | null;
  /** Null leaves the answer to the engine, which goes by whether the server is up and whether it ever was. */
  restart?: (problem: Problem, state: Incident['state']) => Restart | null;
}
