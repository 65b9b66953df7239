// What a refusal wants of the settings that it names: a value, their presence, or their absence.
import { asAsked, remove } from '../../../deployment/change.js';
import type { Deployment } from '../../../deployment/deployment.js';
import { settingsTable } from '../../../deployment/table.js';
import type { PythonException } from '../../../model/event.js';
import type { Advice } from '../../../model/rule.js';
import { clip, listed } from '../../../text/wording.js';
import { toStart } from '../../advice/wording.js';
import { mentionsIn, type Mention } from './mentions.js';

/** Without these the server is another server, or an open one. */
const ESSENTIAL = /^-{2}(?:model-path|host|port|tp-size|disaggregation-mode|ssl-.*|.*api-key)$/;
const CONFLICT =
  /compatible|conflicts|mutually exclusive|not (?:yet |currently )?support|(?:cannot|can not) be (?:used|combined|enabled|set)/;
const CONDITION =
  /\b(?:requires?|needs|must|should|exceeds|supports only|only (?:supports?|applies|works)|(?:is|are) only|only supported) (?:[^.;:(]|\.\d){1,100}/;
/** What follows these words is wanted, until the sentence turns to what it was given or to the reason. */
const WANTS =
  /(?<!not )\b(?:requires?|needs|only (?:supports?|(?:supported|works|valid|available|be used|compatible|applies) (?:with|when|for|in|on))|must (?:also )?(?:set|specify|provide|enable|be used with))\b(?!.{0,200}\b(?:got|but|when|because|if|for|under|not|no|without)\b)/;
const IS_WANTED = /^ (?:(?:is|are) required|(?:must|should) (?:also )?be (?:set|specified|provided|enabled)(?! to))/;
const VALUE = String.raw`(-?\d{1,12}(?:\.\d{1,9})?(?![\w.]\w| ?[-+*/%] )|True|False|None|['"][\w-]{1,40}['"])`;
const MUST_BE = new RegExp(String.raw`^ (?:must|should) be (?:set to |equal to )?${VALUE}`);
const EQUALS = new RegExp(
  String.raw`^(?: ?==? ?| to be | is | )${VALUE}|^[ =](?!and|or|to|is)([a-z][\w]{1,40})(?=[.,;]|$)`,
);
const OFF = /^ (?:(?:must|should|to) be|is) (?:disabled|unset|off)|^ (?:must|should) not be (?:set|enabled)/;

/** The condition of a failed assert, in the words of a message. Empty when the error has a message of its own. */
export function assertedIn(exception: Pick<PythonException, 'text' | 'statement'> | null): string {
  if (!exception || !/^AssertionError:? ?$/.test(exception.text)) return '';
  const condition = exception.statement
    .trim()
    .replace(/^assert /, '')
    .replace(/\b(?:self\.|\w{0,20}args(?:\(\))?\.)/g, '')
    .replace(/^not (\w{1,80})$/, '$1 == False');
  return `requires ${condition}`;
}

function isBare(name: string): boolean {
  return settingsTable().get(name)?.bare ?? /^--(?:en|dis)able-/.test(name);
}

/** The feature that is named is on until this flag is given. */
function isInverse({ name, inWords }: Mention): boolean {
  return inWords && name.startsWith('--disable-');
}

function isWanted({ before, after }: Mention): boolean {
  return WANTS.test(before) || IS_WANTED.test(after) || MUST_BE.test(after) || OFF.test(after);
}

/** "Requires a paged HiCache" asks for a kind of the feature, which may well be on already. */
function isQualified({ name, before, inWords }: Mention): boolean {
  return (
    inWords &&
    isBare(name) &&
    WANTS.test(before) &&
    !/\b(?:requires?|needs|with|when|enable|and)(?: the)? $/.test(before)
  );
}

/** Null removes it, and an empty value adds a bare flag. Undefined when the error gives no one value. */
function wantedValue(mention: Mention): string | null | undefined {
  const { name, after, inWords } = mention;
  const [, literal, word] = MUST_BE.exec(after) ?? EQUALS.exec(after) ?? [];
  const off = OFF.test(after) || literal === 'False' || literal === 'None';
  if (isBare(name)) return off === isInverse(mention) ? '' : null;
  // A feature with a size or a default is not turned off by leaving its flag out.
  if (off) return inWords ? undefined : null;
  return literal?.replace(/['"]/g, '') ?? (inWords ? undefined : word);
}

function meetDemand(deployment: Deployment, mention: Mention): Advice | undefined {
  const value = wantedValue(mention);
  const change = value === undefined ? null : asAsked(deployment, mention.name, value);
  const verb = value === null ? 'Remove' : value === '' ? 'Add' : 'Set';
  return change ? toStart(`${verb} ${change.text}, which the error requires.`, change) : undefined;
}

/** Advice on the settings that `text` names, in the direction that it asks for. */
export function adviceOnNamed(deployment: Deployment, text: string): Advice | undefined {
  // What follows a conflict gives its reason or an exception, and names settings that have no part in it.
  const [claim = ''] = text.split(/(?<!Error|Exception): |, except /);
  const mentions = mentionsIn(CONFLICT.test(claim) && mentionsIn(claim).length > 1 ? claim : text);
  const wanted = mentions.filter(isWanted);
  // Of alternatives, none is required.
  const exact = wanted
    .filter(({ before, after }) => !/ or [`'"]?$/.test(before) && !/^,? or /.test(after))
    .filter((mention) => !isQualified(mention))
    .map((mention) => meetDemand(deployment, mention))
    .find(Boolean);
  if (exact) return exact;

  const namesOf = (some: Mention[]): string[] => [...new Set(some.map(({ name }) => name))];
  const missing = namesOf([...wanted, ...mentions.filter(({ before }) => /\bwithout [`'"]?$/.test(before))]);
  const given = mentions.filter(({ name }) => !missing.includes(name));
  const optional = namesOf(given.filter((mention) => !isInverse(mention))).filter(
    (name) => !ESSENTIAL.test(name) && deployment.flags.get(name) !== false && deployment.flags.get(name) !== null,
  );
  const [first] = optional;
  const condition = CONDITION.exec(text)?.[0].trim();
  const otherwise = first ? `, or start without ${first}` : '';
  const [needed] = wanted;
  if (needed && first && condition && (condition.includes(needed.name) || isQualified(needed)))
    return toStart(`Meet the condition ("${condition}")${otherwise}.`);
  if (needed)
    return toStart(`Set ${needed.name} as the error requires${condition ? ` ("${condition}")` : ''}${otherwise}.`);

  const conflict = CONFLICT.test(text);
  const inverse = given.find(isInverse);
  const turnOff = conflict && inverse && asAsked(deployment, inverse.name, '');
  if (turnOff) return toStart(`Add ${turnOff.text}${otherwise}: SGLang refuses that feature here.`, turnOff);
  if (optional.length > 1 && conflict)
    return toStart(`Start without one of ${clip(listed(optional), 130)}: SGLang refuses them together.`);
  if (first)
    return condition
      ? toStart(`Meet the condition ("${condition}")${otherwise}.`)
      : toStart(
          `Start without ${first}: SGLang refuses it with this model, device or value.`,
          remove(deployment, first),
        );
  const essential = given.find(({ name }) => ESSENTIAL.test(name));
  return (
    essential && toStart(`Correct ${essential.name}: ${condition ? `"${condition}"` : 'SGLang refuses its value'}.`)
  );
}
