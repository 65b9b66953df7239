import { parseJson } from '../../util/parse-json.js';
import { plural } from '../../text/wording.js';
import { JsonObjects } from './json-object.js';
import type { Envelope, EnvelopeContext } from '../record/record.js';
import { isFields } from './store-record.js';

/** `unread` is for a record of the log, as opposed to JSON that a program printed in it. */
export function noteBrokenJson({ notes, source }: EnvelopeContext, line: number, unread: boolean): void {
  const cure = unread ? ' Export the log again, straight to a file.' : '';
  notes.add(
    'broken-json',
    (count) => `${source}: skipped ${plural(count, 'broken JSON record')}, first on line ${line}.${cure}`,
    { subject: `${unread} ${source}`, unread },
  );
}

/** How the records of journalctl, Docker and log shippers begin, or a field of theirs that holds a stamped line. */
const LOG_RECORD = /^\[?\{ ?"(?:_[A-Z_]|MESSAGE"|log"|@timestamp")|": ?"\[\d{4}-\d\d-\d\d /;

/** One JSON object a line, also as the items of an array, or behind the marks of `json-seq` and `json-sse`. */
export function jsonLine(context: EnvelopeContext): Envelope {
  const objects = new JsonObjects(context);
  let lastRecordLine = NaN;
  return {
    name: 'json',
    firstCharacter: /[{[d\x1e]/,
    unwrap(record) {
      const [lead] = /^(?:\x1e|data: |\[)?(?=\{ ?")/.exec(record.text) ?? [];
      if (lead === undefined) return 'no';
      const json = record.text.slice(lead === '[' ? 0 : lead.length).trimEnd();
      const value = context.journalFields?.(json) ?? parseJson(json.endsWith(',') ? json.slice(0, -1) : json);
      if (value === undefined) {
        noteBrokenJson(context, record.line, record.line === lastRecordLine + 1 || LOG_RECORD.test(json));
        return 'taken';
      }
      // An object without a message, such as a request log, goes on as text.
      const found = (Array.isArray(value) ? value : [value]).filter(
        (item) => isFields(item) && objects.emit(item, record),
      );
      if (found.length === 0) return 'no';
      lastRecordLine = record.line;
      return 'taken';
    },
  };
}
