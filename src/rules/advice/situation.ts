import { deploymentOf, type Deployment } from '../../deployment/deployment.js';
import type { Problem } from '../../model/finding.js';
import type { Match } from '../../model/observed.js';

/** What advice is worked out from. A cause that no single line shows has no `match`. */
export interface Situation<Matched = Match> {
  deployment: Deployment;
  match: Matched;
  incident: Problem;
  /** The `with` beside the `use` that calls the function. */
  argument: string;
}

export function situationOf<Matched extends Match | undefined>(match: Matched, incident: Problem): Situation<Matched> {
  const { worker, run } = match ?? incident.root;
  return { deployment: deploymentOf(worker, run, match), match, incident, argument: '' };
}
