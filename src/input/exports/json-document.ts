import { JSONParser, TokenType } from '@streamparser/json';
import { UsageError } from '../../util/errors.js';
import type { Notes } from '../../text/notes.js';
import { formatNumber, plural } from '../../text/wording.js';
import type { Fields } from '../envelopes/journal-fields.js';
import { documentOf, isFields, messageOf } from '../envelopes/store-record.js';
import { LineSplitter, NEWLINE } from '../../sources/lines.js';
import type { Chunks } from '../../sources/chunks.js';
import { noteIfWrapped } from '../unread/wrapping.js';
import { opensDocument } from './opens-document.js';
import { RecordSorter } from './record-sorter.js';

const SEARCHES = ['$', '$.responses.*', '$.rawResponse', '$.response'];
const STREAMS = ['$.data.result.*', '$.streams.*'];
const PATHS = [
  ...SEARCHES.flatMap((at) => [`${at}.hits.hits.*`, `${at}.hits.total`, `${at}.timed_out`, `${at}._shards.failed`]),
  ...STREAMS.flatMap((at) => [`${at}.stream`, `${at}.values.*`]),
  ...['$.events.*', '$.entries.*', '$.results.*', '$.result', '$.preview'],
];

const DEPTH_CHANGES = new Map([
  [TokenType.LEFT_BRACE, 1],
  [TokenType.LEFT_BRACKET, 1],
  [TokenType.RIGHT_BRACE, -1],
  [TokenType.RIGHT_BRACKET, -1],
]);
/** A record has far fewer strings. More come from a part that is not read, such as aggregations. */
const MAX_STRINGS = 10_000;

/** Takes the records out of JSON documents as their bytes come, so that a line of any length is never held whole. */
class DocumentReader {
  /** How many records the store says it found, and whether it says that it gave up on some. */
  total = 0;
  failed = false;
  records = 0;
  /** The first line on which a document was broken off, or 0. */
  brokenAt = 0;
  private line = 1;
  private parser: JSONParser | null = null;
  private depth = 0;
  private inLine: 'nothing' | 'text' | 'json' = 'nothing';
  private readonly text = new LineSplitter((text) => this.sorter.addText(text, this.line));
  /** Where each string of the present record was, to cite its message in a document that is spread over lines. */
  private readonly lineOf = new Map<unknown, number>();
  private labels: unknown;
  /** Splunk sends the rows of a search that is still running, and all of them again at its end. */
  private isPreview = false;

  constructor(
    private readonly sorter: RecordSorter,
    private readonly source: string,
    private readonly notes: Notes,
  ) {}

  /** A piece has no newline but at its end. Lines outside a document are read as any other text is. */
  write(piece: Buffer): void {
    if (this.inLine === 'nothing') {
      const start = this.parser ? '' : piece.toString('utf8', 0, 24);
      // A broken document's further lines begin with spaces, and are no documents of their own.
      if (this.brokenAt ? start.startsWith('{') : opensDocument(start))
        this.parser = this.newParser(start.trimStart().startsWith('['));
      this.inLine = this.parser ? 'json' : 'text';
    }
    if (this.inLine === 'text') this.text.write(piece);
    else this.parse(piece);
    if (piece.at(-1) !== NEWLINE) return;
    if (this.depth === 0) this.parser = null;
    this.inLine = 'nothing';
    this.line++;
  }

  end(): void {
    this.text.end();
    this.breakOff();
  }

  private parse(piece: Buffer): void {
    try {
      this.parser?.write(piece);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      this.breakOff();
    }
  }

  /** A shell's prompt right behind a whole document is no damage. */
  private breakOff(): void {
    if (this.depth > 0) this.brokenAt ||= this.line - Number(this.inLine === 'nothing');
    this.parser = null;
    this.depth = 0;
  }

  private newParser(isList: boolean): JSONParser {
    const parser = new JSONParser({ paths: isList ? ['$.*'] : PATHS, keepStack: false, separator: '' });
    const firstLine = this.line;
    parser.onToken = ({ token, value }) => {
      if (token !== TokenType.STRING) this.depth += DEPTH_CHANGES.get(token) ?? 0;
      else if (this.line > firstLine && this.lineOf.size < MAX_STRINGS) this.lineOf.set(value, this.line);
    };
    parser.onValue = ({ key, value }) => this.take(key, value);
    return parser;
  }

  private take(key: unknown, value: unknown): void {
    if (key === 'stream') this.labels = value;
    else if (key === 'total') this.total = Math.max(this.total, Number(isFields(value) ? value.value : value) || 0);
    else if (key === 'preview') this.isPreview = value === true;
    else if (isFields(value)) this.add(documentOf(value));
    else if (typeof key === 'string') this.failed ||= Boolean(value);
    // CloudWatch Logs Insights gives a row as a list of its fields.
    else if (Array.isArray(value) && value.every(isFields))
      this.add(Object.fromEntries(value.map((cell) => [String(cell.field), cell.value])));
    else if (Array.isArray(value)) this.add({ timestamp: value[0], line: value[1], labels: this.labels });
    this.lineOf.clear();
  }

  private add(fields: Fields): void {
    if (this.isPreview) return;
    this.records++;
    const message = messageOf(fields) ?? fields.MESSAGE;
    if (message !== undefined) this.sorter.add(fields, this.lineOf.get(message) ?? this.line, false);
    else noteIfWrapped(JSON.stringify(fields), this.source, this.line, this.notes);
  }
}

function* linePieces(chunk: Buffer): Generator<Buffer> {
  for (let at = 0, end; at < chunk.length; at = end)
    yield chunk.subarray(at, (end = chunk.indexOf(NEWLINE, at) + 1 || chunk.length));
}

function noteLosses({ brokenAt, failed, total, records }: DocumentReader, source: string, notes: Notes): void {
  const note = (id: string, text: string): void =>
    notes.add(id, () => `${source}: ${text}`, { subject: source, unread: true });
  if (brokenAt)
    note(
      'damaged-export',
      `the JSON is cut or broken on line ${brokenAt}. What came before was read. Export it again.`,
    );
  else if (failed)
    note('partial-export', 'the search timed out or failed on some shards, so lines are missing. Run it again.');
  else if (total > records)
    note(
      'partial-export',
      `the response holds ${formatNumber(records)} of ${plural(total, 'hit')}. Fetch the other pages too.`,
    );
}

export async function* documentLines(chunks: Chunks, source: string, notes: Notes): Chunks {
  const sorter = new RecordSorter();
  const reader = new DocumentReader(sorter, source, notes);
  try {
    for await (const chunk of chunks) for (const piece of linePieces(chunk)) reader.write(piece);
    reader.end();
    noteLosses(reader, source, notes);
    yield* sorter.lines();
  } finally {
    sorter.close();
  }
}
