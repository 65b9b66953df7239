import { printable } from '../../../text/safe-text.js';
import type { Report, Result } from '../report.js';
import { comparisonRows, details, LABELS, outcome, tally } from './phrases.js';

/** Besides markup, this breaks up what GitHub and GitLab would turn into a link or a mention. */
function escape(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]|~$#]|:(?=\/\/)|(?<=www)\./g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('@', '@&#8203;');
}

function table([heading = [], ...rows]: readonly string[][]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(escape).join(' | ')} |`;
  return [line(heading), line(heading.map(() => '---')), ...rows.map(line)].join('\n');
}

function detailBlock(result: Result): string[] {
  const text = details(result).join('\n');
  if (text === '') return [];
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [`### ${escape(result.id)}`, `${fence}${result.differences ? 'diff' : 'text'}\n${text}\n${fence}`];
}

export function renderMarkdown(report: Report): string {
  const { command, results, comparison, notes } = report;
  const blocks = [
    `## sgltriage ${command}: ${outcome(report)}`,
    `${tally(report)}.`,
    table([
      ['Result', command === 'test' ? 'Case' : 'Check', 'Finding'],
      ...results.map(({ status, id, message }) => [LABELS[status], id, message]),
    ]),
    ...results.flatMap(detailBlock),
    ...(comparison ? [`### Compared with ${escape(comparison.baseline)}`, table(comparisonRows(comparison))] : []),
    ...(notes.length > 0 ? ['### Notes', notes.map((note) => `- ${escape(note)}`).join('\n')] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
