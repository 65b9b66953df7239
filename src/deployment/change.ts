import type { Action } from '../model/analysis.js';
import { constraintsOn, SHARED_IN_PD } from './constraints.js';
import { AITER_SCALE, has, isPd, mayBeScaled, numberFlag, type Deployment } from './deployment.js';
import type { Setting } from './setting.js';
import { settingsTable } from './table.js';

export interface Change {
  /** For a sentence: `--page-size 64 on both prefill and decode`, `--disable-radix-cache` or `NAME=1`. */
  text: string;
  changes: Action['changes'];
}

type Pair = [name: string, value: string];

function pairsIn(words: string): Pair[] {
  return words.split(/ (?=--)/).map((pair) => {
    const [name = '', value = ''] = pair.split(' ');
    return [name, value];
  });
}

/** Old names are dropped in time, so without an arguments line to show an older release, the newest name is used. */
function spell(deployment: Deployment, name: string, value: string): Pair[] {
  const table = settingsTable();
  const surelyHas = (each: string): boolean => {
    const setting = table.get(each) ?? { name: each };
    const newest = deployment.flags.size === 0 && setting.until === undefined && !setting.deprecated;
    return newest ? has(deployment, setting) !== 'no' : has(deployment, setting) === 'yes';
  };
  const use = table.get(name)?.deprecated?.use;
  const newer = use ? pairsIn(use) : [];
  if (use && newer.every(([each]) => surelyHas(each))) return newer.map(([each, fixed]) => [each, fixed || value]);
  if (surelyHas(name)) return [[name, value]];
  const older = [...table.values()].find(
    (each) =>
      (each.deprecated?.use === name || each.deprecated?.use === `${name} ${value}`) &&
      (each.until === undefined ? has(deployment, each) !== 'no' : surelyHas(each.name)),
  );
  return [older ? [older.name, older.bare ? '' : value] : [name, value]];
}

function usable(deployment: Deployment, setting: Setting, value: string): boolean {
  const { vendor } = deployment;
  return (
    (setting.router === true || has(deployment, setting) !== 'no') &&
    (vendor === 'unknown' || (setting.vendors?.includes(vendor) ?? true)) &&
    constraintsOn(deployment, setting.name, value).length === 0
  );
}

function isSet({ flags }: Deployment, [name, value]: Pair): boolean {
  const present = flags.get(name);
  return value === '' ? present === true : present === value || present === Number(value);
}

function targets(deployment: Deployment, name: string): string[] {
  if (settingsTable().get(name)?.router) return ['router'];
  if (!isPd(deployment)) return ['server'];
  return SHARED_IN_PD.includes(name) ? ['prefill', 'decode'] : [deployment.mode];
}

function describe(deployment: Deployment, name: string, pairs: readonly Pair[]): Change {
  const typed = pairs.map(([each, to]) => (each.startsWith('--') ? `${each} ${to}`.trim() : `${each}=${to}`));
  const where = targets(deployment, name);
  return {
    text: `${typed.join(' ')}${where.length > 1 ? ' on both prefill and decode' : ''}`,
    changes: where.flatMap((target) => pairs.map(([setting, to]) => ({ target, setting, value: to }))),
  };
}

/** Above this share, as passed, activations and graphs have no room. */
const HIGHEST_PASSED = 0.95;

/** A ratio holds whether or not the printed value was scaled. */
function byRatio(name: string, printed: number, wanted: number): Change | null {
  const raises = wanted > printed;
  const reach = raises ? Math.min(wanted, HIGHEST_PASSED * AITER_SCALE) / printed - 1 : 1 - wanted / printed;
  const percent = Math.floor(100 * reach);
  return percent > 0
    ? { text: `${name} ${percent}% ${raises ? 'higher' : 'lower'} than you pass now`, changes: [] }
    : null;
}

/**
 * Sets a flag or variable, by its old name or its new one, in the spelling of this release. A bare flag has no value.
 * Null when it is already so, or is not in the table, not in this release, for another vendor, refused or inert.
 */
export function set(deployment: Deployment, name: string, value: string | number = ''): Change | null {
  const pairs = spell(deployment, name, String(value));
  const works = pairs.every(([each, to]) => {
    const setting = settingsTable().get(each);
    return setting && usable(deployment, setting, to);
  });
  if (!works || isSet(deployment, [name, String(value)]) || pairs.every((pair) => isSet(deployment, pair))) return null;
  const printed = numberFlag(deployment, name);
  if (printed && mayBeScaled(deployment, name)) return byRatio(name, printed, Number(value));
  return describe(deployment, name, pairs);
}

/** Takes a flag or variable away. Null when the arguments line shows that it is not set. */
export function remove(deployment: Deployment, name: string): Change | null {
  const present = deployment.flags.get(name);
  if (present === null || present === false) return null;
  const where = targets(deployment, name);
  return {
    text: `${name}${where.length > 1 ? ' on both prefill and decode' : ''}`,
    changes: where.map((target) => ({ target, setting: name, value: null })),
  };
}

/** A change that an error itself asks for. Its build has the setting, whatever the table says. Null removes it. */
export function asAsked(deployment: Deployment, name: string, value: string | null): Change | null {
  if (value === null) return remove(deployment, name);
  const blocked = isSet(deployment, [name, value]) || constraintsOn(deployment, name, value).length > 0;
  return blocked ? null : describe(deployment, name, [[name, value]]);
}

/** The changes of several settings together, for one piece of advice. */
export function changesOf(...all: readonly (Change | null | undefined)[]): Action['changes'] {
  return all.flatMap((change) => change?.changes ?? []);
}
