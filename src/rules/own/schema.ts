import { RE2JS } from 're2js';
import { z } from 'zod';
import type { Batch } from '../../model/event.js';
import type { Gauges } from '../../model/observed.js';
import { formatVersion } from '../../model/version.js';
import { parseSeconds, timeAmbiguity } from '../../text/quantities.js';

export const METRICS = {
  backlogSeconds: (_batch, gauges) => gauges.backlogSeconds,
  pendingTokens: (_batch, gauges) => gauges.waitingTokens,
  queue: (batch) => batch.queue,
  handshakeQueue: (batch) => batch.handshakeQueue,
  transferQueue: (batch) => batch.transferQueue,
  running: (batch) => batch.running,
  kvUsage: (batch) => batch.kvUsage,
  prefillThroughput: (batch) => (batch.phase === 'prefill' ? batch.throughput : NaN),
  decodeThroughput: (batch) => (batch.phase === 'decode' ? batch.throughput : NaN),
} satisfies Record<string, (batch: Batch, gauges: Gauges) => number>;

const duration = z
  .union([z.string(), z.number().nonnegative()])
  .refine((value) => typeof value === 'number' || !timeAmbiguity(value), {
    error: ({ input }) => timeAmbiguity(String(input)),
  })
  .transform((value) => parseSeconds(String(value)))
  .refine((seconds) => seconds >= 0, 'expected a time such as 30s or 2m.');

const pattern = z
  .string()
  // A YAML block ends in a line break, which no line has.
  .overwrite((source) => source.replace(/\n$/, ''))
  .min(1)
  .max(2000)
  .superRefine((source, context) => {
    if (source.includes('\b'))
      context.addIssue({ code: 'custom', message: 'in double quotes, \\b is a backspace. Use single quotes.' });
    try {
      if (RE2JS.compile(source).matcher('').find())
        context.addIssue({ code: 'custom', message: 'this pattern matches every line. Make it require some text.' });
    } catch (error) {
      context.addIssue({
        code: 'custom',
        message: `${(error as Error).message}. Patterns use RE2 syntax, which has no lookaround or backreferences.`,
      });
    }
  });

/** A threshold outside its metric's range is passed always or never. */
function rangeProblem(name: string, side: 'above' | 'below', value: number): string | null {
  const most = name === 'kvUsage' ? 1 : Infinity;
  if (side === 'above' ? value >= 0 && value < most : value > 0 && value <= most) return null;
  const range = most === 1 ? 'a share from 0 to 1' : '0 or more';
  const always = side === 'above' ? value < 0 : value > most;
  const fix =
    value > most && value < 100
      ? `For ${value}%, write ${Number((value / 100).toFixed(6))}.`
      : 'Give a value inside that range.';
  return `${name} is ${range}, so it is ${always ? 'always' : 'never'} ${side} ${value}. ${fix}`;
}

const runbook = z.url({ protocol: /^https?$/, error: 'expected a URL that begins with https:// or http://.' });

const ownRuleSchema = z
  .strictObject({
    id: z.string().regex(/^[a-z][a-z0-9-]{0,60}$/, 'use lower-case letters, digits and hyphens.'),
    title: z.string().min(1).optional(),
    explanation: z.string().min(1).optional(),
    pattern: pattern.optional(),
    metric: z
      .strictObject({
        name: z.enum(Object.keys(METRICS) as (keyof typeof METRICS)[]),
        above: z.number().optional(),
        below: z.number().optional(),
        for: duration.optional(),
        role: z.enum(['prefill', 'decode']).optional(),
      })
      .refine(({ above, below }) => (above === undefined) !== (below === undefined), 'give either above or below.')
      .superRefine((metric, context) => {
        const side = metric.above === undefined ? 'below' : 'above';
        const message = rangeProblem(metric.name, side, metric[side] ?? 0);
        if (message) context.addIssue({ code: 'custom', path: [side], message });
      })
      .optional(),
    harm: z.enum(['none', 'requests', 'crash']).default('none'),
    explains: z.array(z.string()).default([]),
    within: duration.optional(),
    advice: z.string().min(1),
    verify: z.string().min(1).optional(),
    runbook: runbook.optional(),
    examples: z
      .strictObject({ fires: z.array(z.string()).optional(), silent: z.array(z.string()).optional() })
      .optional(),
  })
  .refine(
    ({ pattern, metric }) => (pattern === undefined) !== (metric === undefined),
    'give either a pattern or a metric.',
  );

const teamAdviceSchema = z
  .strictObject({ advice: z.string().min(1).optional(), runbook: runbook.optional() })
  .refine(({ advice, runbook }) => advice ?? runbook, 'give advice, a runbook or both.');

export const ruleFileSchema = z
  .strictObject({
    version: formatVersion,
    rules: z.array(ownRuleSchema).min(1).optional(),
    causes: z.record(z.string(), teamAdviceSchema).optional().describe("Your team's advice, by the id of a cause"),
  })
  .refine(({ rules, causes }) => rules ?? causes, 'give rules, causes or both.');

export type OwnRule = z.output<typeof ownRuleSchema>;
