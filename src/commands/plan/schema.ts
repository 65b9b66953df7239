import { z } from 'zod';
import { analysisSchema, outcomeSchema, planRowSchema } from '../../model/schema.js';

const figure = z.number().nullable();
const compared = z.object({ timedOut: z.number(), refused: z.number(), longestQueueSeconds: z.number() });

export const planSchema = z.object({
  schemaVersion: z.literal(1),
  status: z.enum(['overloaded', 'healthy', 'disagrees', 'too-thin']),
  reason: z.string().nullable().describe('Why there is no plan'),
  stretch: z
    .object({
      kind: z.enum(['whole', 'overload', 'busiest']).describe('Which part of the log was replayed'),
      worker: z.string(),
      mode: z.enum(['pd', 'unified']),
      port: figure.describe("The worker's own"),
      start: z.iso.datetime().nullable(),
      end: z.iso.datetime().nullable(),
    })
    .nullable(),
  demand: z
    .object({
      requests: z.number(),
      longPrompts: z.number().describe('Requests beyond the normal traffic'),
      longPromptTokens: figure,
      meanTokensPerSecond: z.number(),
      peakTokensPerSecond: z.number().describe('Over half a minute'),
      capacityTokensPerSecond: z.number(),
      capacityMeasured: z.boolean().describe('False when no queue showed the speed, so that it is a lower bound'),
      patienceSeconds: figure,
      answerSeconds: z.number(),
      cachedShare: z.number(),
    })
    .nullable(),
  outcome: outcomeSchema.nullable().describe('For the change given, or for the deployment as logged'),
  recommended: planRowSchema.nullable(),
  rows: z.array(planRowSchema),
  headroom: figure.describe('How many times this load would still be served, when it was'),
  fit: z
    .object({
      replayed: compared,
      logged: compared.describe('The two counts are lower bounds'),
      measuredFailures: z.number().optional().describe('The failed requests that the metrics count, with --prometheus'),
    })
    .nullable()
    .describe("The deployment as logged, with the log's own callers"),
  assumptions: z.array(z.string()),
  clock: analysisSchema.shape.clock,
  sources: analysisSchema.shape.sources,
});

export type Plan = z.infer<typeof planSchema>;
