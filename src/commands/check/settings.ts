import { z } from 'zod';
import { analysisFields, count, duration, positive, share, usage, version } from '../../gate/fields.js';

export const FAIL_ON_WORDS = ['incident', 'warning', 'none'];

const role = z.enum(['prefill', 'decode', 'unified', 'router'], 'expected prefill, decode, unified or router.');

const waiverSchema = z.strictObject({
  id: z.string().describe('A cause or warning id'),
  worker: z.string().optional().describe('Only on the worker of this name'),
  reason: z.string().trim().min(1, 'say why this is acceptable.'),
});

/** The config file of `check`. Its flags have the same names and pass through the same schema. */
export const checkConfigSchema = z.strictObject({
  version,
  failOn: z.array(z.string()).min(1).optional().describe('Cause ids, incident (the default), warning or none'),
  maxBacklog: duration.optional().describe('Peak seconds of waiting prefill work'),
  maxQueue: count.optional().describe('Peak #queue-req'),
  maxFailedRequests: count.optional(),
  maxRestarts: count.optional(),
  maxKvUsage: usage.optional().describe('Peak share of the KV pool in use'),
  minPrefillThroughput: positive.optional().describe('Tokens a second for one scheduler, while busy'),
  minDecodeThroughput: positive.optional().describe('Tokens a second for one scheduler, while busy'),
  minRequests: positive.optional().describe('Inference requests with an access line'),
  warmup: duration.optional().describe('Left out, counted from the first batch or request line'),
  requireRole: z.array(role).optional(),
  baseline: z.string().optional().describe('A saved analysis or a log, relative to this file'),
  tolerance: share.optional().describe('How much worse than the baseline is acceptable; 10% by default'),
  waivers: z.array(waiverSchema).optional(),
  ...analysisFields,
});

export type CheckSettings = z.output<typeof checkConfigSchema>;
export type Waiver = z.output<typeof waiverSchema>;
