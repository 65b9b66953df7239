import type { Event } from './event.js';
import type { Stack } from './neighbourhood.js';

/** What a matcher is shown: the reason of a transfer failure, an exception line, or else the message. */
export interface Subject {
  text: string;
  event: Event;
  duringStart: boolean;
  /** The worker has done work, and has shown no error since. */
  wasServing: boolean;
  /** It has both computed and answered requests in the last moments. */
  isAnswering: boolean;
  /** An earlier line has said that this run is dying. */
  hasDied: boolean;
}

/**
 * How much a match says. `explicit`: the text states the cause. `byFrames`: frames or phase give the family.
 * `generic`: something failed. `secondary`: normally the fallout of something else.
 */
export type Strength = 'explicit' | 'byFrames' | 'generic' | 'secondary';

export const STRENGTH_ORDER: Record<Strength, number> = { secondary: 1, generic: 2, byFrames: 3, explicit: 4 };

/** Where a failed request was counted. One request can appear in several, so they are never simply added. */
export type CountsAs = 'transfer' | 'abort' | 'error' | 'refusal';

/** The part of a matcher that the tracker uses. */
export interface Recognition {
  /** The first release of SGLang that has the fix, and a link to the fix. */
  fixedIn?: { release: string; link: string };
  /** The step's id when this is not the root cause. Defaults to the rule's id. */
  stepId?: string;
  /** Defaults to exceptions and otherwise unrecognised lines. */
  on?: readonly Event['kind'][];
  /** Literal text of at least five characters, one of which must occur. Far cheaper than a pattern alone. */
  phrases?: readonly string[];
  pattern?: { test(text: string): boolean };
  when?: (subject: Subject) => boolean;
  /** Defaults to `explicit`. */
  strength?: Strength;
  /**
   * `fatal`: the process is lost. `fault`: it is lost unless it is seen to work on. `disruption`: requests fail
   * unless it is seen to work on. `failed`: a request failed. `cancelled`: a caller left. `stop`: it was told to end.
   */
  harm: 'fatal' | 'fault' | 'disruption' | 'failed' | 'cancelled' | 'stop' | 'none';
  countsAs?: CountsAs;
  /** A figure to add up over the matching lines. */
  amount?: (text: string) => number;
  /** Any program can print this, so it counts only when something else ties the line to SGLang. */
  anyProgram?: boolean;
  /** Also match lines that call themselves warnings, which are otherwise passed over. */
  inWarnings?: boolean;
  /** Look at every line, and record a match beside whatever else recognises it. */
  additive?: boolean;
  /** For a pattern without `phrases`: texts, one of which each of its lines has, case aside. Null when it has none. */
  required?: readonly string[] | null;
  /** Applies only to a line that no other matcher accepts. */
  fallback?: boolean;
  /** Keep the stacks that are printed under this line. Frames with no thread's heading are of this kind. */
  stacks?: Stack['kind'];
  /** The lines suggest this cause but do not prove it. */
  probable?: boolean;
}
