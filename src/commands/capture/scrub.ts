import { LIMITS } from '../../input/limits.js';
import type { Entry } from '../../model/entry.js';
import type { ConfigValue, Event } from '../../model/event.js';
import { endsAtSplit } from '../../parse/request-log.js';
import { beforePrompt, printable, withoutSecrets } from '../../text/safe-text.js';
import { asPython } from '../../track/config.js';

const ARGUMENTS = /server_args=|\b(?:Server|Router)Args\(/;
const KEY_VALUE = /(?:key|password|secret|_token)'?(?:=|: )'([^']{6,500})'/g;
const MAX_KEYS = 100;
/** Token ids that no name announces. */
const NUMBER_RUN = /\d{1,12}(?:, ?\d{1,12}){15,}/g;

function python(value: ConfigValue): string {
  return typeof value === 'string' ? `'${value}'` : asPython(value);
}

/** A line without keys, prompts or token ids. The arguments line is rebuilt from the settings known to be safe. */
export function scrub({ text, message }: Entry, event: Event): string {
  if (event.kind === 'launch') {
    const settings = Object.entries(event.config).map(([key, value]) => `${key}=${python(value)}`);
    return `${printable(text.slice(0, text.length - message.length))}server_args=ServerArgs(${settings.join(', ')})`;
  }
  const opening = beforePrompt(printable(text.slice(0, LIMITS.matchChars)));
  const at = opening.search(ARGUMENTS);
  return withoutSecrets(at < 0 ? opening : `${opening.slice(0, at)}…`).replace(NUMBER_RUN, '…');
}

/** Whether a line's user text may go on in the next lines, where nothing marks it as such. */
export function leavesPromptOpen({ message }: Entry, event: Event): boolean {
  if (event.kind === 'noise' || event.kind === 'launch' || beforePrompt(message) === message) return false;
  return !/[)\]}]\s*$/.test(message) || endsAtSplit(message);
}

/** The keys that arguments lines gave away, to be masked wherever else they turn up. */
export class KnownKeys {
  private readonly keys = new Set<string>();

  learn({ message }: Entry): void {
    for (const [, key = ''] of message.matchAll(KEY_VALUE)) if (this.keys.size < MAX_KEYS) this.keys.add(key);
  }

  mask(text: string): string {
    return [...this.keys].reduce((masked, key) => masked.replaceAll(key, '***'), text);
  }
}
