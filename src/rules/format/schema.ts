// The format of a cause, for the files of src/causes/ and for users' rule files alike.
import { RE2JS } from 're2js';
import { z } from 'zod';
import { formatVersion } from '../../model/version.js';
import { parseSeconds, timeAmbiguity } from '../../text/quantities.js';
import { METRICS } from './metrics.js';
import { nativePattern } from './patterns.js';
import { unknownPlaceholder } from '../../text/template.js';

const duration = z
  .union([z.string(), z.number().nonnegative()])
  .refine((value) => typeof value === 'number' || !timeAmbiguity(value), {
    error: ({ input }) => timeAmbiguity(String(input)),
  })
  .transform((value) => parseSeconds(String(value)))
  .refine((seconds) => seconds >= 0, 'expected a time such as 30s or 2m.');

const re2Pattern = z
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

const metric = z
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
  });

const builtInPattern = z
  .string()
  .min(1)
  .superRefine((source, context) => {
    try {
      nativePattern(source);
    } catch (error) {
      context.addIssue({ code: 'custom', message: (error as Error).message });
    }
  });

const text = z.string().min(1);
const id = z.string().regex(/^[a-z][a-z0-9-]{0,60}$/, 'use lower-case letters, digits and hyphens.');
const value = z.union([z.string(), z.number()]);
const kinds = z
  .array(
    z.enum(['other', 'exception', 'transfer', 'router', 'response', 'kernel', 'unit', 'pod', 'milestone', 'batch']),
  )
  .describe('The kinds of line to look at. The default is exception and other');
const harm = z
  .enum(['none', 'requests', 'crash', 'fault', 'disruption', 'cancelled', 'stop'])
  .describe(
    'requests: one failed. crash: the process is lost. fault: it is lost unless it is seen to work on. disruption: requests fail unless it is seen to work on. cancelled: a caller left. stop: it was told to end',
  );

const example = z.union([
  z.string(),
  z.strictObject({
    name: text.optional(),
    flags: z.string().optional().describe('The log begins with a start under these arguments, as in page_size=64'),
    serving: z.boolean().optional().describe('Then the server works for a while'),
    line: text.optional().describe('Then it prints this message'),
    raises: text.optional().describe('Or its scheduler dies of this exception'),
    frames: z.array(text).optional().describe('Raised in these frames: path:function, outermost first'),
    log: text.optional().describe('Or these lines follow as they are'),
    says: z
      .string()
      .optional()
      .describe('The cause must then be the only finding, with these words in its chain or advice'),
    as: z.literal('warning').optional(),
    also: z.array(id).optional().describe('Other warnings that are right for this log'),
    is: id.optional().describe('For a near miss: the incident that is there instead'),
  }),
]);
const examples = z.strictObject({ fires: z.array(example).optional(), silent: z.array(example).optional() });

const link = z.strictObject({
  effects: z.array(id).describe('Ids, families, or self'),
  scope: z.enum(['run', 'worker', 'peers']),
  within: duration,
  only: z.enum(['down', 'root', 'episode']).optional(),
  perRequest: z.boolean().optional(),
  excuses: z.boolean().optional(),
});

