import { savedForm } from '../../kubernetes/status/statement.js';
import { LIMITS } from '../../model/limits.js';
import type { Entry } from '../../model/entry.js';
import type { ConfigValue, Event } from '../../model/event.js';
import { printable } from '../../privacy/safe-text.js';
import { withoutSecretsOrLinks } from '../../privacy/secrets.js';
import { asPython } from '../../track/history/config.js';

const ARGUMENTS = /server_args=|\b(?:Server|Router)Args\(/;
/** A case is made to be shared, so even a list that is in order or has no brackets is taken for token ids. */
const NUMBER_RUN = /\d{1,12}(?:, ?\d{1,12}){15,}/g;

function python(value: ConfigValue): string {
  return typeof value === 'string' ? `'${value}'` : asPython(value);
}

/** What a case keeps of a line. The arguments line is rebuilt from the settings known to be safe. */
export function scrub({ text, message, clock, stamp }: Entry, event: Event): string {
  if (event.kind === 'pod')
    return savedForm({
      fact: event,
      text,
      ...(clock.kind === 'none' ? { time: null, age: -stamp } : { time: stamp, age: 0 }),
    });
  if (event.kind === 'launch') {
    const settings = Object.entries(event.config).map(([key, value]) => `${key}=${python(value)}`);
    return `${printable(text.slice(0, text.length - message.length))}server_args=ServerArgs(${settings.join(', ')})`;
  }
  const opening = printable(withoutSecretsOrLinks(text).slice(0, LIMITS.matchChars));
  const at = opening.search(ARGUMENTS);
  return (at < 0 ? opening : `${opening.slice(0, at)}…`).replace(NUMBER_RUN, '…');
}
