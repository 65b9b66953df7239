import { BLOCK_BYTES } from '../../sources/lines.js';
import { fileOrigin } from '../../sources/rotation.js';
import { Spool } from '../../sources/spool.js';
import { hasYear } from '../../time/stamps.js';
import type { SourceSummary } from '../../model/analysis.js';
import type { Origin } from '../../model/entry.js';
import type { Redactor } from '../../privacy/redactor.js';
import type { RecordedLine, Recording } from './recording.js';
import type { KeptLines } from './trim.js';

/** Gives each key a name of its own that is fit for a file or a journal line. */
class Names {
  private readonly byKey = new Map<string, string>();
  private readonly taken = new Set<string>();

  constructor(private readonly redactor: Redactor) {}

  /** Names need differ only within one host. */
  of({ key, host, name }: Origin): string {
    const known = this.byKey.get(key);
    if (known) return known;
    const plain = this.redactor
      .redact(name)
      .replace(/[^\w.@-]+/g, '-')
      .replace(/^(?![a-z])/i, 'log-')
      .slice(0, 100);
    let unique = plain;
    for (let number = 2; this.taken.has(`${host}/${unique.toLowerCase()}`); number++) unique = `${plain}-${number}`;
    this.taken.add(`${host}/${unique.toLowerCase()}`);
    this.byKey.set(key, unique);
    return unique;
  }
}

/** Says when and by whom a line was written, as journalctl would. Without a clock, as near to that as is readable. */
function envelope({ time, stamp, origin: { pid, name } }: RecordedLine, host: string, ident: string): string {
  const writer = `${host && `${host} `}${ident}${pid ? `[${pid}]` : ''}: `;
  if (time < 0)
    return pid || name === 'kernel' ? `[${(stamp / 1000).toFixed(6)}] ${writer}` : `${ident.replaceAll('@', '-')} | `;
  const date = new Date(time);
  const [weekday, day, month] = date.toUTCString().split(/,? /);
  const [calendarDate, clock] = date
    .toISOString()
    .replace(/(?:\.000)?Z/, '')
    .split('T');
  return hasYear(time) ? `${weekday} ${calendarDate} ${clock} UTC ${writer}` : `${month} ${day} ${clock} ${writer}`;
}

export function* chunksOf(lines: Spool<string>): Generator<Buffer> {
  for (const block of lines.blocks()) if (block.length > 0) yield Buffer.from(`${block.join('\n')}\n`);
}

/** Adds the selected lines, redacted, to `files`: one *.log for each source. Rotated files become one. */
export function writeExcerpt(
  recording: Recording,
  sources: readonly SourceSummary[],
  selection: KeptLines,
  files: Map<string, Spool<string>>,
): void {
  const { redactor } = recording;
  const [fileNames, idents] = [new Names(redactor), new Names(redactor)];
  const inputs = new Map(
    sources.map(({ name, formats }) => [name, { own: fileOrigin(name), bare: formats[0] === 'plain' }]),
  );

  function head(line: RecordedLine, own: Origin, bare: boolean): string {
    const { origin, time, worth } = line;
    if (worth === 'status') return '';
    if (origin.key !== own.key)
      return envelope(line, redactor.redact(origin.host).replace(/[^\w.-]/g, '-'), idents.of(origin));
    return bare || !hasYear(time) ? '' : `${new Date(time).toISOString()} `;
  }

  recording.forEach((line) => {
    const input = inputs.get(line.source);
    if (!input || !selection(line)) return;
    const name = `${fileNames.of(input.own)}.log`;
    const file = files.get(name) ?? new Spool<string>(BLOCK_BYTES);
    files.set(name, file);
    file.push(head(line, input.own, input.bare) + redactor.redact(recording.session.mask.release(line.text)));
  });
}
