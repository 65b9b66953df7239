import type { Analysis } from '../model/analysis.js';
import { withNumber } from '../model/incident-numbers.js';
import { UsageError } from '../util/errors.js';
import { plural } from '../text/wording.js';

/** The analysis with one incident only, and with the warnings and differences of the workers that it struck. */
export function withIncidentOnly(analysis: Analysis, number: number): Analysis {
  const { incidents, warnings, fleet } = analysis;
  const incident = withNumber(incidents, number);
  if (!incident) {
    const cure = incidents.length > 0 ? 'Run it without --incident to see their numbers.' : 'Leave out --incident.';
    throw new UsageError(
      `There is no incident ${number}: the log has ${plural(incidents.length, 'incident')}. ${cure}`,
    );
  }
  const struck = ({ worker }: { worker: string }): boolean =>
    worker === incident.rootCause.worker || incident.impact.workers.some(({ name }) => name === worker);
  return {
    ...analysis,
    incidents: [incident],
    warnings: warnings.filter(struck),
    fleet: { ...fleet, differences: fleet.differences.filter(struck) },
  };
}
