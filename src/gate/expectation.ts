import { z } from 'zod';
import type { Analysis } from '../model/analysis.js';
import { analysisSchema, incidentSchema } from '../model/schema.js';
import { analysisFields, version } from './fields.js';
import { problemsOf } from './problems.js';
import type { Difference } from './report.js';

const expectedIncidentSchema = z.strictObject({
  cause: z.string().describe('The id of the root cause'),
  state: incidentSchema.shape.state.optional(),
  chain: z.array(z.string()).optional().describe('Step ids in this order. Other steps may lie between them'),
  failedRequests: z.int().nonnegative().optional(),
});

/** A case's expected.yaml. A key that is left out is not checked. */
export const expectationSchema = z
  .strictObject({
    version,
    verdict: analysisSchema.shape.verdict.optional(),
    incidents: z.array(expectedIncidentSchema).optional().describe('All of them: ongoing first, then the worse'),
    warnings: z.array(z.string()).optional().describe('All their ids, in any order'),
    absent: z.array(z.string()).optional().describe('Ids that must not be a cause, a step or a warning'),
    // A key with a default would be expected in every case, also in those that were saved before it.
    totals: z
      .strictObject(analysisSchema.shape.totals.omit({ failedAtLeast: true, rejectedRequests: true }).shape)
      .partial()
      .optional(),
    ...analysisFields,
  })
  .refine(({ verdict, incidents }) => verdict ?? incidents, 'expects nothing. Give verdict or incidents.');

export type Expectation = z.output<typeof expectationSchema>;
type ExpectedIncident = z.output<typeof expectedIncidentSchema>;
export type Diagnosis = Required<Pick<Expectation, 'verdict' | 'incidents' | 'warnings'>>;

/** What an analysis says, as ids and numbers. */
export function diagnosisOf({ verdict, incidents, warnings }: Analysis): Diagnosis {
  return {
    verdict,
    incidents: incidents.map(({ rootCause, state, chain, impact }) => ({
      cause: rootCause.id,
      state,
      chain: chain.map(({ id }) => id),
      failedRequests: impact.failedRequests,
    })),
    warnings: [...new Set(warnings.map(({ id }) => id))].sort(),
  };
}

/** Everything that `--update` and `capture` write down about an analysis. */
export function recordOf(analysis: Analysis): Diagnosis & Pick<Expectation, 'totals'> {
  const { prefillBatches, decodeBatches, peakQueue, failedTransfers } = analysis.totals;
  return { ...diagnosisOf(analysis), totals: { prefillBatches, decodeBatches, peakQueue, failedTransfers } };
}

/** `gpu-oom (recovered)`, or `degraded (client-abort)` when there is no incident. */
export function describeDiagnosis(analysis: Analysis): string {
  const { verdict, incidents, warnings } = diagnosisOf(analysis);
  const causes = new Set(
    incidents.map(({ cause, state }) => `${cause} (${state === 'unknown' ? 'state unknown' : state})`),
  );
  return [...causes].join(', ') || `${verdict}${warnings.length > 0 ? ` (${warnings.join(', ')})` : ''}`;
}

type Value = string | number | readonly string[] | undefined;

function differ(key: string, expected: Value, actual: Value): Difference[] {
  const shown = (value: Value): string => (typeof value === 'object' ? `[${value.join(', ')}]` : String(value));
  return expected === undefined || shown(expected) === shown(actual)
    ? []
    : [{ key, expected: shown(expected), actual: shown(actual) }];
}

function inOrder(steps: readonly string[], chain: readonly string[]): boolean {
  let next = 0;
  return steps.every((step) => (next = chain.indexOf(step, next) + 1) > 0);
}

function incidentDifferences(expected: ExpectedIncident[], actual: ExpectedIncident[]): Difference[] {
  const causes = (incidents: ExpectedIncident[]): string[] => incidents.map(({ cause }) => cause);
  const otherCauses = differ('incidents', causes(expected), causes(actual));
  // The details of two different incidents are not worth comparing.
  if (otherCauses.length > 0) return otherCauses;
  return expected.flatMap(({ state, chain = [], failedRequests }, index) => {
    const found = actual[index];
    const key = `incidents[${index}]`;
    return [
      ...differ(`${key}.state`, state, found?.state),
      ...(inOrder(chain, found?.chain ?? []) ? [] : differ(`${key}.chain`, chain, found?.chain)),
      ...differ(`${key}.failedRequests`, failedRequests, found?.failedRequests),
    ];
  });
}

export function differences(expected: Partial<Expectation>, analysis: Analysis): Difference[] {
  const actual = diagnosisOf(analysis);
  const problems = problemsOf(analysis);
  return [
    ...differ('verdict', expected.verdict, actual.verdict),
    ...(expected.incidents ? incidentDifferences(expected.incidents, actual.incidents) : []),
    ...differ('warnings', expected.warnings && [...new Set(expected.warnings)].sort(), actual.warnings),
    ...(expected.absent ?? []).flatMap((id) => {
      const fired = problems.find(({ ids }) => ids.includes(id));
      return fired ? differ(id, 'absent', `fired, in the ${fired.kind} ${fired.id} on ${fired.worker}`) : [];
    }),
    ...Object.entries(expected.totals ?? {}).flatMap(([key, value]) =>
      differ(`totals.${key}`, value, analysis.totals[key as keyof typeof expected.totals]),
    ),
  ];
}
