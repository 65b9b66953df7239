import type { Step } from '../../../model/analysis.js';

/**
 * The chain as both diagrams draw it. What followed fans out from the cause: the log shows the order of those steps,
 * not that one caused the next.
 */
export function stagesOf<Each extends Step>(steps: readonly Each[]): Record<'before' | 'causes' | 'after', Each[]> {
  return {
    before: steps.filter(({ role }) => role === 'trigger' || role === 'contributing'),
    causes: steps.filter(({ role }) => role === 'cause'),
    after: steps.filter(({ role }) => role === 'effect' || role === 'symptom'),
  };
}

export const UNKNOWN_CAUSE = 'Not shown by the log';
