import type { Analysis, Step } from '../../../model/analysis.js';
import { numbersInTime } from '../../../model/incident-numbers.js';
import type { NumberedIncident } from './document.js';
import { stagesOf } from './stages.js';

/** Two rules can read one line in the same words. */
function isFirstOfItsKind(step: Step, index: number, steps: readonly Step[]): boolean {
  const key = ({ summary, evidence: [first] }: Step): string => `${summary}\n${first?.source}\n${first?.line}`;
  return steps.findIndex((other) => key(other) === key(step)) === index;
}

/** An analysis saved by an earlier release has other numbers. The result keeps the analysis's order, the worst first. */
export function numberIncidents({ incidents }: Analysis): NumberedIncident[] {
  const numbers = numbersInTime(incidents);
  return incidents.map((incident, place) => {
    const number = numbers.get(incident) as number;
    const prefix = incidents.length > 1 ? `${number}.` : '';
    const chain = Object.values(stagesOf(incident.chain.filter(isFirstOfItsKind)))
      .flat()
      .map((step, index) => ({
        ...step,
        label: `${prefix}${index + 1}`,
        statement: step.details?.ranks ? step.details.statement : step.summary,
      }));
    return { ...incident, number, savedNumber: incident.number || place + 1, chain };
  });
}
