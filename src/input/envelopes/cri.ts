import { LIMITS } from '../../model/limits.js';
import type { Envelope, LogRecord } from '../record.js';
import { ISO_STAMP, wallTime, zoned } from '../stamps.js';

const HEAD = new RegExp(`^${ISO_STAMP} (stdout|stderr) ([FP])(?: |$)`);

/** The files of containerd and CRI-O, where `P` marks a piece of a longer line. */
export function cri(): Envelope {
  const pieces = new Map<string, LogRecord>();
  return {
    name: 'cri',
    firstCharacter: /\d/,
    unwrap(record) {
      const [head, date = '', time = '', zone, stream = '', tag] = HEAD.exec(record.text) ?? [];
      if (!head) return 'no';
      const earlier = pieces.get(stream);
      const piece = record.text.slice(head.length);
      if (earlier)
        Object.assign(record, earlier, {
          text: earlier.text.length < LIMITS.lineBytes ? earlier.text + piece : earlier.text,
        });
      else Object.assign(record, zoned(wallTime(date, time), zone), { text: piece });
      if (tag === 'P') pieces.set(stream, record);
      else pieces.delete(stream);
      return tag === 'P' ? 'taken' : 'peeled';
    },
  };
}
