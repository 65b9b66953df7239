import { z } from 'zod';
import { workerSchema } from '../model/schema.js';
import { formatVersion } from '../model/version.js';
import { UsageError } from '../util/errors.js';

const peak = z.object({ value: z.number() }).nullable().default(null);
const rate = z.number().nullable().default(null);

/** Only the keys that a comparison uses, so that an analysis saved by any release of this version still loads. */
const baselineSchema = z.object({
  verdict: z.string(),
  incidents: z.array(z.object({ rootCause: z.object({ id: z.string() }) })),
  warnings: z.array(z.object({ id: z.string() })),
  totals: z.object({
    prefillBatches: z.number(),
    decodeBatches: z.number(),
    requests: z.number(),
    failedRequests: z.number(),
    failedAtLeast: z.boolean().optional(),
    rejectedRequests: z.number().default(0),
  }),
  clock: z.object({ start: z.string().nullable(), end: z.string().nullable() }).optional(),
  workers: z.array(
    z.object({
      name: z.string(),
      role: z.string(),
      config: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])).nullable(),
      restarts: z.number(),
      peakQueue: peak,
      peakBacklogSeconds: peak,
      peakKvUsage: peak,
      busyPrefillThroughput: rate,
      busyDecodeThroughput: rate,
      promptTokens: z.number().nullable().optional(),
      cacheHitShare: rate,
      speed: workerSchema.shape.speed,
      setup: workerSchema.shape.setup,
    }),
  ),
});

export type Baseline = z.output<typeof baselineSchema>;

const CURE = 'Save it again with: sgltriage LOG --format json';

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** False for the start of a log, JSON or not. A message that quotes the key has its quotes escaped. */
export function mayBeSavedAnalysis(firstBytes: string): boolean {
  return /^\s*\{/.test(firstBytes) && /(?<!\\)"schemaVersion"\s*:/.test(firstBytes);
}

/** Null when the text turns out to be a log of JSON records. */
export function parseSavedAnalysis(name: string, text: string): Baseline | null {
  const value = parsed(text.trim());
  if (value === undefined && parsed(text.trim().split('\n', 1)[0] ?? '') !== undefined) return null;
  if (value === undefined) throw new UsageError(`The baseline ${name} is cut or is not valid JSON. ${CURE}`);
  const { schemaVersion } = value as { schemaVersion?: unknown };
  if (schemaVersion === undefined) return null;
  if (!formatVersion.safeParse(schemaVersion).success)
    throw new UsageError(
      `The baseline ${name} has schemaVersion ${JSON.stringify(schemaVersion)}, and this sgltriage reads 1. Upgrade it, or pass the baseline's log.`,
    );
  const result = baselineSchema.safeParse(value);
  if (result.success) return result.data;
  const key = result.error.issues[0]?.path.join('.');
  throw new UsageError(`The baseline ${name} is not a saved analysis: "${key}" is missing or wrong. ${CURE}`);
}
