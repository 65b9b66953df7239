// Which printed values nobody chose.
import type { ConfigValue } from '../model/event.js';
import VALUES from './data/values.json' with { type: 'json' };
import type { Deployment } from './deployment.js';
import type { Release } from './setting.js';

const FRACTION = '--mem-fraction-static';
/** Some builds print "no limit" as the largest integer. */
const NO_LIMIT = 2 ** 31 - 1;

/** Null for a limit that is none. */
export function asChosen(flag: string, value: ConfigValue): ConfigValue {
  return typeof value === 'number' && flag.startsWith('--max-') && value >= NO_LIMIT ? null : value;
}

/** Whether a release that the log may be from has this value when the flag is left out. */
export function isDefault(flag: string, value: ConfigValue, release: Deployment['release']): boolean {
  if (value === null) return true;
  // SGLang works the fraction out to three decimals, and people give two.
  if (flag === FRACTION) return /\.\d{3}/.test(String(value));
  const steps = (VALUES as unknown as Record<string, { defaults?: [Release, unknown][] }>)[flag]?.defaults ?? [];
  return steps.some(
    ([since, each], index) =>
      each === value && (index === 0 || since <= release.to) && (steps[index + 1]?.[0] ?? Infinity) > release.from,
  );
}
