import { formatNumber } from '../../text/wording.js';
import type { RequestMention } from './result.js';

const TEXT_OPENING = /^[^'"]{0,200}?\b(Receive|Finish): /;
const JSON_OPENING = /^[^'"]{0,200}?\{.{0,200}?"event": ?"request\.(received|finished)"/;
/** A string that is cut short runs to the end of the line. */
const STRING = String.raw`'[^'\\]*(?:\\.[^'\\]*)*'?|"[^"\\]*(?:\\.[^"\\]*)*"?`;
/** A key with its value, or any other string. Strings are stepped over whole, so a prompt cannot forge a field. */
const FIELD_OR_STRING = new RegExp(
  String.raw`(?:\b([a-z]\w{0,40})=|['"](\w{1,40})['"]: ?)(${STRING}|[\w.+-]+)?|${STRING}`,
  'g',
);
const WANTED = /^(?:rid|bootstrap_room|(?:prompt|cached|completion)_tokens|e2e_latency|finish_reason)$/;

/** The first value of each wanted key, in Python's or JSON's spelling. */
function wantedFields(message: string): Map<string, string> {
  const fields = new Map<string, string>();
  let previous = '';
  for (const [, name, quotedName, value = ''] of message.matchAll(FIELD_OR_STRING)) {
    const key = name ?? quotedName ?? '';
    // The reason is an object whose first key is its type.
    const wanted = previous === 'finish_reason' && key === 'type' ? previous : key;
    const known = value !== '' && value !== 'None' && value !== 'null';
    if (known && WANTED.test(wanted) && !fields.has(wanted)) fields.set(wanted, value.replace(/^['"]|['"]$/g, ''));
    previous = key;
  }
  return fields;
}

/** A line of `--log-requests`, as text or JSON. Only ids and figures are taken from it. */
export function parseRequestLog(message: string): RequestMention | null {
  const opening = (TEXT_OPENING.exec(message) ?? JSON_OPENING.exec(message))?.[1];
  if (!opening) return null;
  const fields = wantedFields(message);
  const ids = { rid: fields.get('rid') ?? '', room: fields.get('bootstrap_room') ?? '' };
  if (/^receive/i.test(opening)) return { kind: 'received', ...ids, summary: 'received', waits: {} };

  const reason = /^(?:stop|length|abort)$/.exec(fields.get('finish_reason') ?? '')?.[0];
  const sizes = Object.entries({ prompt_tokens: 'tokens in', cached_tokens: 'cached', completion_tokens: 'out' })
    .filter(([key]) => Number(fields.get(key)) >= 0)
    .map(([key, label]) => `${formatNumber(Number(fields.get(key)))} ${label}`);
  const total = Number(fields.get('e2e_latency'));
  return {
    kind: 'finished',
    ...ids,
    summary: `finished${reason ? ` (${reason})` : ''}${sizes.length > 0 ? `: ${sizes.join(', ')}` : ''}`,
    waits: total >= 0 ? { total } : {},
  };
}
