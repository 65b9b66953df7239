// What the argument parser refuses.
import { closest, distance } from 'fastest-levenshtein';
import { asAsked, remove } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import { explainUnknown } from '../../deployment/unknown-flag.js';
import type { Sighting } from '../../model/observed.js';
import type { Advice, Matcher } from '../../model/rule.js';
import { flagName } from '../../track/config.js';
import { clip } from '../../text/wording.js';
import { fitted, toStart } from '../shared/cures.js';
import { figures } from '../shared/exceptions.js';

const OURS = /(?:launch_server|launch_router|sglang|__main__)[\w. ]{0,20}: error: /;
const FLAG_AND_VALUE = /(?<!\S)(--[\w-]{1,80})(?:[= ](?!--)([\w./:+-]{1,60}))?/g;

function replace(deployment: Deployment, flag: string, value: string, router: boolean): Advice {
  const { reason, cure, use } = explainUnknown(deployment, flag, router);
  const [name = '', fixed = value] = use?.split(' ') ?? [];
  const advice = toStart(
    `${cure}: ${reason}.`,
    remove(deployment, flag),
    name ? asAsked(deployment, name, fixed) : null,
  );
  const target = router
    ? 'router'
    : deployment.mode === 'prefill' || deployment.mode === 'decode'
      ? deployment.mode
      : 'server';
  return { ...advice, changes: advice.changes?.map((change) => ({ ...change, target })) };
}

function unrecognised(deployment: Deployment, { text }: Sighting): Advice | Advice[] {
  const flags = [...text.slice(text.indexOf('arguments:')).matchAll(FLAG_AND_VALUE)];
  if (flags.length > 0)
    return flags
      .slice(0, 5)
      .map(([, flag = '', value = '']) => replace(deployment, flag, value, text.includes('router')));
  return toStart(
    'Remove the words that belong to no flag. An on/off flag takes no value, a value with spaces needs quotes, and nothing may follow the backslash that continues a line.',
  );
}

function invalidChoice(deployment: Deployment, sighting: Sighting): Advice {
  const [flag = '', typed = '', list = ''] = figures(
    sighting,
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

const FORMS: readonly Pick<Matcher, 'phrases' | 'advice'>[] = [
  { phrases: [': error: unrecognized arguments'], advice: fitted(unrecognised) },
  { phrases: [': invalid choice: '], advice: fitted(invalidChoice) },
  {
    phrases: [': error: the following arguments are required'],
    advice: (sighting) =>
      toStart(
        `Add ${figures(sighting, /required: ([\w-]{1,80})/)[0] ?? '--model-path'}. If it is in the script, the line before it lacks its backslash, or has a space after it.`,
      ),
  },
  {
    phrases: [': error: ambiguous option'],
    advice(sighting) {
      const [typed, choices] = figures(sighting, /option: ([\w-]{1,80})\S{0,60} could match (.{1,140})/);
      return toStart(`Write ${typed} in full, as one of: ${choices}.`);
    },
  },
  {
    phrases: [': error: argument '],
    advice(sighting) {
      const [flag, wanted = 'valid'] = figures(sighting, /argument ([\w-]{1,80})(?:\S{0,80} invalid (int|float) )?/);
      const kind = { int: 'a whole number', float: 'a number' }[wanted] ?? 'a value of the form that --help shows';
      return toStart(`Give ${flag} ${kind}. If the value comes from a shell variable, check that the variable is set.`);
    },
  },
];

export const ARGUMENTS: readonly Matcher[] = [
  ...FORMS.map((form): Matcher => ({ ...form, pattern: OURS, harm: 'fatal' })),
  {
    // A wrapper script can have any name, so something else has to show that it starts SGLang.
    phrases: [': error: unrecognized arguments'],
    harm: 'fatal',
    anyProgram: true,
    advice: fitted(unrecognised),
  },
  {
    on: ['exception'],
    phrases: ['ServerArgs.__init__() got an unexpected keyword'],
    harm: 'fault',
    advice: fitted((deployment, sighting) => {
      const [key = ''] = figures(sighting, /argument '(\w{1,80})'/);
      const { reason, cure } = explainUnknown(deployment, flagName(key));
      const asKeywords = `${cure}: ${reason}`.replace(/--([\w-]+)/g, (_, name: string) => name.replaceAll('-', '_'));
      return toStart(`${asKeywords}. If a framework passes it, install the SGLang release that the framework pins.`);
    }),
  },
];
export const REFUSED_BY_PARSER: Pick<Matcher, 'phrases' | 'pattern'> = { phrases: [': error: '], pattern: OURS };
