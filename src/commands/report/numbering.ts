import type { Analysis } from '../../model/analysis.js';
import type { NumberedIncident } from './document.js';
import { stagesOf } from './stages.js';

/** Numbers incidents in order of time, as a story is told. The result keeps the analysis's order, the worst first. */
export function numberIncidents({ incidents }: Analysis): NumberedIncident[] {
  const began = ({ start, chain }: Analysis['incidents'][number]): number =>
    start ? Date.parse(start) : (chain.flatMap(({ evidence }) => evidence)[0]?.line ?? 0);
  const numbers = new Map(incidents.toSorted((a, b) => began(a) - began(b)).map((each, index) => [each, index + 1]));
  return incidents.map((incident) => {
    const number = numbers.get(incident) as number;
    const prefix = incidents.length > 1 ? `${number}.` : '';
    const steps = Object.values(stagesOf(incident.chain)).flat();
    return { ...incident, number, chain: steps.map((step, index) => ({ ...step, label: `${prefix}${index + 1}` })) };
  });
}
