import { printable } from '../../privacy/safe-text.js';
import { plural } from '../../text/wording.js';
import type { GateReport, Result } from '../report.js';
import { describeRest, details, LABELS, outcome, tally } from './phrases.js';

/** GitHub shows this many annotations of each level for a step, and drops the others without a word. */
const MOST_SHOWN = 10;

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
  return first && first.source !== '-' && !first.documentId && !first.query
    ? { file: first.source, line: first.line }
    : {};
}

function annotations<Item>(
  level: string,
  items: Item[],
  annotate: (level: string, item: Item) => string,
  summarise: (rest: Item[]) => string,
): string[] {
  if (items.length <= MOST_SHOWN) return items.map((item) => annotate(level, item));
  const rest = command(level, { title: 'sgltriage' }, [summarise(items.slice(MOST_SHOWN - 1))]);
  return [...items.slice(0, MOST_SHOWN - 1).map((item) => annotate(level, item)), rest];
}

function ofResult(level: string, result: Result): string {
  const title = `${LABELS[result.status]} ${result.id}`;
  return command(level, { ...placeOf(result), title }, [result.message, ...details(result)]);
}

/** Workflow commands, which GitHub Actions shows as annotations. */
export function renderAnnotations(report: GateReport): string {
  const forResults = (level: string, statuses: Result['status'][]): string[] =>
    annotations(
      level,
      report.results.filter(({ status }) => statuses.includes(status)),
      ofResult,
      (rest) => describeRest(report, rest),
    );
  return [
    ...forResults('error', ['failed', 'inconclusive']),
    ...forResults('notice', ['waived']),
    ...annotations(
      'warning',
      report.notes,
      (level, note) => command(level, { title: 'sgltriage' }, [note]),
      ({ length }) => `And ${plural(length, 'more note')}.`,
    ),
    `sgltriage ${report.command}: ${outcome(report)} (${tally(report)})\n`,
  ].join('\n');
}
