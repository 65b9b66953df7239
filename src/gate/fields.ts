// The kinds of value that flags, config files and expectation files share.
import { z } from 'zod';
import { ambiguity, parseGigabytes, parseSeconds, sizeAmbiguity, timeAmbiguity } from '../text/quantities.js';
import { suggestion } from '../text/suggest.js';

function quantity(
  parse: (text: string) => number,
  accept: (value: number) => boolean,
  hint: string,
  doubt = ambiguity,
): z.ZodType<number, string | number> {
  return z
    .union([z.string(), z.number()], hint)
    .refine((value) => typeof value === 'number' || !doubt(value), { error: ({ input }) => doubt(String(input)) })
    .transform((value) => parse(String(value).trim()))
    .refine(accept, hint);
}

function parseNumber(text: string): number {
  return /^(?:\d+(?:\.\d+)?|\.\d+)$/.test(text) ? Number(text) : NaN;
}

function parseShare(text: string): number {
  return text.endsWith('%') ? parseNumber(text.slice(0, -1).trim()) / 100 : parseNumber(text);
}

export const duration = quantity(
  parseSeconds,
  (seconds) => seconds >= 0,
  'expected a time such as 30s or 2m.',
  timeAmbiguity,
);
export const count = quantity(parseNumber, Number.isInteger, 'expected a whole number, 0 or more.');
export const positive = quantity(parseNumber, (value) => value > 0, 'expected a number above 0.');
/** With a tolerance of 100%, no loss of throughput could fail. */
export const share = quantity(parseShare, (value) => value < 1, 'expected a share below 100%, such as 10% or 0.9.');
/** 100% allows a full pool, and still requires that the log shows its usage. */
export const usage = quantity(
  parseShare,
  (value) => value <= 1,
  'expected a share up to 100%, such as 90% or 0.9.',
  () => null,
);
/** `capture` writes sizes as bare numbers, such as 8.192, so those are taken as they stand. */
const size = quantity(
  parseGigabytes,
  (gigabytes) => gigabytes > 0,
  'expected a size such as 480G.',
  (text) => (Number(text) ? null : sizeAmbiguity(text)),
);

export { formatVersion as version } from '../model/version.js';

/** The flags that change a diagnosis. */
export const analysisFields = {
  rules: z.array(z.string()).optional().describe('Your own rule files, relative to this file'),
  tz: z.string().optional().describe('The zone of stamps that have none'),
  hostMemory: size.optional().describe("The host's RAM"),
  numaMemory: size.optional().describe('The RAM of the NUMA node that a server is bound to'),
};

/** What is wrong with an id, or null. Which ids exist depends on the rule files, so no schema can say. */
export function idProblem(id: string, known: readonly string[]): string | null {
  return known.includes(id) ? null : `unknown cause "${id}".${suggestion(id, known)} sgltriage explain lists the ids.`;
}
