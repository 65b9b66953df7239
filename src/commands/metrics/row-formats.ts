import { printable } from '../../privacy/safe-text.js';
import { isoTime } from '../../time/zone.js';
import { FIGURE_NAMES, type BatchRow } from './batch-row.js';

const COLUMNS = ['time', 'worker', 'rank', 'phase', ...FIGURE_NAMES, 'other', 'source', 'line'];

export interface RowFormat {
  header: string;
  line(row: BatchRow): string;
}

/** Names come from the log, and a spreadsheet runs a cell that begins like a formula, quoted or not. */
function csvText(text: string): string {
  const inert = printable(text).replace(/^(?=\s*[=+@-].)/, "'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function csvLine({ time, worker, rank, phase, figures, other, source, line }: BatchRow): string {
  const numbers = FIGURE_NAMES.map((name) => (Number.isFinite(figures[name]) ? figures[name] : ''));
  const rest = Object.entries(other).map(([key, value]) => `${key}=${value}`);
  const cells = [isoTime(time) ?? '', csvText(worker), csvText(rank), phase, ...numbers, csvText(rest.join('|'))];
  return `${cells.join(',')},${csvText(source)},${line}\n`;
}

/** JSON writes NaN as null. */
function jsonLine({ time, worker, rank, phase, figures, other, source, line }: BatchRow): string {
  return `${JSON.stringify({ time: isoTime(time), worker, rank, phase, ...figures, other, source, line })}\n`;
}

export const ROW_FORMATS: Record<'csv' | 'jsonl', RowFormat> = {
  csv: { header: `${COLUMNS.join(',')}\n`, line: csvLine },
  jsonl: { header: '', line: jsonLine },
};
