import type { Origin } from '../../model/entry.js';
import { ISO_STAMP, wallTime, zoned } from '../../time/stamps.js';
import { childOrigin, TextCache, type Envelope } from '../record/record.js';

const SEVERITY = '(?:DEFAULT|DEBUG|INFO|NOTICE|WARNING|ERROR|CRITICAL|ALERT|EMERGENCY)';
const WRAPPING = new RegExp(String.raw`^${SEVERITY}[ \t]{1,9}${ISO_STAMP}(?:[ \t]|$)`);
const SUMMARY_FIELD = /^\[(?:resource|labels|jsonPayload|httpRequest)\.([\w./"-]{1,200}): ([^\]]{0,300})\](?: |$)/;

/** Rows copied from Google Cloud's Logs Explorer: severity, time, any summary fields in brackets, and the message. */
export function cloudConsole(): Envelope {
  const origins = new TextCache<Origin>();
  return {
    name: 'cloud-console',
    firstCharacter: /[ACDEINW]/,
    unwrap(record) {
      const [wrapping, date = '', time = '', zone] = WRAPPING.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      Object.assign(record, zoned(wallTime(date, time), zone));
      let text = record.text.slice(wrapping.length);
      let writer = '';
      for (let field; (field = SUMMARY_FIELD.exec(text)); text = text.slice(field[0].length)) {
        const [, key = '', value = ''] = field;
        if (/pod_?name$/i.test(key) || (writer === '' && /container_?name$/i.test(key))) writer = value;
      }
      if (writer) record.origin = childOrigin(origins, record.origin, writer);
      record.text = text;
      return 'peeled';
    },
  };
}
