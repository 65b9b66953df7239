import type { Rule } from '../../model/rule.js';

/** Checks a rule's ids, and that it declares every step that it narrates. */
export function defineRule<const StepId extends string = never>(rule: Rule<StepId>): Rule {
  return rule;
}
