import { printable } from '../../../text/safe-text.js';
import type { Report, Result } from '../report.js';
import { details, LABELS, outcome, tally } from './phrases.js';

/** The runner decodes `%3A` only in properties, so in a message the two colons are parted instead. */
function escapeMessage(lines: readonly string[]): string {
  return lines
    .map((line) =>
      printable(line)
        .replaceAll('%', '%25')
        .replace(/:(?=:)/g, ': ')
        .replaceAll('##[', '## ['),
    )
    .join('%0A');
}

function command(level: string, properties: Record<string, string | number>, lines: readonly string[]): string {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${printable(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${pairs.join(',')}::${escapeMessage(lines)}`;
}

function placeOf({ file, evidence: [first] }: Result): Record<string, string | number> {
  if (file) return { file };
  return first && first.source !== '-' ? { file: first.source, line: first.line } : {};
}

/** Workflow commands, which GitHub Actions shows as annotations. */
export function renderAnnotations(report: Report): string {
  const annotations = report.results
    .filter(({ status }) => status !== 'passed')
    .map((result) =>
      command(
        result.status === 'waived' ? 'notice' : 'error',
        { ...placeOf(result), title: `${LABELS[result.status]} ${result.id}` },
        [result.message, ...details(result)],
      ),
    );
  const notes = report.notes.map((note) => command('warning', { title: 'sgltriage' }, [note]));
  return [...annotations, ...notes, `sgltriage ${report.command}: ${outcome(report)} (${tally(report)})\n`].join('\n');
}
