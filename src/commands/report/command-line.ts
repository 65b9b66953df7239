import { compareNames } from '../../text/wording.js';

type FlagValue = string | number | boolean | readonly string[] | undefined;

/** The words of a `sgltriage report` call, in one order however they were typed, so that the report's bytes are the same. */
export function reportCommand(paths: readonly string[], flags: Readonly<Record<string, FlagValue>>): string[] {
  const inputs = paths.toSorted(compareNames).map((path) => (/^-./.test(path) ? `./${path}` : path));
  const options = Object.entries(flags)
    .sort(([a], [b]) => compareNames(a, b))
    .flatMap(([key, value]) => {
      const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
      if (value === undefined || typeof value === 'boolean') return value ? [flag] : [];
      return [value].flat().flatMap((each) => [flag, String(each)]);
    });
  return ['sgltriage', 'report', ...inputs, ...options];
}
