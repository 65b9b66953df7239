import type { Envelope } from '../record.js';
import { ISO_STAMP, wallTime, zoned } from '../stamps.js';
import { StoreLabels } from './store-labels.js';

const HEAD = new RegExp(String.raw`^${ISO_STAMP} \{((?:\w+="(?:[^"\\]|\\.)*"(?:, )?)*)\}( *)`);
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"(?:, )?/gy;

/** Loki's `logcli` default output: a stamp, the labels, padding and the line. */
export function logcli(): Envelope {
  const labels = new StoreLabels();
  return {
    name: 'logcli',
    firstCharacter: /\d/,
    unwrap(record) {
      const [head, date = '', time = '', zone, labelText = ''] = HEAD.exec(record.text) ?? [];
      if (!head) return 'no';
      const values = new Map([...labelText.matchAll(LABEL)].map(([, name, value]) => [name, value]));
      Object.assign(record, zoned(wallTime(date, time), zone));
      record.origin = labels.originOf((name) => values.get(name), record.origin);
      // The padding cannot be told from the line's own indentation. The traceback parser copes without it.
      record.text = record.text.slice(head.length);
      return 'peeled';
    },
  };
}
