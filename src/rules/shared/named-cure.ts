// Reads the cure that an error names for itself.
import { asAsked, type Change } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import { ALIASES, settingsTable } from '../../deployment/table.js';
import type { Sighting } from '../../model/observed.js';
import { listed } from '../../text/wording.js';

const NAME = String.raw`[\x60'"]?(--[a-z][\w-]{1,60}|[A-Z]{2,12}_[A-Z\d_]{2,80})\b[\x60'"]?`;
const VALUE = String.raw`(?:(?:=| to (?:at least )?| )[\x60'"]?(-?\w(?:[\w.+-]{0,40}\w)?))?`;
const REMOVING = 'drop|remove|removing|omit|without|unset|disable|not using';
const SETTING =
  'use|set|setting|add|pass|try|enable|specify|export|requires|(?:re-?)?(?:launch|run|start)(?:ed)?(?: the server)? with';
const FILLER = '(?: the| env(?:ironment)?| var(?:iable)?| flag| argument){0,3}';
const ORDER = new RegExp(
  String.raw`(?<!(?:not|n't|[Nn]ever) )\b(?:(${REMOVING})|${SETTING}|(and))${FILLER} ${NAME}${VALUE}`,
  'gi',
);
const SHOULD_NOT_BE_SET = /\b([A-Z]{2,12}_[A-Z\d_]{2,80})\b.{0,200}should not set this/;
/** The words that follow a flag in a sentence when no value does. */
const NO_VALUE =
  /^(?:a|an|the|to|and|or|for|in|on|of|as|at|if|is|so|when|while|with|instead|accordingly|explicitly|above|below|value|flag|argument|environment|because|cover|be)$/;

interface Order {
  name: string;
  /** Null removes it. Undefined when the error gives none for a flag that needs one. */
  value: string | null | undefined;
}

function valueOf(name: string, word: string | undefined): string | undefined {
  if (settingsTable().get(name)?.bare ?? /^--(?:en|dis)able-/.test(name)) return '';
  return word === undefined || NO_VALUE.test(word) ? undefined : word;
}

/** The first thing that it says to do, with what "and" joins to that. What follows "or" is a second choice. */
function ordersIn(text: string): Order[] {
  const orders: Order[] = [];
  let end = 0;
  for (const { 0: whole, 1: removes, 2: and, 3: typed = '', 4: word, index } of text.matchAll(ORDER)) {
    const name = ALIASES[typed] ?? typed;
    if (!/^(?:--[a-z]|[A-Z_\d]+$)/.test(name) || (and && orders.length === 0)) continue;
    if (orders.length > 0 && !/^[`'", ]{0,3}(?:and )?$/.test(text.slice(end, index))) break;
    const removed = Boolean(removes) || (Boolean(and) && orders.at(-1)?.value === null);
    orders.push({ name, value: removed ? null : valueOf(name, word) });
    // A word that was no value may be the "and" before the next order.
    end = index + whole.length - (word && !orders.at(-1)?.value && !removed ? word.length + 1 : 0);
  }
  const [, variable] = SHOULD_NOT_BE_SET.exec(text) ?? [];
  return orders.length === 0 && variable ? [{ name: variable, value: null }] : orders;
}

/** Such as `Set --page-size 64 and remove --enable-lora`. Null unless the error gives every value. */
export function namedCure(deployment: Deployment, sighting: Sighting): { text: string; changes: Change[] } | null {
  const orders = [sighting.text, ...sighting.following].map(ordersIn).find(({ length }) => length > 0) ?? [];
  if (orders.some(({ value }) => value === undefined)) return null;
  const steps = orders.flatMap(({ name, value = null }) => {
    const change = asAsked(deployment, name, value);
    const verb = value === null ? (name.startsWith('--') ? 'remove' : 'unset') : value === '' ? 'add' : 'set';
    return change ? { change, words: `${verb} ${change.text}` } : [];
  });
  const text = listed(steps.map(({ words }) => words)).replace(/^./, (letter) => letter.toUpperCase());
  return steps.length > 0 ? { text, changes: steps.map(({ change }) => change) } : null;
}

/** The sentence in which an error tells its reader what to do. */
export function ownAdvice({ text, following }: Sighting): string | undefined {
  const sentences = [text, ...following].flatMap((line) => line.split(/(?<=[.;:!]) /));
  const advice = sentences.find((sentence) =>
    /^(?:[Pp]lease|Consider|Try|[Uu]se|[Ss]et|Increase|Decrease|Lower|Reduce|Raise|Install|Upgrade|Adjust|You can fix) /.test(
      sentence,
    ),
  );
  return advice?.trim().replace(/[.;:!]$/, '');
}
