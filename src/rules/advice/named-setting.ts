// Reads the cure that an error names for itself.
import { asAsked, type Change } from '../../deployment/change.js';
import type { Deployment } from '../../deployment/deployment.js';
import { ALIASES, settingsTable } from '../../deployment/table.js';
import type { Match } from '../../model/observed.js';
import { listed } from '../../text/wording.js';

const NAME = String.raw`[\x60'"]?(--[a-z][\w-]{1,60}|[A-Z]{2,12}_[A-Z\d_]{2,80})\b[\x60'"]?`;
const VALUE = String.raw`((?:=| to (?:at least )?| )[\x60'"]?-?\w[^\s,;)]{0,60})?`;
const STARTING = '(?:re-?)?(?:launch|run|start)(?:ed)?(?: the server)?';
const REMOVING = `drop|remove|removing|omit|unset|disable|not using|${STARTING} without`;
const SETTING = `use|set|add|pass|try|enable|specify|export|requires?|by setting|${STARTING} with`;
const FILLER = '(?: the| env(?:ironment)?| var(?:iable)?| flag| argument){0,3}';
/** "Do not use X" forbids it, and "install Y to use X" gives a purpose. Neither is an order. */
const NO_ORDER = "(?<!(?:not|n't|never|(?<!need |have |try )to) )";
const ORDER = new RegExp(
  String.raw`${NO_ORDER}\b(?:(${REMOVING})|${SETTING}|(and|together with))${FILLER} ${NAME}(?=${VALUE})`,
  'gi',
);
const SHOULD_NOT_BE_SET = /\b([A-Z]{2,12}_[A-Z\d_]{2,80})\b.{0,200}should not set this/;
/** The words that follow a flag in a sentence when no value does. */
const NO_VALUE =
  /^(?:a|an|the|to|and|or|for|in|on|of|as|at|if|is|so|when|while|with|instead|accordingly|explicitly|above|below|value|flag|argument|environment|because|cover|be|set|during|from|by|before|too|option|parameter|only|which|that)$/;

interface Order {
  name: string;
  /** Null removes it. Undefined when the error gives none for a flag that needs one. */
  value: string | null | undefined;
}

/** `after` is what follows the name, from its `=`, `to` or space on. */
function valueOf(name: string, after: string): string | undefined {
  if (settingsTable().get(name)?.bare ?? /^--(?:en|dis)able-/.test(name)) return '';
  const [, joint = '', word = ''] =
    /^(=| to (?:at least )?| )[`'"]?(-?[\w+-]{1,40}(?:\.\d{1,9})?)[`'".]{0,2}$/.exec(after) ?? [];
  // A plain word is a value only straight after a flag: "set X to select one" gives none.
  const sure = joint === '=' || /[\d_`'"]/.test(after) || (joint === ' ' && name.startsWith('--'));
  return word && sure && !NO_VALUE.test(word) ? word : undefined;
}

/** The first thing that it says to do, with what "and" joins to that. What follows "or" is a second choice. */
function ordersIn(text: string): Order[] {
  const orders: Order[] = [];
  let end = 0;
  for (const { 0: whole, 1: removes, 2: and, 3: typed = '', 4: after = '', index } of text.matchAll(ORDER)) {
    const name = ALIASES[typed] ?? typed;
    if (!/^(?:--[a-z]|[A-Z_\d]+$)/.test(name) || (and && orders.length === 0)) continue;
    if (orders.length > 0 && !(and ? /^,? $/ : /^,? and $/).test(text.slice(end, index))) break;
    const value = removes || (and && orders.at(-1)?.value === null) ? null : valueOf(name, after);
    orders.push({ name, value });
    end = index + whole.length + (value ? after.length : 0);
  }
  const [, variable] = SHOULD_NOT_BE_SET.exec(text) ?? [];
  return orders.length === 0 && variable ? [{ name: variable, value: null }] : orders;
}

/** Such as `Set --page-size 64 and remove --enable-lora`. Null unless the error gives every value. */
export function namedCure(deployment: Deployment, match: Match): { text: string; changes: Change[] } | null {
  const orders = [match.text, ...match.following].map(ordersIn).find(({ length }) => length > 0) ?? [];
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
export function ownAdvice({ text, following }: Match): string | undefined {
  const sentences = [text, ...following].flatMap((line) => line.split(/(?<=[.;:!]) /));
  const advice = sentences.find((sentence) =>
    /^(?:[Pp]lease|Consider|Try|[Uu]se|[Ss]et|Increase|Decrease|Lower|Reduce|Raise|Install|Upgrade|Adjust|You can fix) /.test(
      sentence,
    ),
  );
  return advice?.trim().replace(/[.;:!]$/, '');
}
