import { printable } from '../../privacy/safe-text.js';
import { Screen, wrap, type TerminalOptions } from '../../text/screen.js';
import { clip } from '../../text/wording.js';
import type { Comparison, GateReport } from '../report.js';
import { comparisonRows, diffLines, LABELS, outcome, quote, tally } from './phrases.js';

const DETAIL_INDENT = 12;
const QUOTE_LENGTH = 400;
const CHANGE_WIDTH = 8;
const PADDING = 8;

function showComparison(screen: Screen, comparison: Comparison): void {
  const room = screen.width - CHANGE_WIDTH - PADDING;
  const widths = [...[0.4, 0.3, 0.3].map((part) => Math.floor(room * part)), CHANGE_WIDTH];
  screen.gap();
  screen.section('BASELINE', [printable(comparison.baseline)]);
  screen.table(
    comparisonRows({ ...comparison, flags: [] }).map((row) =>
      row.map((cell, index) => wrap(cell, widths[index] ?? 1).join('\n')),
    ),
    widths,
  );
  // As table rows, long flag names would be broken in two.
  screen.section(
    'FLAGS',
    comparison.flags.map(({ worker, flag, before, after }) =>
      printable(`${flag} ${before ?? 'unset'} → ${after ?? 'unset'} on ${worker}`),
    ),
  );
}

export function renderText(report: GateReport, options: TerminalOptions): string {
  const screen = new Screen(options);
  const { red, green, yellow, dim } = screen.colours;
  const paints = { failed: red, inconclusive: yellow, waived: yellow, passed: green };
  for (const { id, status, message, differences, evidence } of report.results) {
    screen.section(LABELS[status], [printable(`${id}: ${message}`)], { paint: paints[status] });
    for (const line of diffLines(differences)) screen.indented(line, DETAIL_INDENT, line[0] === '-' ? red : green);
    for (const each of evidence) screen.indented(clip(quote(each), QUOTE_LENGTH), DETAIL_INDENT, dim);
    if (status !== 'passed') screen.gap();
  }
  if (report.comparison) showComparison(screen, report.comparison);
  screen.gap();
  for (const note of report.notes) screen.section('NOTE', [printable(note)]);
  screen.section('RESULT', [`${outcome(report).toUpperCase()} (${tally(report)})`], { paint: paints[report.status] });
  // A GitHub runner obeys these wherever a step prints them, and wrapping can move a log's `::` to a line's start.
  return screen
    .toString()
    .replace(/^( *):(?=:)/gm, '$1: ')
    .replaceAll('##[', '## [');
}
