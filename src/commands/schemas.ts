import { z } from 'zod';
import { expectationSchema } from '../gate/expectation.js';
import { analysisSchema } from '../model/schema.js';
import { builtInCauseSchema, ruleFileSchema } from '../rules/format/schema.js';
import { checkConfigSchema } from './check/settings.js';
import { planSchema } from './plan/schema.js';
import { speedSchema } from './speed/schema.js';

const FORMATS: [file: string, title: string, schema: z.ZodType][] = [
  ['analysis.json', 'The output of sgltriage --format json', analysisSchema],
  ['cause.json', 'A file of src/causes/', builtInCauseSchema],
  ['check-config.json', 'The config file of sgltriage check', checkConfigSchema],
  ['expected.json', 'The expected.yaml of a case for sgltriage test', expectationSchema],
  ['plan.json', 'The output of sgltriage plan --format json', planSchema],
  ['rules.json', 'A rule file for sgltriage --rules', ruleFileSchema],
  ['speed.json', 'The output of sgltriage speed --format json', speedSchema],
];

/** The files of schemas/, by name. As `input`, an analysis may have more keys, which later releases can add. */
export function jsonSchemas(): Record<string, object> {
  return Object.fromEntries(
    FORMATS.map(([file, title, schema]) => [file, { title, ...z.toJSONSchema(schema, { io: 'input' }) }]),
  );
}
