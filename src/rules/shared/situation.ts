import { deploymentOf, type Deployment } from '../../deployment/deployment.js';
import type { Story } from '../../model/finding.js';
import type { Sighting } from '../../model/observed.js';

/** What advice is worked out from. A cause that no single line shows has no `match`. */
export interface Situation<Match = Sighting> {
  deployment: Deployment;
  match: Match;
  incident: Story;
  /** The `with` beside the `use` that calls the function. */
  argument: string;
}

export function situationOf<Match extends Sighting | undefined>(match: Match, incident: Story): Situation<Match> {
  const { worker, run } = match ?? incident.root;
  return { deployment: deploymentOf(worker, run, match), match, incident, argument: '' };
}
