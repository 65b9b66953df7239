import type { Origin } from '../model/entry.js';
import type { Notes } from '../model/notes.js';
import { cri } from './envelopes/cri.js';
import { dmesg } from './envelopes/dmesg.js';
import { JournalExport } from './envelopes/journal-export.js';
import { journalNotice } from './envelopes/journal-notice.js';
import { JournalShort } from './envelopes/journal-short.js';
import { JournalVerbose } from './envelopes/journal-verbose.js';
import { jsonLine } from './envelopes/json-line.js';
import { JsonPretty } from './envelopes/json-pretty.js';
import { logcli } from './envelopes/logcli.js';
import { compose, kubectl, slurm } from './envelopes/name-prefix.js';
import { paste, withoutRightBorder } from './envelopes/paste.js';
import { progressBar } from './envelopes/progress-bar.js';
import { ray } from './envelopes/ray.js';
import { stamped } from './envelopes/stamped.js';
import { hasOwnStamp } from './prefix.js';
import type { Assembler, Envelope, EnvelopeContext, LogRecord } from './record.js';

const ESCAPE_CODE = /\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,200}(?:\x07|\x1b\\)|\([A-Z])/g;
const NEEDS_CLEANING = /[\0\r\x1b\ufeff]/;
const MAX_DEPTH = 8;

/** Takes the lines of one source out of their envelopes. These nest, and may change from one line to the next. */
export class Unwrapper implements EnvelopeContext {
  readonly formats = new Set<string>();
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
  ) {
    this.assemblers = [new JournalExport(this), new JournalVerbose(this), new JsonPretty(this)];
    this.envelopes = [
      ...[new JournalShort(), journalNotice(this), jsonLine(this), cri(), logcli(), dmesg(), stamped()],
      ...[kubectl(), compose(), ray(this), slurm(), paste(), progressBar()],
    ];
  }

  line(text: string, line: number): void {
    if (text.charCodeAt(text.length - 1) === 13) text = text.slice(0, -1);
    const record: LogRecord = { line, text, origin: this.origin, stamp: NaN, basis: 'local', continued: false };
    for (const assembler of this.assemblers) {
      if (assembler.take(record)) return this.used(assembler);
    }
    this.clean(record);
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

  private clean(record: LogRecord): void {
    if (!NEEDS_CLEANING.test(record.text)) return this.peel(record);
    // What follows a carriage return or a run of NULs is a new message, though of the same writer and time.
    const [first = '', ...rest] = record.text
      .replace(ESCAPE_CODE, '')
      .replaceAll('\ufeff', '')
      .split(/[\0\r]+/);
    record.text = first;
    if (first !== '' || rest.length === 0) this.peel(record);
    for (const text of rest)
      if (text !== '') this.peel({ ...record, text, continued: record.continued || first !== '' });
  }

  private peel(record: LogRecord): void {
    record.text = withoutRightBorder(record.text);
    peeling: for (let depth = 0; depth < MAX_DEPTH && record.text !== '' && !hasOwnStamp(record.text); depth++) {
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
