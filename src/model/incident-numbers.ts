import type { Incident } from './analysis.js';

/** Numbers count in order of time, so that one in a ticket or a notes file still holds when the log has grown. */
export function numbersInTime(incidents: readonly Incident[]): Map<Incident, number> {
  const began = ({ start, chain }: Incident): number =>
    start ? Date.parse(start) : (chain.flatMap(({ evidence }) => evidence)[0]?.line ?? 0);
  return new Map(incidents.toSorted((a, b) => began(a) - began(b)).map((each, index) => [each, index + 1]));
}

export function withNumber<Each extends Incident>(incidents: readonly Each[], number: number): Each | undefined {
  return incidents.find((each) => each.number === number);
}
