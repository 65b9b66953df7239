// The lists that an incident and a health report have in common.
import type { Action, Analysis, Unexplained } from '../../../model/analysis.js';
import { clip, formatNumber } from '../../../text/wording.js';
import { BLANK, cite, code, optionalSection, paragraph, strong, table, type Block, type Section } from '../document.js';
import { capitalised, claim, leftOut } from '../wording.js';

const MOST_WARNINGS = 12;
const MOST_ERRORS = 8;

export function actionTable(actions: readonly Action[]): Block[] {
  return table(
    ['Action', 'How to verify', 'Owner'],
    actions.map(({ text, verify }) => [text, verify, BLANK]),
  );
}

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

export function warningSection({ warnings }: Analysis): Section[] {
  const rows = warnings
    .slice(0, MOST_WARNINGS)
    .map(({ id, summary, worker, occurrences, evidence, actions: [action] }) => [
      [
        ...claim(capitalised(summary), evidence[0]),
        ' On ',
        code(worker),
        occurrences > 1 ? `, ${formatNumber(occurrences)} times; ` : '; ',
        code(id),
        '.',
      ],
      action ? [action.text, ' ', strong('Verify:'), ` ${action.verify}`] : '',
    ]);
  return optionalSection(
    'Warnings',
    table(['Warning', 'What to do'], rows),
    leftOut(warnings.length, MOST_WARNINGS, 'warning'),
  );
}
