import type { Rule } from '../model/rule.js';
import { compileCause } from './format/compile.js';
import { nativePattern } from './format/patterns.js';
import type { CauseData } from './format/schema.js';
import { CAUSES, FUNCTIONS } from './generated/causes.js';

/** The build has checked the files of src/causes/ and compiled them to JSON, so a diagnosis loads neither zod nor YAML. */
export const BUILT_IN_RULES: readonly Rule[] = (JSON.parse(CAUSES) as CauseData[]).map((cause) =>
  compileCause(cause, { pattern: nativePattern, functions: FUNCTIONS }),
);
