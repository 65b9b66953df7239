import type { Analysis } from '../../../model/analysis.js';
import { UsageError } from '../../../util/errors.js';
import { beforePrompt, printable, withoutSecrets } from '../../../privacy/safe-text.js';
import type { ResponderNotes } from './document.js';
import { splitStamp } from './note-time.js';

const LONGEST_NOTES = 50_000;
const BULLET = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const HEADING = /^#{1,6}\s+/;
const RULE = /^[\s|:=*_-]*$/;
const KEYS = 'title, conclusion, severity, owner, action and lesson';
const FIELD = /^[*_]*(title|conclusion|owner|severity|lessons?|actions?)(?: +(\d{1,9}))?[*_]*(?::[*_]*\s*(.*)|$)/i;
/** One or two words and a colon. More words are a sentence that goes on from the line above. */
const ANY_KEY = /^[*_]*([a-z][a-z_-]{0,30}(?: [\w-]{1,30})?)[*_]*:[*_]*(?: |$)/i;
const LIST_FIELD = /^(?:lessons|actions)$/i;

interface NoteEntry {
  line: number;
  text: string;
}

/**
 * A line that starts nothing new continues the one above it. A field's name alone takes the text below it, and under
 * `Actions` or `Lessons` each bullet is one.
 */
function entriesOf(notes: string, analysis: Analysis): NoteEntry[] {
  const entries: NoteEntry[] = [];
  let open: NoteEntry | undefined;
  let listOf = '';
  notes.split(/\r\n?|\n/).forEach((raw, index) => {
    const text = raw.trim().replace(HEADING, '').replace(BULLET, '').replace(/\|$/, '').trim();
    const awaitsText = open !== undefined && FIELD.test(open.text) && !FIELD.exec(open.text)?.[3];
    const [, name = '', , value] = FIELD.exec(text) ?? [];
    const isStamped = splitStamp(text, analysis) !== null;
    const startsEntry = name !== '' || isStamped || (!awaitsText && ANY_KEY.test(text));
    if (RULE.test(text)) open = awaitsText ? open : undefined;
    else if (listOf && BULLET.test(raw) && !name && !isStamped)
      entries.push((open = { line: index + 1, text: `${listOf}: ${text}` }));
    else if (!name && !isStamped && HEADING.test(raw)) [open, listOf] = [undefined, ''];
    else if (open && !startsEntry && (awaitsText || !BULLET.test(raw)))
      open.text += `${awaitsText && !open.text.includes(':') ? ':' : ''} ${text}`;
    else {
      listOf = !value && LIST_FIELD.test(name) ? name : '';
      entries.push((open = { line: index + 1, text }));
    }
  });
  return entries;
}

export function parseNotes(source: string, analysis: Analysis, warn?: (message: string) => void): ResponderNotes {
  if (source.length > LONGEST_NOTES || source.includes('\0'))
    throw new UsageError(
      'The notes must be UTF-8 text of at most 50,000 characters. Check that --notes names the right file.',
    );
  const notes: ResponderNotes = { timed: [], untimed: [], conclusions: [], lessons: [], actions: [] };
  for (const entry of entriesOf(source, analysis)) {
    const stamped = splitStamp(entry.text, analysis);
    if (stamped && Number.isNaN(stamped.instant))
      throw new UsageError(
        `Line ${entry.line} of the notes: "${stamped.stamp}" is not a real time. Write it as 20:08 or 2026-06-18 20:08:30.`,
      );
    const text = withoutSecrets(beforePrompt(printable(stamped?.text ?? entry.text))).trim();
    const [, name = '', number, value] = FIELD.exec(text) ?? [];
    const field = name.toLowerCase();
    if (stamped) {
      const time = analysis.clock.start ? new Date(stamped.instant).toISOString() : null;
      notes.timed.push({ time, stamp: stamped.stamp, text });
    } else if (!field || (field === 'title' && notes.title)) {
      notes.untimed.push(text);
      const [, key] = ANY_KEY.exec(text) ?? [];
      const problem = field ? 'there is already a title' : `"${key}:" is not a key. The keys are ${KEYS}`;
      if (key) warn?.(`Line ${entry.line} of the notes: ${problem}. The line is kept as a plain note.`);
      continue;
    }

    if (!value) continue;
    if (field === 'conclusion') notes.conclusions.push({ incident: number ? Number(number) : null, text: value });
    else if (field === 'owner' || field === 'severity') notes[field] = value;
    else if (field.startsWith('lesson')) notes.lessons.push(value);
    // After a time, "action:" tells what was done then, which the timeline has.
    else if (stamped) continue;
    else if (field === 'title') notes.title = value;
    else notes.actions.push(value);
  }
  return notes;
}
