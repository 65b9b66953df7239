// The ids that a chain can hold besides those of the rules.
import { LIFECYCLE_STEPS } from '../engine/chain.js';
import { BUILT_IN_RULES } from '../rules/index.js';

const TRANSFER_FAILED = 'transfer-failed';
const RULE_IDS = new Set<string>(BUILT_IN_RULES.map(({ id }) => id));
const MATCHERS = BUILT_IN_RULES.flatMap(({ id, matchers }) =>
  matchers.map(({ stepId = id, countsAs }) => ({ rule: id, step: stepId, countsAs })),
);
/** Steps that are one form of a cause, as `transfer-aborted` is of `client-abort`. */
const FORMS = MATCHERS.filter(({ step }) => !RULE_IDS.has(step));
const FAILS_TRANSFERS = new Set(MATCHERS.filter(({ countsAs }) => countsAs === 'transfer').map(({ step }) => step));

/** Each step with the causes whose pages describe it. None when any cause can have it. */
export const STEP_CAUSES = new Map<string, readonly string[]>([
  ...LIFECYCLE_STEPS.map((step): [string, string[]] => [step, []]),
  ...BUILT_IN_RULES.flatMap(({ detector }) => detector.steps ?? []).map((step): [string, string[]] => [
    step,
    BUILT_IN_RULES.filter(({ detector }) => detector.steps?.includes(step)).map(({ id }) => id),
  ]),
  ...FORMS.map(({ step, rule }): [string, string[]] => [step, [rule]]),
]);

export const STEP_IDS = [...STEP_CAUSES.keys()];

/**
 * Every id that a gate finds in a root cause or warning with these steps. The analysis does not say which form a root
 * or a warning took, so all count: a gate may fail in doubt, but must not pass.
 */
export function gatedIds(id: string, steps: readonly string[], failedTransfers: number): string[] {
  const ids = [id, ...steps, ...FORMS.filter(({ rule }) => rule === id).map(({ step }) => step)];
  // A chain keeps this id for failures without a known reason, but whoever gates on it means all of them.
  const transfers = failedTransfers > 0 && ids.some((each) => FAILS_TRANSFERS.has(each));
  return [...new Set(transfers ? [...ids, TRANSFER_FAILED] : ids)];
}
