// A file that imports this one runs in part in `npm test`, and whole in `npm run test:system`: see vitest.config.js.

/** True in `npm test`. A test on a very large log or on the real clock, among quick ones, is skipped by it. */
export const IN_PART = process.env.TEST_IN_PART === 'true';

/** All the cases or, in `npm test`, `count` of them, evenly spread. */
export function sample<T>(cases: readonly T[], count: number): readonly T[] {
  return IN_PART ? cases.filter((_, index) => index % Math.ceil(cases.length / count) === 0) : cases;
}

/** How often to run a property: a tenth as often in `npm test`. PROPERTY_RUNS sets it for a longer search. */
export function propertyRuns(runs: number): number {
  return Number(process.env.PROPERTY_RUNS ?? (IN_PART ? Math.ceil(runs / 10) : runs));
}
