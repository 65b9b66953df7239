import type { Incident } from '../../model/analysis.js';
import type { View } from './view.js';

/** What explains an incident can lie this far before its start. */
const LEAD_IN = 900_000;
/** However long an incident lasts, nothing is kept for more than this many times the usual span. */
const LONGEST_STAY = 7;

/**
 * The time before which all may be forgotten. It never cuts through an incident, whose remains would be diagnosed
 * anew, and it spares one whose worker is still down.
 */
export function horizonOf({ analysis: { incidents, workers }, now }: View, keepMs: number): number {
  const isStillDown = ({ state, rootCause }: Incident): boolean =>
    state !== 'recovered' && workers.some(({ name, health }) => name === rootCause.worker && health === 'down');
  const latestFirst = incidents.toSorted((a, b) => Date.parse(b.end ?? '') - Date.parse(a.end ?? '') || 0);
  const leadIn = Math.min(LEAD_IN, keepMs);
  let horizon = now - keepMs;
  for (const incident of latestFirst) {
    if (incident.start && incident.end && (Date.parse(incident.end) + leadIn >= horizon || isStillDown(incident)))
      horizon = Math.min(horizon, Date.parse(incident.start) - leadIn);
  }
  return Math.max(horizon, now - LONGEST_STAY * keepMs);
}
