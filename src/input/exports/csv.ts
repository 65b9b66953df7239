import { once } from 'node:events';
import { Parser } from 'csv-parse';
import type { Notes } from '../../text/notes.js';
import { sum } from '../../util/sum.js';
import { plural } from '../../text/wording.js';
import type { Fields } from '../envelopes/journal-fields.js';
import { parseJson } from '../../util/parse-json.js';
import { isFields } from '../envelopes/store-record.js';
import { LIMITS } from '../../model/limits.js';
import { NEWLINE } from '../../sources/lines.js';
import type { Chunks } from '../../sources/chunks.js';
import { stampOfValue } from '../../time/stamps.js';
import type { Header } from './csv-columns.js';
import { RecordSorter } from './record-sorter.js';

/** A quote that is never closed would otherwise take the rest of the file into one cell. */
const LONGEST_ROW = 16 * LIMITS.lineBytes;
/** What a spreadsheet leaves of a Unix time has lost its last digits. */
const ROUNDED = /^[\d.,]+E\+\d+$/i;

/** Kibana writes `-` for no value, and `'` before what a spreadsheet would run. Datadog puts names in quotes. */
function valueOf(cell = ''): string {
  return cell === '-' ? '' : cell.replace(/^'(?=[=+@-])/, '').replace(/^"([\w.-]+)"$/, '$1');
}

function fieldsOf(cells: readonly string[], { columns, messages, times }: Header): Fields | null {
  const values = cells.map(valueOf);
  const at = messages.find((position) => values[position]);
  if (at === undefined) return null;
  const timestamp = times
    .map((position) => values[position]?.trim() ?? '')
    .find((value) => !ROUNDED.test(value) && !Number.isNaN(stampOfValue(value).stamp));
  const labels: Fields = {};
  columns.forEach((name, position) => {
    const value = values[position]?.trim();
    if (!value || messages.includes(position) || times.includes(position)) return;
    // Grafana has all labels in one cell, as JSON.
    Object.assign(labels, name === 'labels' ? parseJson(value.startsWith('{') ? value : '') : { [name]: value });
  });
  // Kibana has the whole document in one cell when no columns were chosen.
  const document = ['_source', 'document'].includes(columns[at] ?? '') ? parseJson(values[at] ?? '') : undefined;
  return isFields(document) ? { timestamp, ...document } : { message: values[at], timestamp, labels };
}

function newlinesIn(cells: readonly string[]): number {
  return sum(cells, (cell) => (cell.includes('\n') ? cell.split('\n').length - 1 : 0));
}

/** The lines before the header need not be CSV at all. */
async function* afterLines(chunks: Chunks, lines: number): Chunks {
  for await (let chunk of chunks) {
    for (; lines > 0 && chunk.length > 0; lines--) {
      const end = chunk.indexOf(NEWLINE);
      chunk = chunk.subarray(end < 0 ? chunk.length : end + 1);
      if (end < 0) break;
    }
    if (chunk.length > 0) yield chunk;
  }
}

export async function* csvLines(chunks: Chunks, header: Header, source: string, notes: Notes): Chunks {
  const sorter = new RecordSorter();
  let line = header.line;
  const parser = new Parser({
    delimiter: header.delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    bom: true,
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: LONGEST_ROW,
  });
  let headerRow: string | null = null;
  parser.on('data', (cells: string[]) => {
    // Exports that were joined repeat the header.
    const isHeader = (headerRow ??= cells.join()) === cells.join().replace('\ufeff', '');
    const fields = isHeader ? null : fieldsOf(cells, header);
    if (fields) sorter.add(fields, line, true);
    line += 1 + newlinesIn(cells);
  });
  const finished = once(parser, 'end').then(
    () => false,
    () => true,
  );
  try {
    for await (const chunk of afterLines(chunks, header.line - 1)) {
      if (parser.destroyed) break;
      await new Promise((resolve) => parser.write(chunk, resolve));
    }
    parser.end();
    if (await finished) {
      const text = `${source}: the CSV is cut or has an unclosed quote at line ${line}. The ${plural(sorter.count, 'row')} before it were read. Export it again.`;
      notes.add('damaged-export', () => text, { subject: source, unread: true });
    }
    yield* sorter.lines();
  } finally {
    parser.destroy();
    sorter.close();
  }
}
