import type { Origin } from '../../model/entry.js';
import type { Notes } from '../../text/notes.js';
import { STATUS_FORMAT, type StatusLine } from '../../kubernetes/status/statement.js';
import { StatusReader } from '../../kubernetes/status/status-reader.js';
import { hasOwnStamp } from '../record/prefix.js';
import { cloudConsole } from './cloud-console.js';
import { cri } from './cri.js';
import { dmesg } from './dmesg.js';
import { JournalExport } from './journal-export.js';
import { journalNotice } from './journal-notice.js';
import { JournalShort } from './journal-short.js';
import { JournalVerbose } from './journal-verbose.js';
import { jsonLine } from './json-line.js';
import { JsonPretty } from './json-pretty.js';
import { logcli } from './logcli.js';
import { compose, kubectl, slurm } from './name-prefix.js';
import { paste } from './paste.js';
import { Pieces } from './pieces.js';
import { progressBar } from './progress-bar.js';
import { ray } from './ray.js';
import {
  withoutRightBorder,
  type Assembler,
  type Envelope,
  type EnvelopeContext,
  type LogRecord,
} from '../record/record.js';
import { hasViewerStamp, stamped } from './stamped.js';
import { stern } from './stern.js';

const ESCAPE_CODE = /\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,200}(?:\x07|\x1b\\)|\([A-Z])/g;
/** A web page or a chat keeps runs of spaces by making them non-breaking. */
const HARD_SPACE = /[\u00a0\u2007\u202f]/g;
const MAX_DEPTH = 8;
const [CARRIAGE_RETURN, OPENING_BRACKET] = [13, 91];
/** A record that spans lines begins with a line that ends in one of these, or with `__CURSOR`. */
const [CLOSING_BRACKET, OPENING_BRACE] = [93, 123];

/** A search for each character is faster than one pattern for all of them. */
function needsCleaning(text: string): boolean {
  return (
    text.includes('\x1b') ||
    text.includes('\r') ||
    text.includes('\0') ||
    text.includes('\ufeff') ||
    text.includes('\u200b')
  );
}

function isBare(text: string): boolean {
  return hasOwnStamp(text) && (text.charCodeAt(0) === OPENING_BRACKET || !hasViewerStamp(text));
}

/** Takes the lines of one source out of their envelopes. These nest, and may change from one line to the next. */
export class Unwrapper implements EnvelopeContext {
  readonly formats = new Set<string>();
  readonly pieces: Pieces = new Pieces(this);
  /** In the middle of a record that spans lines. */
  assembling = false;
  private readonly journal = new JournalShort();
  /** Takes what a pod's status says. Its lines are no records: they have no writer, and their times are in no order. */
  onStatus: (status: StatusLine) => void = () => {};
  private readonly status = new StatusReader((status) => this.onStatus(status));
  private readonly assemblers: readonly Assembler[];
  private readonly envelopes: readonly Envelope[];
  private readonly byFirstCharacter: (readonly Envelope[] | undefined)[] = [];
  private lastUsed: Envelope | Assembler | null = null;
  private depth = 0;

  constructor(
    readonly source: string,
    readonly notes: Notes,
    private readonly origin: Origin,
    private readonly sink: (record: LogRecord) => void,
    readonly journalFields?: EnvelopeContext['journalFields'],
  ) {
    this.assemblers = [new JournalExport(this), new JournalVerbose(this), new JsonPretty(this)];
    this.envelopes = [
      ...[this.journal, journalNotice(this), jsonLine(this), cri(), logcli(), dmesg(), stamped(), cloudConsole()],
      ...[kubectl(), compose(), ray(this), slurm(), stern(), paste(), progressBar()],
    ];
  }

  /** `plain` promises that the line is printable ASCII, which saves looking for anything else in it. */
  line(text: string, line: number, plain: boolean): void {
    let last = text === '' ? 0 : text.charCodeAt(text.length - 1);
    if (last === CARRIAGE_RETURN) last = (text = text.slice(0, -1)).charCodeAt(text.length - 1);
    if (this.status.take(text, line)) return this.tookStatus();
    const record: LogRecord = { line, text, origin: this.origin, stamp: NaN, basis: 'local', continued: false };
    if (this.assembling || last === CLOSING_BRACKET || last === OPENING_BRACE || text.startsWith('_')) {
      const taker = this.assemblers.find((assembler) => assembler.take(record));
      this.assembling = this.assemblers.some(({ busy }) => busy);
      if (taker) return this.used(taker);
    }
    if (plain) this.peel(record);
    else this.clean(record);
  }

  /** Shows the journal envelope a line that took the fast path past it. */
  recall(text: string, line: number): void {
    this.journal.unwrap({ line, text, origin: this.origin, stamp: NaN, basis: 'local', continued: false });
  }

  emit(record: LogRecord): void {
    if (this.depth >= MAX_DEPTH) return;
    this.depth++;
    const lines = record.text.split('\n');
    if (lines.length > 1 && lines.at(-1) === '') lines.pop();
    lines.forEach((text, index) => this.clean({ ...record, text, continued: record.continued || index > 0 }));
    this.depth--;
  }

  flush(): void {
    for (const assembler of this.assemblers) assembler.flush();
  }

  end(): void {
    this.flush();
    this.status.flush();
    this.pieces.end();
  }

  private tookStatus(): void {
    // A status in JSON shows itself only on its second line, and its opening brace was taken for a record's.
    this.flush();
    this.assembling = this.status.busy;
    this.formats.add(STATUS_FORMAT);
  }

  private clean(record: LogRecord): void {
    record.text = withoutRightBorder(record.text.replace(HARD_SPACE, ' '));
    if (!needsCleaning(record.text)) return this.peel(record);
    // What follows a carriage return or a run of NULs is a new message, though of the same writer and time.
    const [first = '', ...rest] = record.text
      .replace(ESCAPE_CODE, '')
      .replace(/[\ufeff\u200b]/g, '')
      .split(/[\0\r]+/);
    record.text = withoutRightBorder(first);
    if (first !== '' || rest.length === 0) this.peel(record);
    for (const text of rest)
      if (text !== '') this.peel({ ...record, text, continued: record.continued || first !== '' });
  }

  private peel(record: LogRecord): void {
    peeling: for (let depth = 0; depth < MAX_DEPTH && record.text !== '' && !isBare(record.text); depth++) {
      for (const envelope of this.candidates(record.text.charCodeAt(0))) {
        const outcome = envelope.unwrap(record);
        if (outcome === 'no') continue;
        this.used(envelope);
        if (outcome === 'taken') return;
        continue peeling;
      }
      break;
    }
    this.sink(record);
  }

  private candidates(code: number): readonly Envelope[] {
    const fitting = (): Envelope[] =>
      this.envelopes.filter(({ firstCharacter }) => firstCharacter.test(String.fromCharCode(code)));
    return code < 128 ? (this.byFirstCharacter[code] ??= fitting()) : fitting();
  }

  private used(envelope: Envelope | Assembler): void {
    if (envelope !== this.lastUsed && envelope.name) this.formats.add(envelope.name);
    this.lastUsed = envelope;
  }
}
