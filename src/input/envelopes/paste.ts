import type { Envelope } from './record.js';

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

/** The right border can be there without the left one, on the line where the selection began. */
export function withoutRightBorder(text: string): string {
  const last = text.charCodeAt(text.length - 1);
  return last === 0x2502 || last === 0x2503 || last === 0x2551 ? text.slice(0, -1).trimEnd() : text;
}
