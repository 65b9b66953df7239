import type { Config, ConfigValue } from '../../model/event.js';

export interface FlagChange {
  key: string;
  flag: string;
  from: ConfigValue;
  to: ConfigValue;
}

/** These differ on every start without anyone having changed them. */
const VOLATILE = new Set(['random_seed', 'nccl_port', 'additional_ports']);

export function flagName(key: string): string {
  return `--${key.replaceAll('_', '-')}`;
}

export function keyName(flag: string): string {
  return flag.slice(2).replaceAll('-', '_');
}

export function numberSetting(config: Config | null, key: string): number | undefined {
  const value = config?.[key];
  return typeof value === 'number' ? value : undefined;
}

/** The value of `--max-queued-requests`, if it limits anything. Some builds print "no limit" as the largest integer. */
export function queueLimit(config: Config | null): number | undefined {
  // Read on every batch line, which is several times faster by a fixed name.
  const limit = config?.max_queued_requests;
  return typeof limit === 'number' && limit < 2 ** 31 - 1 ? limit : undefined;
}

/** A value as the arguments line prints it, without the quotes around a string. */
export function asPython(value: ConfigValue | undefined): string {
  return value === null ? 'None' : value === true ? 'True' : value === false ? 'False' : String(value);
}

/** On a small device SGLang works out a fraction below zero, which nobody can have passed. */
export function passedValue(key: string, value: ConfigValue): ConfigValue {
  return key === 'mem_fraction_static' && typeof value === 'number' && value <= 0 ? null : value;
}

/** Only keys that both have: a key that comes or goes is a new SGLang version, not a changed flag. */
export function changedFlags(before: Config, after: Config): FlagChange[] {
  return Object.entries(after).flatMap(([key, printed]) => {
    const earlier = before[key];
    if (earlier === undefined || VOLATILE.has(key)) return [];
    const [from, to] = [passedValue(key, earlier), passedValue(key, printed)];
    return from === to ? [] : [{ key, flag: flagName(key), from, to }];
  });
}

export function describeChange({ flag, to }: FlagChange): string {
  if (to === true) return flag;
  return to === false || to === null ? `${flag} removed` : `${flag} ${to}`;
}
