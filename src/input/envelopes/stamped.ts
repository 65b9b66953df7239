import { ISO_STAMP, monthIndex, timeOfDay, wallTime, zoned } from '../time/stamps.js';
import type { Envelope } from './record.js';

/** Dynamo follows its stamp with a level and `module.function: `. */
const DYNAMO = String.raw`(?: {1,2}(?:TRACE|DEBUG|INFO|WARN|ERROR) (?!smg|sgl\w+::)[\w.:<>]{1,200}:(?= ))?`;
const ISO = new RegExp(String.raw`^\[?${ISO_STAMP}\]?${DYNAMO}(?:[ \t]|$)`);
const KIBANA = /^(\w{3}) (\d\d?), (\d{4}) @ (\d\d:\d\d:\d\d(?:\.\d+)?)(?:\t| {1,4})/;

/** A time and nothing else: `kubectl logs --timestamps`, `docker logs -t`, Dynamo, CI runners and log viewers. */
export function stamped(): Envelope {
  return {
    name: 'timestamped',
    firstCharacter: /[[\dA-S]/,
    unwrap(record) {
      const [isoWrapping, date = '', time = '', zone] = ISO.exec(record.text) ?? [];
      if (isoWrapping) {
        Object.assign(record, zoned(wallTime(date, time), zone), { text: record.text.slice(isoWrapping.length) });
        return 'peeled';
      }
      const [wrapping, month = '', day, year, clock = ''] = KIBANA.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      // The viewer's zone is the reader's, not the server's, so its stamp only measures the time between lines.
      record.stamp = Date.UTC(Number(year), monthIndex(month), Number(day)) + timeOfDay(clock);
      record.basis = 'uptime';
      record.text = record.text.slice(wrapping.length);
      return 'peeled';
    },
  };
}
