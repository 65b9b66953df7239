import type { Subject } from '../../../model/recognition.js';
import { defineDetector } from '../../findings/define.js';
import { passesThrough } from '../../errors/exceptions.js';
import { diedOfSomethingElse, sameProcessServed } from '../../findings/exclusions.js';

export function inPrefillGraphs(subject: Subject): boolean {
  return passesThrough(/(?:prefill|piecewise)_cuda_graph_runner/)(subject) || subject.text.includes('Capture prefill');
}

export const gpuOomDetector = defineDetector({
  ruleOut: (problem) => sameProcessServed(problem) ?? diedOfSomethingElse(problem),
});
