import type { Analysis } from '../../model/analysis.js';
import { UsageError } from '../../text/errors.js';
import { safeText } from '../../text/safe-text.js';
import type { ResponderNotes } from './document.js';
import { splitStamp } from './note-time.js';

const LONGEST_NOTES = 50_000;
const BULLET = /^\s*(?:[-*+•]|\d{1,3}[.)])\s+/;
const HEADING = /^#{1,6}\s+/;
const RULE = /^[\s|:=*_-]*$/;
const FIELD = /^[*_]*(conclusion|owner|severity|lessons?)(?: +(\d{1,9}))?[*_]*(?::[*_]*\s*(.*)|$)/i;

interface Entry {
  line: number;
  text: string;
}

/** A line that starts nothing new continues the one above it, and a field's name alone takes the text below it. */
function entriesOf(notes: string, analysis: Analysis): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  notes.split(/\r\n?|\n/).forEach((raw, index) => {
    const text = raw.trim().replace(HEADING, '').replace(BULLET, '').replace(/\|$/, '').trim();
    const awaitsText = open !== undefined && FIELD.test(open.text) && !FIELD.exec(open.text)?.[3];
    const startsEntry = FIELD.test(text) || splitStamp(text, analysis) !== null;
    if (RULE.test(text)) open = awaitsText ? open : undefined;
    else if (!startsEntry && HEADING.test(raw)) open = undefined;
    else if (open && !startsEntry && (awaitsText || !BULLET.test(raw)))
      open.text += `${awaitsText && !open.text.includes(':') ? ':' : ''} ${text}`;
    else entries.push((open = { line: index + 1, text }));
  });
  return entries;
}

export function parseNotes(source: string, analysis: Analysis): ResponderNotes {
  if (source.length > LONGEST_NOTES || source.includes('\0'))
    throw new UsageError(
      'The notes must be UTF-8 text of at most 50,000 characters. Check that --notes names the right file.',
    );
  const notes: ResponderNotes = { timed: [], untimed: [], conclusions: [], lessons: [] };
  for (const entry of entriesOf(source, analysis)) {
    const stamped = splitStamp(entry.text, analysis);
    if (stamped && Number.isNaN(stamped.instant))
      throw new UsageError(
        `Line ${entry.line} of the notes: "${stamped.stamp}" is not a real time. Write it as 20:08 or 2026-06-18 20:08:30.`,
      );
    const text = safeText(stamped?.text ?? entry.text);
    const [, name = '', number, value] = FIELD.exec(text) ?? [];
    const field = name.toLowerCase();
    if (stamped) {
      const time = analysis.clock.start ? new Date(stamped.instant).toISOString() : null;
      notes.timed.push({ time, stamp: stamped.stamp, text });
    } else if (!field) notes.untimed.push(text);

    if (!value) continue;
    if (field === 'conclusion') notes.conclusions.push({ incident: number ? Number(number) : null, text: value });
    else if (field === 'owner' || field === 'severity') notes[field] = value;
    else notes.lessons.push(value);
  }
  return notes;
}
