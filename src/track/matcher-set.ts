import { LIMITS } from '../input/limits.js';
import type { Event } from '../model/event.js';
import { STRENGTH_ORDER, type Matcher, type Rule, type Subject } from '../model/rule.js';
import { PhraseIndex } from '../parse/phrase-index.js';

export interface Match {
  ruleId: string;
  matcher: Matcher;
  /** Higher wins. */
  priority: number;
}

const DEFAULT_KINDS: readonly Event['kind'][] = ['exception', 'other'];
/** An ordinary start-up is full of lines that quote an error and carry on, and a script may echo its own commands. */
const CARRIES_ON =
  /^\+{1,3} |^[$#] |NCCL INFO|Warning: |\bWARNING\b|warnings\.warn|Ignore import error|[Ff]all(?:ing|s)? ?back|To silence this|will be (?:ignored|disabled)|[Ss]kipping /;

/** The matchers of all rules, indexed so that a line which none of them wants costs one pass. */
export class MatcherSet {
  readonly additive: Match[] = [];
  private readonly byPhrase = new PhraseIndex<Match>();
  private readonly unphrased = new Map<Event['kind'], Match[]>();
  private last: { text: string; phrased: Match[] | null } = { text: '', phrased: null };

  constructor(rules: readonly Rule[]) {
    const all = rules.flatMap(({ id, matchers = [] }) => matchers.map((matcher) => ({ ruleId: id, matcher })));
    all.forEach(({ ruleId, matcher }, index) => {
      const match = { ruleId, matcher, priority: STRENGTH_ORDER[matcher.strength ?? 'named'] * all.length - index };
      if (matcher.additive) this.additive.push(match);
      else if (matcher.phrases) for (const phrase of matcher.phrases) this.byPhrase.add(phrase, match);
      else
        for (const kind of matcher.on ?? DEFAULT_KINDS)
          this.unphrased.set(kind, [...(this.unphrased.get(kind) ?? []), match]);
    });
  }

  /** The matchers worth asking about this text; null for most lines. */
  candidates(text: string, kind: Event['kind']): readonly Match[] | null {
    // In an error storm, thousands of lines in a row give the same reason.
    if (text !== this.last.text) this.last = { text, phrased: this.byPhrase.find(text, LIMITS.matchChars) };
    const { phrased } = this.last;
    const unphrased = this.unphrased.get(kind);
    return phrased && unphrased ? [...phrased, ...unphrased] : (phrased ?? unphrased ?? null);
  }

  /** The strongest match, and among equals the first in the rules' order. */
  best(candidates: readonly Match[], subject: Subject): Match | null {
    const isWarning = subject.event.kind === 'other' && carriesOn(subject.text);
    let chosen: Match | null = null;
    for (const match of candidates) {
      if (chosen && chosen.priority > match.priority) continue;
      if ((!isWarning || match.matcher.inWarnings) && accepts(match.matcher, subject)) chosen = match;
    }
    return chosen;
  }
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
