import type { Detector, Rule } from '../../model/rule.js';

/** Checks that a detector declares every step that it narrates. */
export function defineDetector<const StepId extends string = never>(detector: Detector<StepId>): Detector {
  return detector;
}

/** For the rules that are not yet data. */
export function defineRule<const StepId extends string = never>(
  rule: Omit<Rule, 'detector' | 'matchers'> & Partial<Pick<Rule, 'matchers'>> & Detector<StepId> & { source: string },
): Rule {
  return { matchers: [], ...rule, detector: rule };
}
