import { printable } from '../../privacy/safe-text.js';
import { clip, formatNumber, plural } from '../../text/wording.js';
import type { Comparison, GateReport, Result } from '../report.js';
import { capped } from './cap.js';
import { comparisonRows, describeRest, details, LABELS, outcome, tally } from './phrases.js';

const MOST_ROWS = 30;
const MOST_DETAILS = 10;
const MOST_NOTES = 10;
const LONGEST_TEXT = 700;
const LONGEST_DETAIL = 2000;
/** In characters. GitHub refuses a comment of more than 65,536. */
const ROOM = { results: 25_000, details: 15_000, comparison: 10_000, notes: 10_000 };

/** Besides markup, this breaks up what GitHub and GitLab would turn into a link or a mention. */
function escape(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|~$#]|:(?=\/\/)|(?<=www)\./g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@&#8203;');
}

function row(cells: readonly string[]): string {
  return `| ${cells.map((cell) => escape(clip(cell, LONGEST_TEXT))).join(' | ')} |`;
}

function table(heading: readonly string[], rows: readonly string[]): string {
  return [row(heading), row(heading.map(() => '---')), ...rows].join('\n');
}

function more(count: number, noun: string): string[] {
  return count > 0 ? [`And ${plural(count, `more ${noun}`)}.`] : [];
}

function detailBlock(result: Result): string[] {
  const text = clip(details(result).join('\n'), LONGEST_DETAIL);
  if (text === '') return [];
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [`### ${escape(result.id)}`, `${fence}${result.differences ? 'diff' : 'text'}\n${text}\n${fence}`];
}

function comparisonBlocks(comparison: Comparison): string[] {
  const [heading = [], ...rows] = comparisonRows(comparison);
  const { shown, rest } = capped(rows.map(row), MOST_ROWS, ROOM.comparison);
  return [`### Compared with ${escape(clip(comparison.baseline, 200))}`, table(heading, shown), ...more(rest, 'row')];
}

function noteBlocks(notes: readonly string[]): string[] {
  const { shown, rest } = capped(
    notes.map((note) => `- ${escape(clip(note, LONGEST_TEXT))}`),
    MOST_NOTES,
    ROOM.notes,
  );
  return ['### Notes', shown.join('\n'), ...more(rest, 'note')];
}

export function renderMarkdown(report: GateReport): string {
  const { command, results, comparison, notes } = report;
  const rows = capped(
    results.map(({ status, id, message }) => row([LABELS[status], id, message])),
    MOST_ROWS,
    ROOM.results,
  );
  const listed = results.slice(0, rows.shown.length);
  const evidence = capped(
    listed.map((result) => detailBlock(result).join('\n\n')).filter(Boolean),
    MOST_DETAILS,
    ROOM.details,
  );
  const blocks = [
    `## sgltriage ${command}: ${outcome(report)}`,
    `${tally(report)}.`,
    table(['Result', command === 'test' ? 'Case' : 'Check', 'Finding'], rows.shown),
    ...(rows.rest > 0 ? [describeRest(report, results.slice(listed.length))] : []),
    ...evidence.shown,
    ...(evidence.rest > 0 ? [`The details of ${formatNumber(evidence.rest)} more are left out.`] : []),
    ...(comparison ? comparisonBlocks(comparison) : []),
    ...(notes.length > 0 ? noteBlocks(notes) : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
