import { ISO_STAMP, KIBANA_STAMP, stampOfValue, wallTime, zoned } from '../../time/stamps.js';
import type { Envelope } from '../record/record.js';

/** Dynamo follows its stamp with a level and `module.function: `. */
const DYNAMO = String.raw`(?: {1,2}(?:TRACE|DEBUG|INFO|WARN|ERROR) (?!smg|sgl\w+::)[\w.:<>]{1,200}:(?= ))?`;
/** Grafana's text download has the Unix time first. */
const ISO = new RegExp(String.raw`^(?:\d{13}\t)?\[?${ISO_STAMP}\]?${DYNAMO}(?:[ \t]|$)`);
const KIBANA = new RegExp(String.raw`^${KIBANA_STAMP}(?:\t| {1,4})`);
/** Grafana and Google Cloud show a time with a space in it, and a tab or a zone's name follows it in a copy. */
const ZONE = 'UTC|GMT|[CEW]ES?T|[A-Z][SD]T|A[CEW][SD]T|NZ[SD]T|SGT|HKT|MSK|BRT';
const SPACED = new RegExp(String.raw`^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d(?:\.\d{3,9})?)(?:\t| (${ZONE})(?:[ \t]|$))`);

export function hasViewerStamp(text: string): boolean {
  return SPACED.test(text);
}

/** A time and nothing else: `kubectl logs --timestamps`, `docker logs -t`, Dynamo, CI runners and log viewers. */
export function stamped(): Envelope {
  return {
    name: 'timestamped',
    firstCharacter: /[[\dA-S]/,
    unwrap(record) {
      const [isoWrapping, date = '', time = '', zone] = ISO.exec(record.text) ?? SPACED.exec(record.text) ?? [];
      if (isoWrapping) {
        Object.assign(record, zoned(wallTime(date, time), zone), { text: record.text.slice(isoWrapping.length) });
        return 'peeled';
      }
      const [wrapping] = KIBANA.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      Object.assign(record, stampOfValue(wrapping), { text: record.text.slice(wrapping.length) });
      return 'peeled';
    },
  };
}
