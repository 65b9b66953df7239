import type { Subject } from '../../model/recognition.js';
import { defineDetector } from '../shared/define.js';
import { passesThrough } from '../shared/exceptions.js';
import { diedOfSomethingElse, sameProcessServed } from '../shared/exclusions.js';

export function inPrefillGraphs(subject: Subject): boolean {
  return passesThrough(/(?:prefill|piecewise)_cuda_graph_runner/)(subject) || subject.text.includes('Capture prefill');
}

export const gpuOomDetector = defineDetector({
  ruleOut: (problem) => sameProcessServed(problem) ?? diedOfSomethingElse(problem),
});
