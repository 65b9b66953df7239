import type { Config, ConfigValue } from '../model/event.js';
import { copyString } from '../privacy/copy.js';
import { safeText } from '../privacy/safe-text.js';

const START = /server_args=(?:ServerArgs\(|\{)/;
const ITEM = /^\s*'?([a-z]\w{0,80})'?(?:=|: )(.*)$/s;
/** The line holds keys in clear, so a string is kept only when its name shows that it is a choice among fixed words. */
const PUBLIC_STRING =
  /^(?:version|model_path|served_model_name|device|quantization|load_format|disaggregation_ib_device)$|(?:^|_)(?:backend|mode|dtype|policy|algorithm|strategy|parser|layout|method)$/;
export const SECRET_NAME = /key$|keys$|secret|password|credential|(?:hf|auth|access|api)_token/;
const MAX_KEYS = 2000;

/** Splits a Python repr at the commas that are outside strings and brackets. */
function topLevelItems(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let quote = '';
  let start = 0;
  for (let at = 0; at < text.length && items.length < MAX_KEYS; at++) {
    const character = text.charAt(at);
    if (quote) {
      if (character === '\\') at++;
      else if (character === quote) quote = '';
    } else if (character === "'" || character === '"') quote = character;
    else if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && depth > 0) depth--;
    else if (depth === 0 && ',)}'.includes(character)) {
      items.push(text.slice(start, at));
      start = at + 1;
      if (character !== ',') break;
    }
  }
  return items;
}

function publicValue(key: string, repr: string): ConfigValue | undefined {
  if (SECRET_NAME.test(key)) return undefined;
  if (repr === 'None') return null;
  if (repr === 'True' || repr === 'False') return repr === 'True';
  if (/^-?\d/.test(repr) && Number.isFinite(Number(repr))) return Number(repr);
  if (!PUBLIC_STRING.test(key) || !/^'[^']{0,300}'$/.test(repr)) return undefined;
  return copyString(safeText(repr.slice(1, -1)));
}

/** The line begins as SGLang's does, so a field in it that is called `content` or `regex` is no caller's. */
export function isArgumentsLine(message: string): boolean {
  return message.startsWith('server_args=');
}

/** Reads `server_args=ServerArgs(…)` and the later `server_args={…}`, which is a Python dict and not JSON. */
export function parseServerArgs(message: string): Config | null {
  const start = START.exec(message);
  if (!start || /['"]/.test(message.slice(0, start.index))) return null;
  const config = new Map<string, ConfigValue>();
  for (const item of topLevelItems(message.slice(start.index + start[0].length))) {
    const [, key, repr = ''] = ITEM.exec(item) ?? [];
    const value = key ? publicValue(key, repr.trim()) : undefined;
    if (key && value !== undefined) config.set(copyString(key), value);
  }
  return Object.fromEntries(config);
}
