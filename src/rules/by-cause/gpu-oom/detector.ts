import type { Problem } from '../../../model/finding.js';
import type { Exclusion } from '../../../model/rule.js';
import type { Subject } from '../../../model/recognition.js';
import { defineDetector } from '../../findings/define.js';
import { passesThrough } from '../../errors/exceptions.js';
import { diedOfSomethingElse, sameProcessServed } from '../../findings/exclusions.js';

export function inPrefillGraphs(subject: Subject): boolean {
  return passesThrough(/(?:prefill|piecewise)_cuda_graph_runner/)(subject) || subject.text.includes('Capture prefill');
}

/** Not every kernel checks that it got its memory, so a bad access neither shows an OOM nor excludes one. */
function afterBadAccess({ root }: Problem): Exclusion | null {
  return root.ruleId === 'cuda-fault'
    ? { needs: 'no allocation fails, but a full GPU can fault too (check its memory use then)' }
    : null;
}

export const gpuOomDetector = defineDetector({
  ruleOut: (problem) => sameProcessServed(problem) ?? diedOfSomethingElse(problem) ?? afterBadAccess(problem),
});
