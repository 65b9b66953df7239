import { LIMITS } from '../../model/limits.js';
import type { Event } from '../../model/event.js';
import { STRENGTH_ORDER, type Subject } from '../../model/recognition.js';
import type { Matcher, Rule } from '../../model/rule.js';
import { PhraseIndex } from '../../parse/phrase-index.js';
import { anyOf } from '../../util/any-of.js';
import { compareScores } from '../../util/scores.js';
import { compareNames } from '../../text/wording.js';

export interface Candidate {
  ruleId: string;
  matcher: Matcher;
  /** Its place among its own rule's matchers. */
  position: number;
}

const DEFAULT_KINDS: readonly Event['kind'][] = ['exception', 'other'];
/** An ordinary start-up is full of lines that quote an error and carry on, and a script may echo its own commands. */
const CARRIES_ON =
  /^\+{1,3} |^[$#] | ; COMMAND=|NCCL INFO|Warning: |\bWARNING\b|warnings\.warn|Ignore import error|[Ff]all(?:ing|s)? ?back|To silence this|will be (?:ignored|disabled)|[Ss]kipping |(?:[Pp]roceeding|[Cc]ontinuing) (?:with|anyway)/;

/** The matchers of all rules, indexed so that a line which none of them wants costs one pass. */
export class MatcherSet {
  readonly additive: Candidate[] = [];
  private readonly byPhrase = new PhraseIndex<Candidate>();
  private readonly unphrased = new Map<Event['kind'], Candidate[]>();
  private readonly additiveGate: RegExp;
  private last: { text: string; phrased: Candidate[] | null } = { text: '', phrased: null };

  constructor(rules: readonly Rule[]) {
    const all = rules.flatMap(({ id, matchers }) =>
      matchers.map((matcher, position) => ({ ruleId: id, matcher, position })),
    );
    all.forEach((candidate) => {
      const { matcher } = candidate;
      if (matcher.additive) this.additive.push(candidate);
      else if (matcher.phrases) for (const phrase of matcher.phrases) this.byPhrase.add(phrase, candidate);
      else
        for (const kind of matcher.on ?? DEFAULT_KINDS)
          this.unphrased.set(kind, [...(this.unphrased.get(kind) ?? []), candidate]);
    });
    this.additiveGate = anyOf(this.additive.flatMap(({ matcher }) => matcher.required ?? ''));
  }

  /** One pass over a line says whether any additive pattern can match it. */
  mayAdd(text: string): boolean {
    return this.additiveGate.test(text);
  }

  /** The matchers worth asking about this text; null for most lines. */
  candidates(text: string, kind: Event['kind']): readonly Candidate[] | null {
    // In an error storm, thousands of lines in a row give the same reason.
    if (text !== this.last.text) this.last = { text, phrased: this.byPhrase.find(text, LIMITS.matchChars) };
    const { phrased } = this.last;
    const unphrased = this.unphrased.get(kind);
    return phrased && unphrased ? [...phrased, ...unphrased] : (phrased ?? unphrased ?? null);
  }

  /** The match that says most. The order of the rules plays no part. */
  best(candidates: readonly Candidate[], subject: Subject): Candidate | null {
    const isWarning = subject.event.kind === 'other' && carriesOn(subject.text);
    let accepted: Candidate[] = [];
    for (const candidate of candidates) {
      // Only the strongest are asked further, which in an error storm leaves one and nothing to sort.
      const lead = weightOf(candidate.matcher) - (accepted[0] ? weightOf(accepted[0].matcher) : -1);
      if (lead < 0 || (isWarning && !candidate.matcher.inWarnings) || !accepts(candidate.matcher, subject)) continue;
      if (lead > 0) accepted = [candidate];
      else accepted.push(candidate);
    }
    if (accepted.length < 2) return accepted[0] ?? null;
    const ofEachRule = accepted
      .sort((a, b) => a.position - b.position)
      .filter(({ ruleId }, index) => accepted.findIndex((other) => other.ruleId === ruleId) === index);
    const merit = ({ matcher }: Candidate): number[] => [
      // Words on the line say more than the frames above it, and a longer phrase more than a shorter one.
      matcher.phrases ? 2 : matcher.pattern ? 1 : 0,
      Number(!matcher.probable),
      Math.max(0, ...(matcher.phrases ?? []).map((phrase) => (subject.text.includes(phrase) ? phrase.length : 0))),
    ];
    return ofEachRule.sort((a, b) => compareScores(merit(b), merit(a)) || compareNames(a.ruleId, b.ruleId))[0] ?? null;
  }
}

export function weightOf({ fallback, strength = 'explicit' }: Matcher): number {
  return fallback ? 0 : STRENGTH_ORDER[strength];
}

export function carriesOn(text: string): boolean {
  return CARRIES_ON.test(text);
}

export function accepts({ on = DEFAULT_KINDS, phrases, pattern, when }: Matcher, subject: Subject): boolean {
  const { text, event } = subject;
  return (
    on.includes(event.kind) &&
    (phrases?.some((phrase) => text.includes(phrase)) ?? true) &&
    (pattern?.test(text) ?? true) &&
    (when?.(subject) ?? true)
  );
}
