// The lists that an incident and a health report have in common.
import type { Analysis, Unexplained } from '../../../model/analysis.js';
import { capitalised, clip, formatNumber } from '../../../text/wording.js';
import {
  cite,
  code,
  optionalSection,
  paragraph,
  strong,
  table,
  type Block,
  type Section,
} from '../document/document.js';
import { claim, leftOut } from '../document/wording.js';
import { oneRankRemark } from './workers.js';

const MOST_WARNINGS = 12;
const MOST_ERRORS = 8;
const BATCH_LINE = /(?:Prefill|Decode) batch/;

export function unexplainedErrors(errors: readonly Unexplained[]): Block[] {
  if (errors.length === 0) return [];
  const rows = errors
    .slice(0, MOST_ERRORS)
    .map(({ template, count, worker, evidence }) => [
      code(clip(template, 160)),
      formatNumber(count),
      code(worker),
      cite(evidence),
    ]);
  return [
    paragraph('No rule knows these errors. The earliest comes first, and N stands for a number.'),
    ...table(['Error', 'Lines', 'Worker', 'Source'], rows),
    ...leftOut(errors.length, MOST_ERRORS, 'error'),
  ];
}

export function warningSection(analysis: Analysis): Section[] {
  const { warnings } = analysis;
  const rows = warnings
    .slice(0, MOST_WARNINGS)
    .map(({ id, title, summary, worker, occurrences, evidence, actions: [action] }) => [
      [
        strong(title),
        ' on ',
        code(worker),
        occurrences > 1 ? `, ${formatNumber(occurrences)} times (` : ' (',
        code(id),
        '). ',
        ...claim(capitalised(summary.replace(`${title}: `, '')), evidence[0]),
      ],
      action ? [action.text, ' ', strong('Verify:'), ` ${action.verify}`] : '',
    ]);
  return optionalSection(
    'Warnings',
    table(['Warning', 'What to do'], rows),
    leftOut(warnings.length, MOST_WARNINGS, 'warning'),
    oneRankRemark(
      analysis,
      warnings
        .slice(0, MOST_WARNINGS)
        .flatMap(({ worker, evidence }) => (BATCH_LINE.test(evidence[0]?.text ?? '') ? worker : [])),
    ),
  );
}
