import type { Event } from '../../model/event.js';
import type { Notes } from '../../text/notes.js';
import { plural } from '../../text/wording.js';
import { CutLines } from './cut-lines.js';

/** Without those that a terminal uses: bell, backspace, tab, line ends and escape. */
const CONTROL_RUN = /[\0-\x06\x0e-\x1a\x1c-\x1f]+/g;
/** A hole in a file or a record's binary header leaves one or two in a line. Packed data has one in ten bytes. */
const RUNS_IN_BINARY = 5;
const UTF_16 = /(?:[ -~]\0){5}/;

export const inputName = (source: string): string => (source === '-' ? 'The input' : source);

/** Looks at each line of a source as it came, for signs that it is not what its writer wrote. */
export class LineCheck {
  private cutLines: CutLines | null;

  /** The lines of an export are our own JSON, whose lengths say nothing. */
  constructor(
    private readonly source: string,
    private readonly notes: Notes,
    exported: boolean,
  ) {
    this.cutLines = exported ? null : new CutLines();
  }

  /** `known` is what an accelerator made of the line. */
  add(text: string, line: number, plain: boolean, known: Event | null = null): void {
    if (!plain && (text.includes('\0') || text.includes('\ufffd'))) this.checkBytes(text, line);
    const whole = known !== null && (known.kind === 'response' || (known.kind === 'batch' && known.queue >= 0));
    const width = this.cutLines?.add(text, whole);
    if (!width) return;
    this.cutLines = null;
    const note =
      `${inputName(this.source)} has lines that were cut or wrapped at ${width} columns, such as line ${line}. ` +
      'Save the log with > FILE instead of copying it from a terminal or a pager.';
    this.notes.add('cut-lines', () => note, { subject: this.source, unread: true });
  }

  rest(): void {
    this.cutLines?.rest();
  }

  private checkBytes(text: string, line: number): void {
    if ((text.match(CONTROL_RUN)?.length ?? 0) < RUNS_IN_BINARY) return;
    const cure = UTF_16.test(text)
      ? "It looks like UTF-16 without a byte order mark, as PowerShell's >> appends it. Save the log as UTF-8, or convert that part with iconv -f UTF-16LE -t UTF-8."
      : 'If a packed file was joined to the log, pass the two apart. Otherwise fetch the log again.';
    const name = inputName(this.source);
    this.notes.add(
      'not-text',
      (count) => `${name} has ${plural(count, 'line')} of bytes that are not text, from line ${line}. ${cure}`,
      { subject: this.source, unread: true },
    );
  }
}
