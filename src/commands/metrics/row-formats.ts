import { printable } from '../../privacy/safe-text.js';
import { isoTime } from '../../time/zone.js';
import { FIGURE_NAMES, type BatchRow, type Figure } from './batch-row.js';

/** `ms_per_token` comes last, because scripts count on the places of the other columns. */
const LEADING_FIGURES = FIGURE_NAMES.filter((name) => name !== 'ms_per_token');
const COLUMNS = ['time', 'worker', 'rank', 'phase', ...LEADING_FIGURES, 'other', 'source', 'line', 'ms_per_token'];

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
  const cell = (name: Figure): number | '' => (Number.isFinite(figures[name]) ? figures[name] : '');
  const numbers = LEADING_FIGURES.map(cell);
  const rest = Object.entries(other).map(([key, value]) => `${key}=${value}`);
  const cells = [isoTime(time) ?? '', csvText(worker), csvText(rank), phase, ...numbers, csvText(rest.join('|'))];
  return `${cells.join(',')},${csvText(source)},${line},${cell('ms_per_token')}\n`;
}

/** JSON writes NaN as null. */
function jsonLine({ time, worker, rank, phase, figures, other, source, line }: BatchRow): string {
  const { ms_per_token, ...leading } = figures;
  return `${JSON.stringify({ time: isoTime(time), worker, rank, phase, ...leading, other, source, line, ms_per_token })}\n`;
}

export const ROW_FORMATS: Record<'csv' | 'jsonl', RowFormat> = {
  csv: { header: `${COLUMNS.join(',')}\n`, line: csvLine },
  jsonl: { header: '', line: jsonLine },
};
