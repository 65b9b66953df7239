import { z } from 'zod';
import { actionSchema, analysisSchema, evidenceSchema, latencySchema } from '../../model/schema.js';

const figure = z.number().nullable();
const limit = z.enum(['prefill', 'decode', 'slots', 'kv-pool', 'none', 'unknown']);
const verdict = z.enum(['slower', 'faster', 'same', 'unknown']);
const value = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const rank = z.object({ rank: z.string(), tokens: z.number() });

const figuresSchema = z.object({
  start: z.iso.datetime().nullable().describe('Of the first batch line'),
  end: z.iso.datetime().nullable(),
  seconds: figure.describe('From `start` to `end`, less the time around restarts. Rates are means over it'),
  tpotMs: figure.describe('Mean time per output token as callers saw it, stalls included'),
  outputTokensPerSecond: figure.describe('Of all workers and DP ranks'),
  promptTokensPerSecond: figure.describe('Cached ones too'),
  requestsPerSecond: figure,
  queueSeconds: figure.describe("Mean wait before prefill. A first token also takes the prompt's own pass"),
  cachedShare: figure,
  acceptLength: figure.describe('Tokens for each step of speculative decoding'),
  peakRunning: z.number().describe("The sum of the schedulers' peaks"),
  time: z
    .object({
      prefill: z.number(),
      decode: z.number(),
      mixed: z.number().describe('Prefill and decode, where the lines do not tell them apart'),
      idle: z.number(),
    })
    .nullable()
    .describe('Shares of the time of the schedulers that decode'),
});

const comparisonSchema = z.object({
  verdict,
  reason: z.string(),
  rows: z.array(
    z.object({
      phase: z.enum(['prefill', 'decode']),
      size: z.number(),
      beforeMs: z.number(),
      afterMs: z.number(),
      verdict,
    }),
  ),
});

export const speedSchema = z.object({
  schemaVersion: z.literal(1),
  needs: z.string().nullable().describe('What is missing, when the status is 3'),
  ...figuresSchema.shape,
  latency: latencySchema.optional().describe('What callers saw, from the histograms of --prometheus'),
  limit: limit.describe('What held it back at its worst'),
  limitWorker: z.string().nullable(),
  evidence: evidenceSchema.nullable().describe("The limit's line"),
  action: actionSchema.nullable().describe('The one setting to try'),
  waitedFor: z.partialRecord(limit, z.number()).describe('The seconds for which a queue stood, by what had run out'),
  steps: z.array(
    z.object({
      worker: z.string(),
      schedulers: z.number(),
      largestGraph: figure.describe('The largest batch that has a CUDA graph, where the arguments show it'),
      points: z.array(
        z.object({
          size: z.number().describe("One scheduler's running requests"),
          ms: z.number(),
          scatter: z.number(),
          lines: z.number(),
          inGraph: z.boolean().nullable(),
        }),
      ),
    }),
  ),
  missingRanks: z
    .array(z.object({ worker: z.string(), seen: z.number(), of: z.number() }))
    .describe('DP ranks on nodes whose logs are not in the input. Rates count them as like the others'),
  unequalRanks: z.array(z.object({ worker: z.string(), what: z.enum(['load', 'pool']), least: rank, most: rank })),
  speedChanges: z.array(comparisonSchema.extend({ worker: z.string(), time: z.iso.datetime().nullable() })),
  parts: z
    .array(
      z.object({ begins: z.enum(['start', 'pause', 'restart', 'slower', 'faster']), ...figuresSchema.shape, limit }),
    )
    .describe('Empty when the log is all of a piece'),
  comparison: comparisonSchema
    .extend({ changes: z.array(z.object({ what: z.string(), before: value, after: value })) })
    .nullable()
    .describe('With --baseline'),
  clock: analysisSchema.shape.clock,
  sources: analysisSchema.shape.sources,
});

export type Figures = z.infer<typeof figuresSchema>;
export type Speed = z.infer<typeof speedSchema>;
