import type { Analysis, Evidence, Incident } from '../model/analysis.js';
import { describeFailed } from '../print/phrases.js';
import { gatedIds } from '../session/steps.js';

/** An incident or a warning, in the one shape that the gates need. */
export interface GatedProblem {
  kind: 'incident' | 'warning';
  id: string;
  /** Its own id, those of its chain, and those that they imply. */
  ids: string[];
  worker: string;
  message: string;
  evidence: Evidence[];
  /** When it was over. Null when it is not, or when a process went down, which no warm-up excuses. */
  overAt: string | null;
}

function ofIncident(
  { rootCause: { id, title, worker }, state, chain, impact, end }: Incident,
  failedTransfers: number,
): GatedProblem {
  const cause = chain.find(({ role }) => role === 'cause') ?? chain.find(({ evidence }) => evidence.length > 0);
  const failed = impact.failedRequests > 0 ? `, ${describeFailed(impact)} failed` : '';
  const wentDown = impact.restarts > 0 || impact.workers.some(({ downSeconds }) => downSeconds !== null);
  return {
    kind: 'incident',
    id,
    ids: gatedIds(
      id,
      chain.map((step) => step.id),
      failedTransfers,
    ),
    worker,
    message: `${title} on ${worker} (${state === 'unknown' ? 'state unknown' : state}${failed})${cause ? `: ${cause.summary}` : ''}`,
    evidence: [...(cause ? [cause] : []), ...chain].flatMap(({ evidence }) => evidence).slice(0, 1),
    overAt: state === 'recovered' && !wentDown ? end : null,
  };
}

export function problemsOf({ incidents, warnings, totals }: Analysis): GatedProblem[] {
  return [
    ...incidents.map((incident) => ofIncident(incident, totals.failedTransfers)),
    ...warnings.map(({ id, worker, summary, evidence, open, end }): GatedProblem => ({
      kind: 'warning',
      id,
      ids: gatedIds(id, [], totals.failedTransfers),
      worker,
      message: `Warning on ${worker}: ${summary}`,
      evidence: evidence.slice(0, 1),
      overAt: open ? null : end,
    })),
  ];
}
