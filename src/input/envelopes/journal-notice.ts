import { plural } from '../../text/wording.js';
import { noteHiddenMessage } from './journal-fields.js';
import type { Envelope, EnvelopeContext } from '../record/record.js';

const BANNER = /^-- (?:Boot \w+|Reboot|No entries|(?:Journal|Logs) begins? at .*) --$/;
const BLOB = /^\[[\d.]+[BKMG] blob data\]$/;
const SUPPRESSED = /^Suppressed (\d+) messages from (\S{1,200})/;

/** What journalctl and journald say about the log, as opposed to what is in it. */
export function journalNotice(context: EnvelopeContext): Envelope {
  return {
    name: 'journal',
    firstCharacter: /[-[S]/,
    unwrap({ text }) {
      if (BANNER.test(text)) return 'taken';
      if (BLOB.test(text)) {
        noteHiddenMessage(context);
        return 'taken';
      }
      const [, count, unit] = SUPPRESSED.exec(text) ?? [];
      if (!unit) return 'no';
      context.notes.add(
        'suppressed-messages',
        (total) =>
          `Evidence was lost: journald suppressed ${plural(total, 'message')}, first from ${unit}. ` +
          'Raise LogRateLimitBurst= in the unit.',
        { count: Number(count), unread: true },
      );
      return 'taken';
    },
  };
}
