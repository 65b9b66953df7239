import { LIMITS } from '../../model/limits.js';
import { ISO_STAMP, wallTime, zoned } from '../../time/stamps.js';
import type { Envelope, LogRecord } from '../record/record.js';

const WRAPPING = new RegExp(`^${ISO_STAMP} (stdout|stderr) ([FP])(?: |$)`);

/** The files of containerd and CRI-O, where `P` marks a piece of a longer line. */
export function cri(): Envelope {
  const pieces = new Map<string, LogRecord>();
  return {
    name: 'cri',
    firstCharacter: /\d/,
    unwrap(record) {
      const [wrapping, date = '', time = '', zone, stream = '', tag] = WRAPPING.exec(record.text) ?? [];
      if (!wrapping) return 'no';
      const earlier = pieces.get(stream);
      const piece = record.text.slice(wrapping.length);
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