/** The two differ in their patterns' syntax, and in that only a built-in cause may call a function. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the schema is the type
function formatWith(pattern: z.ZodString, call: z.ZodType<string>) {
  const use = z.strictObject({ use: call, with: z.string().optional() });
  const capture = z
    .record(z.string(), pattern)
    .describe('Its first group that matches fills {name} or {name|fallback}');
  const checked = (item: { text: string; capture?: object }, context: z.RefinementCtx): void => {
    const message = unknownPlaceholder(item.text, Object.keys(item.capture ?? {}));
    if (message) context.addIssue({ code: 'custom', path: ['text'], message });
  };
  const step = {
    text: text.describe(
      'May hold {worker}, {text}, {now FLAG} and {set}. With {set} it is left out when the setting would not work here',
    ),
    verify: text.optional(),
    capture: capture.optional(),
    set: z.record(z.string(), value).optional().describe('Flags or variables. A bare flag takes an empty text'),
    remove: z.array(text).optional(),
    changes: z.array(z.strictObject({ target: text, setting: text, value: z.string().nullable() })).optional(),
  };
  const plainStep = z.strictObject(step).superRefine(checked);
  const condition = z.strictObject({
    vendor: z.array(z.enum(['nvidia', 'amd', 'ascend', 'other', 'unknown'])).optional(),
    mode: z.array(z.enum(['prefill', 'decode', 'unified', 'unknown'])).optional(),
    flag: text.optional().describe('The server was given this flag'),
    starting: z.boolean().optional(),
    pattern: pattern.optional().describe('In the line, or the few after it'),
    frames: pattern.optional(),
  });
  const fullStep = z
    .strictObject({ ...step, if: condition.optional(), else: z.union([text, plainStep]).optional() })
    .superRefine(checked);
  const advice = z.union([text, z.array(z.union([text, use, fullStep]))]);

  const tests = {
    unless: pattern.optional().describe('The text must not match this'),
    type: pattern.optional().describe("The exception's type"),
    frames: pattern.optional().describe('A frame of the traceback, as path:function'),
    depth: z.int().positive().optional().describe('Only so many innermost frames count'),
    starting: z.boolean().optional().describe('The server had not come up, by its lines or its frames'),
    when: call.optional(),
  };
  const match = z
    .strictObject({
      on: kinds.optional(),
      phrases: z
        .array(z.string().min(5))
        .min(1)
        .optional()
        .describe('Literal text, one of which must occur. Far cheaper than a pattern alone'),
      pattern: pattern.optional(),
      ...tests,
      any: z
        .array(z.strictObject({ pattern: pattern.optional(), ...tests }))
        .optional()
        .describe('One of these must hold too'),
      strength: z
        .enum(['explicit', 'byFrames', 'generic', 'secondary'])
        .optional()
        .describe(
          'explicit, the default: the text states the cause. byFrames: frames or phase give its family. generic: something failed. secondary: usually the fallout of something else',
        ),
      harm: harm.optional(),
      probable: z.boolean().optional().describe('It suggests the cause and does not prove it'),
      step: id.optional().describe("The step's id when this is not the root cause"),
      countsAs: z
        .enum(['transfer', 'abort', 'error', 'refusal'])
        .optional()
        .describe('Each line is one failed request of this kind'),
      amount: call.optional(),
      anyProgram: z.boolean().optional().describe('It counts only when something else ties the line to SGLang'),
      inWarnings: z.boolean().optional().describe('Also in lines that call themselves warnings'),
      fallback: z.boolean().optional().describe('Only for a line that no other match takes'),
      stacks: z.enum(['crash', 'dump', 'cut']).optional().describe('Keep the stacks that are printed under it'),
      summary: z
        .union([text, use, z.strictObject({ text, capture: capture.optional() }).superRefine(checked)])
        .optional(),
      advice: advice.optional(),
      fixedIn: z
        .strictObject({
          release: z.string().regex(/^v0\.\d\.\d{1,2}$/, 'write a release such as v0.5.13.'),
          link: runbook,
        })
        .optional()
        .describe('The first release of SGLang that has the fix, and a link to the fix'),
      restart: z.strictObject({ answer: z.enum(['helps', 'does-not-help', 'unknown']), reason: text }).optional(),
      examples: examples.optional(),
    })
    .refine(
      (each) => each.phrases ?? each.pattern ?? each.frames ?? each.type ?? each.when ?? each.any ?? each.fallback,
      'this would match every line. Give phrases, a pattern or frames.',
    );

  const cause = z
    .strictObject({
      id,
      title: text.optional(),
      explanation: text.optional().describe('One sentence for a reader who does not know SGLang'),
      kind: z
        .enum(['cause', 'symptom', 'warning'])
        .default('cause')
        .describe('A symptom is never a root cause, and a warning never part of an incident'),
      family: z
        .enum(['fault', 'stall', 'teardown', 'failed-request', 'load'])
        .optional()
        .describe('It gives the cause its usual links'),
      source: text.optional().describe("The code that prints it: a URL, or a path in SGLang's repository"),
      pattern: pattern.optional().describe('Tried on every line, beside whatever else recognises it'),
      metric: metric.optional(),
      on: kinds.optional(),
      harm: harm.default('none'),
      matches: z
        .array(match)
        .optional()
        .describe('Of those that take a line, the strongest counts, and then the first'),
      detector: call.optional(),
      explains: z.array(z.string()).default([]),
      within: duration.optional(),
      links: z.array(link).optional().describe("What it can explain, beyond its family's links"),
      followsOutage: z.boolean().optional().describe('Any outage of a peer explains it'),
      showsWithin: duration.optional().describe('How long after its cause it can show'),
      lookalikes: z.array(id).optional().describe('Each is ruled out or listed as unchecked'),
      advice: advice.optional(),
      verify: text.optional(),
      restartFails: z
        .union([z.literal(true), text])
        .optional()
        .describe('The cause outlives the process, with the reason'),
      runbook: runbook.optional(),
      examples: examples.optional(),
      page: z
        .strictObject({
          title: text.optional(),
          about: text,
          recognised: text.optional(),
          mistakenFor: text.optional(),
          todo: text.optional(),
        })
        .optional(),
    })
    .refine(
      ({ pattern, metric, matches, detector }) =>
        pattern && metric ? false : (pattern ?? metric ?? matches ?? detector),
      'give either a pattern or a metric, or a list of matches.',
    )
    .refine(({ advice, matches, detector }) => advice ?? detector ?? matches?.some((each) => each.advice) ?? false, {
      path: ['advice'],
      message: 'this key is required.',
    });
  return { cause, match };
}

const own = formatWith(re2Pattern, z.never({ error: 'only a built-in cause can call a function.' }));

export const builtInCauseSchema = formatWith(builtInPattern, text.describe('A function that src/rules/ exports')).cause;

const additionSchema = z
  .strictObject({ advice: text.optional(), runbook: runbook.optional(), matches: z.array(own.match).optional() })
  .refine(({ advice, runbook, matches }) => advice ?? runbook ?? matches, 'give advice, a runbook or matches.');

export const ruleFileSchema = z
  .strictObject({
    version: formatVersion,
    rules: z.array(own.cause).min(1).optional(),
    causes: z.record(z.string(), additionSchema).optional().describe('What your team adds to a cause, by its id'),
  })
  .refine(({ rules, causes }) => rules ?? causes, 'give rules, causes or both.');

export type CauseData = z.output<typeof builtInCauseSchema>;
export type MatchData = NonNullable<CauseData['matches']>[number];
export type Example = z.output<typeof example>;
