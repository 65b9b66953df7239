// Wording that the formats of `check` and `test` share.
import type { Evidence } from '../../model/analysis.js';
import { printable } from '../../privacy/safe-text.js';
import { formatNumber } from '../../text/wording.js';
import type { Comparison, Difference, GateReport, Result } from '../report.js';

export const LABELS = { failed: 'FAIL', inconclusive: "CAN'T TELL", waived: 'WAIVED', passed: 'PASS' } as const;

export function countOf({ results }: GateReport, status: Result['status']): number {
  return results.filter((result) => result.status === status).length;
}

/** `2 failed, 5 passed`. */
export function tally(report: GateReport): string {
  return (Object.keys(LABELS) as Result['status'][])
    .filter((status) => countOf(report, status) > 0)
    .map((status) => `${formatNumber(countOf(report, status))} ${status}`)
    .join(', ');
}

/** Stands for the results that a capped format leaves out. */
export function describeRest(report: GateReport, results: Result[]): string {
  return `And ${formatNumber(results.length)} more (${tally({ ...report, results })}). The text, JSON and JUnit formats list them all.`;
}

export function outcome({ status }: GateReport): string {
  return status === 'inconclusive' ? 'too little evidence' : status;
}

export function quote({ source, line, text, documentId, query }: Evidence): string {
  if (query) return printable(`${text} (${query})`);
  if (documentId !== undefined) return printable(`_id ${documentId}: ${text}`);
  return printable(`${source === '-' ? 'line ' : `${source}:`}${line}: ${text}`);
}

export function diffLines(differences: readonly Difference[] = []): string[] {
  return differences
    .flatMap(({ key, expected, actual }) => [`- ${key}: ${expected}`, `+ ${key}: ${actual}`])
    .map(printable);
}

/** The lines below a result's message. */
export function details({ differences, evidence }: Result): string[] {
  return [...diffLines(differences), ...evidence.map(quote)];
}

/** The before/after table, heading first. */
export function comparisonRows({ rows, flags }: Comparison): string[][] {
  return [
    ['', 'before', 'after', 'change'],
    ...rows.map(({ label, before, after, change }) => [label, before, after, change]),
    ...flags.map(({ worker, flag, before, after }) => [
      `${flag} (${worker})`,
      ...[before, after].map((value) => String(value ?? 'unset')),
      '',
    ]),
  ].map((row) => row.map(printable));
}
