import { closest, distance } from 'fastest-levenshtein';
import { printable } from '../privacy/safe-text.js';
import { clip } from '../text/wording.js';
import VALUES from './data/values.json' with { type: 'json' };
import type { Deployment } from './deployment.js';
import type { FoundObjection } from './objection.js';
import { NEWEST, releaseName, type Release } from './setting.js';

/** Each holds from its release until the next. Null where the source does not list the choices. */
type Steps = [Release, (string | number)[] | null][];
const TYPO = 2;

/** Whether some release that the log may be from takes this value for a flag with fixed choices. */
export function checkChoice({ release, flags }: Deployment, flag: string, value: string): FoundObjection[] {
  const steps = (VALUES as unknown as Record<string, { choices?: Steps }>)[flag]?.choices ?? [];
  // A build just after a release may have the next one's choices.
  const possible = steps.filter(
    ([since], index) =>
      since <= release.to + 1 && (steps[index + 1]?.[0] ?? Infinity) > (release.after ?? release.from),
  );
  if (value === '' || possible.length === 0 || String(flags.get(flag)) === value) return [];
  if (possible.some(([, each]) => each === null || each.map(String).includes(value))) return [];
  const choices = (possible.findLast(([since]) => since <= release.to) ?? possible[0])?.[1]?.map(String) ?? [];
  const typed = clip(printable(value), 60);
  const longer = choices.filter((choice) => choice.startsWith(value));
  const nearest = closest(typed, choices);
  // Names that differ in a number, such as fa3 and fa4, are no misspellings of each other.
  const misspelt = distance(typed, nearest) <= TYPO && typed.replace(/\D/g, '') === nearest.replace(/\D/g, '');
  const meant = longer.length > 0 ? longer : misspelt ? [nearest] : [];
  if (release.newer && meant.length === 0)
    return [{ flag, reason: `${releaseName(NEWEST)} does not take "${typed}", but this build is newer: see --help` }];
  const cure = meant.length > 0 ? `Use ${meant.join(' or ')}.` : `Give one of: ${choices.join(', ')}.`;
  return [{ id: 'refused-at-start', flag, reason: `"${typed}" is not one of its choices`, cure }];
}
