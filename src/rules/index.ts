import * as list from './list.js';
import type { Rule } from '../model/rule.js';

declare module '../model/rule.js' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface RuleIds extends Record<keyof typeof list, true> {}
}

export const BUILT_IN_RULES: readonly Rule[] = Object.values(list);
