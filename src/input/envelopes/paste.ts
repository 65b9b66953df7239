import type { Envelope } from '../record/record.js';

const LEFT_MARK = /^(?:> ?)+|^[│┃║] ?/;

/** Text copied from a chat, an issue or a terminal pane: quoted with `> `, or between box borders. */
export function paste(): Envelope {
  return {
    name: 'paste',
    firstCharacter: /[>│┃║]/,
    unwrap(record) {
      const [mark] = LEFT_MARK.exec(record.text) ?? [];
      if (!mark) return 'no';
      record.text = record.text.slice(mark.length);
      return 'peeled';
    },
  };
}
