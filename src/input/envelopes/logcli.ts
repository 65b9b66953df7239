import { ISO_STAMP, wallTime, zoned } from '../../time/stamps.js';
import type { Envelope } from '../record/record.js';
import { StoreLabels } from './store-labels.js';

const WRAPPING = new RegExp(String.raw`^${ISO_STAMP} \{((?:\w+="(?:[^"\\]|\\.)*"(?:, )?)*)\}( *)`);
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"(?:, )?/gy;

/** Loki's `logcli` default output: a stamp, the labels, padding and the line. */
export function logcli(): Envelope {
  const labels = new StoreLabels();
  return {
    name: 'logcli',
    firstCharacter: /\d/,
    unwrap(record) {
      const [wrapping, date = '', time = '', zone, labelText = ''] = WRAPPING.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      const values = new Map([...labelText.matchAll(LABEL)].map(([, name, value]) => [name, value]));
      Object.assign(record, zoned(wallTime(date, time), zone));
      record.origin = labels.originOf((name) => values.get(name), record.origin);
      // The padding cannot be told from the line's own indentation. The traceback parser copes without it.
      record.text = record.text.slice(wrapping.length);
      return 'peeled';
    },
  };
}
