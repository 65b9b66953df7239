import type { Detector } from '../../model/rule.js';

/** Checks that a detector declares every step that it narrates. */
export function defineDetector<const StepId extends string = never>(detector: Detector<StepId>): Detector {
  return detector;
}
