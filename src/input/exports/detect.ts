// Exports are what a log store's console or API gives: records in a table or in one JSON document, in any order.
import { UsageError } from '../../util/errors.js';
import type { Notes } from '../../text/notes.js';
import { HAS_TIME } from '../record/prefix.js';
import type { Chunks } from '../../sources/chunks.js';
import { findHeader } from './csv-columns.js';
import { opensDocument } from './opens-document.js';
import { refusalOf } from './refused.js';

export interface Export {
  name: string;
  /** Its records as JSON, oldest first. Each is on a line that begins with its own line's number and a tab. */
  lines(chunks: Chunks, source: string, notes: Notes): Chunks;
}

const LIST = String.raw`"\s{0,9}:\s{0,9}\[\s{0,99}\{\s{0,99}"`;
const DOCUMENTS: readonly [name: string, opening: RegExp][] = [
  ['search-response', new RegExp(`"hits${LIST}(?:_index|_id|_source|_score|fields)"`)],
  ['loki-response', new RegExp(`"(?:result|streams)${LIST}stream"`)],
  // The replies of CloudWatch's and Google Cloud's APIs.
  ['json-export', new RegExp(String.raw`^\{\s{0,99}"(?:events|entries)${LIST}`)],
  // Splunk's rows, one a line or all in a list, and those of `aws logs get-query-results`.
  ['json-export', /^\{(?=[^]*"results?"\s{0,9}:\s{0,9}[[{])[^]*(?:"_raw"\s{0,9}:|"field": ?"@message")/],
];
const MESSAGE_KEY = /"(?:MESSAGE|@?message|log|line|textPayload|_raw)" ?: ?"/;

/** A command, a Markdown fence or the headers of `curl -i` may come first. The lines of a log may not. */
const MAX_LEADING_LINES = 20;

/** Whether more text could still show that it is an export. An indented document may name its list only far down. */
export function mayYetBeExport(start: string): boolean {
  const lines = start.split('\n', MAX_LEADING_LINES + 1);
  return lines.length <= MAX_LEADING_LINES || lines.some((line) => opensDocument(line) && !/\}\r?$/.test(line));
}

function documentName(start: string): string | undefined {
  const lines = start.split('\n', MAX_LEADING_LINES);
  const first = lines.findIndex((line) => opensDocument(line) || (HAS_TIME.test(line) && !/^date: /i.test(line)));
  if (!opensDocument(lines[first] ?? '')) return undefined;
  const text = start.slice(lines.slice(0, first).join('\n').length).trimStart();
  const lineEnd = text.indexOf('\n');
  if (text.startsWith('[')) return /^\[\s*\{/.test(text) && MESSAGE_KEY.test(text) ? 'json-export' : undefined;
  const opening = lineEnd < 0 || /^\{\s/.test(text) ? text : text.slice(0, lineEnd);
  return DOCUMENTS.find(([, pattern]) => pattern.test(opening))?.[0];
}

/** The readers, and the libraries behind them, are loaded only for a source that needs them. */
export function findExport(firstBytes: Buffer): Export | null {
  const text = firstBytes.toString().replace(/^\ufeff/, '');
  const refusal = refusalOf(text);
  if (refusal) {
    const next = (): Promise<never> => Promise.reject(new UsageError(refusal.reason));
    return { name: refusal.name, lines: () => ({ [Symbol.asyncIterator]: () => ({ next }) }) };
  }
  const name = documentName(text);
  if (name) {
    return {
      name,
      async *lines(chunks, source, notes) {
        yield* (await import('./json-document.js')).documentLines(chunks, source, notes);
      },
    };
  }
  const header = findHeader(text);
  return (
    header && {
      name: 'csv',
      async *lines(chunks, source, notes) {
        yield* (await import('./csv.js')).csvLines(chunks, header, source, notes);
      },
    }
  );
}
