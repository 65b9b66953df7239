// What the argument parser refuses.
import { closest, distance } from 'fastest-levenshtein';
import { asAsked, remove } from '../../../deployment/change.js';
import type { Deployment } from '../../../deployment/deployment.js';
import { explainUnknown } from '../../../deployment/unknown-flag.js';
import type { Advice } from '../../../model/rule.js';
import { flagName } from '../../../track/history/config.js';
import { clip } from '../../../text/wording.js';
import type { Situation } from '../../advice/situation.js';
import { toStart } from '../../advice/wording.js';
import { figures } from '../../errors/exceptions.js';

const FLAG_AND_VALUE = /(?<!\S)(--[\w-]{1,80})(?:[= ](?!--)([\w./:+-]{1,60}))?/g;

function replace(deployment: Deployment, flag: string, value: string, router: boolean): Advice {
  const { reason, cure, use } = explainUnknown(deployment, flag, router, value);
  const added = (use?.split(/ (?=--)/) ?? []).map((pair, index) => {
    const [name = '', fixed = index === 0 ? value : ''] = pair.split(' ');
    return asAsked(deployment, name, fixed);
  });
  const advice = toStart(`${cure}: ${reason}.`, remove(deployment, flag), ...added);
  const target = router
    ? 'router'
    : deployment.mode === 'prefill' || deployment.mode === 'decode'
      ? deployment.mode
      : 'server';
  return { ...advice, changes: advice.changes?.map((change) => ({ ...change, target })) };
}

export function replaceUnknownFlags({ deployment, match: { text } }: Situation): Advice | Advice[] {
  const flags = [...text.slice(text.indexOf('arguments:')).matchAll(FLAG_AND_VALUE)];
  if (flags.length > 0)
    return flags
      .slice(0, 5)
      .map(([, flag = '', value = '']) => replace(deployment, flag, value, text.includes('router')));
  return toStart(
    'Remove the words that belong to no flag. An on/off flag takes no value, a value with spaces needs quotes, and nothing may follow the backslash that continues a line.',
  );
}

export function correctChoice({ deployment, match }: Situation): Advice {
  const [flag = '', typed = '', list = ''] = figures(
    match,
    /argument (--[\w-]{1,80})\S{0,80} invalid choice: '([^']{0,60})' \(choose from ([^)]*)/,
  );
  const choices: string[] = list.match(/[\w.-]+/g) ?? [];
  const nearest = choices.length > 0 ? closest(typed, choices) : '';
  // Names that differ in a version number, such as two models' parsers, are no misspellings of each other.
  const letters = (word: string): string => word.toLowerCase().replace(/[^a-z\d]/g, '');
  const misspelt =
    distance(letters(typed), letters(nearest)) <= 1 && typed.replace(/\D/g, '') === nearest.replace(/\D/g, '');
  if (nearest && misspelt)
    return toStart(`Set ${flag} ${nearest}, not "${typed}".`, asAsked(deployment, flag, nearest));
  return toStart(
    `Upgrade SGLang if "${typed}" comes from a newer model's instructions. Otherwise give ${flag} one of: ${clip(choices.join(', '), 80)}.`,
  );
}

export function correctValueType({ match }: Situation): Advice {
  const [flag, wanted = 'valid'] = figures(match, /argument ([\w-]{1,80})(?:\S{0,80} invalid (int|float) )?/);
  const kind = { int: 'a whole number', float: 'a number' }[wanted] ?? 'a value of the form that --help shows';
  return toStart(`Give ${flag} ${kind}. If the value comes from a shell variable, check that the variable is set.`);
}

export function replaceUnknownKeyword({ deployment, match }: Situation): Advice {
  const [key = ''] = figures(match, /argument '(\w{1,80})'/);
  const { reason, cure } = explainUnknown(deployment, flagName(key));
  const asKeywords = `${cure}: ${reason}`.replace(/--([\w-]+)/g, (_, name: string) => name.replaceAll('-', '_'));
  return toStart(`${asKeywords}. If a framework passes it, install the SGLang release that the framework pins.`);
}
