import type { Envelope } from '../record/record.js';

/** A tqdm bar at the start of a line, up to the bracket that ends its rate. */
const BAR = /^[^%'"]{0,120}\d%(?:\|| Completed \|)[^[]{0,400}\[[\d:]{1,12}<[^\]]{0,120}\] ?/;

/** A bar ends without a newline, so the next record is glued to it. */
export function progressBar(): Envelope {
  return {
    name: '',
    firstCharacter: /[^[{]/,
    unwrap(record) {
      if (!record.text.includes('%')) return 'no';
      let { text } = record;
      for (let bar = BAR.exec(text); bar; bar = BAR.exec(text)) text = text.slice(bar[0].length);
      if (text.length === record.text.length) return 'no';
      record.text = text;
      return text.trim() === '' ? 'taken' : 'peeled';
    },
  };
}
