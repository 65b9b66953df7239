import type { StepDraft, Problem } from '../../model/finding.js';

/** No line shows a caller giving up, so this step is always inferred. */
export function timeOutStep(summary: string): StepDraft<'callers-time-out'> {
  return { id: 'callers-time-out', role: 'effect', summary, logLines: [] };
}

/** For a rule's `narrate`: adds that step when requests were cancelled. */
export function narrateTimeOuts(summary: string): (problem: Problem) => StepDraft<'callers-time-out'>[] {
  return ({ findings }) => (findings.some(({ harm }) => harm === 'cancelled') ? [timeOutStep(summary)] : []);
}
