import type { Origin } from '../../model/entry.js';
import { plural } from '../../text/wording.js';
import { stampOfValue, type Stamp } from '../../time/stamps.js';
import { namedOrigin, TextCache, type EnvelopeContext, type LogRecord } from '../record/record.js';

export type Fields = Record<string, unknown>;

/** All that is read of an entry. */
export const JOURNAL_KEYS = [
  'MESSAGE',
  '__REALTIME_TIMESTAMP',
  '_HOSTNAME',
  'SYSLOG_IDENTIFIER',
  '_COMM',
  '_PID',
  '_SYSTEMD_UNIT',
  '_SYSTEMD_USER_UNIT',
  'CONTAINER_NAME',
  '_TRANSPORT',
  'CONTAINER_PARTIAL_MESSAGE',
  'PRIORITY',
];

export function noteHiddenMessage({ notes }: EnvelopeContext): void {
  notes.add('hidden-messages', (count) => `journalctl hid ${plural(count, 'message')}. With -a (--all) it shows more.`);
}

/** A value is a string, an array of bytes, or an array of either when the field was given twice. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (!Array.isArray(value)) return '';
  return typeof value[0] === 'number' ? Buffer.from(value as number[]).toString() : textOf(value[0]);
}

/** Turns the fields of a journal entry into a record, for the json, json-pretty, export and verbose forms. */
export class JournalFields {
  private readonly origins = new TextCache<Origin>();

  constructor(private readonly context: EnvelopeContext) {}

  emit(fields: Fields, line: number, time: Stamp = stampOfValue(fields.__REALTIME_TIMESTAMP)): void {
    if (fields.MESSAGE === null) return noteHiddenMessage(this.context);
    const record: LogRecord = {
      line,
      text: textOf(fields.MESSAGE),
      origin: this.originOf(fields),
      stamp: time.stamp,
      basis: time.basis,
      continued: false,
    };
    // Docker and Podman give standard output and standard error different priorities.
    this.context.pieces.add(record, fields.PRIORITY, fields.CONTAINER_PARTIAL_MESSAGE === 'true');
  }

  private originOf(fields: Fields): Origin {
    const host = textOf(fields._HOSTNAME);
    const ident = textOf(fields.SYSLOG_IDENTIFIER) || textOf(fields._COMM);
    const unit = textOf(fields._SYSTEMD_USER_UNIT) || textOf(fields._SYSTEMD_UNIT);
    let name = textOf(fields.CONTAINER_NAME) || (unit.endsWith('.service') ? unit : ident || unit);
    if (fields._TRANSPORT === 'kernel') name = 'kernel';
    else if (unit === 'init.scope' || ident === 'systemd') name = 'systemd';
    const pid = Number(textOf(fields._PID)) || 0;
    const key = `${host} ${name} ${pid}`;
    return this.origins.get(key) ?? this.origins.set(key, namedOrigin(host, name || 'journal', pid));
  }
}
