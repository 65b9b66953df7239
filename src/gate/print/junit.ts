import { printable } from '../../privacy/safe-text.js';
import type { GateReport, Result } from '../report.js';
import { comparisonRows, countOf, details } from './phrases.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ELEMENTS = { failed: 'failure', inconclusive: 'error', waived: 'skipped' } as const;

/** XML 1.0 has no way to write most control characters, or half of a surrogate pair. */
function escape(text: string): string {
  return printable(text)
    .replace(/\p{Surrogate}/gu, '\ufffd')
    .replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character);
}

function testCase(result: Result, name: string, suite: string): string {
  const { status, message } = result;
  const open = `    <testcase classname="${suite}" name="${escape(name)}"`;
  if (status === 'passed') return `${open}/>`;
  const element = ELEMENTS[status];
  const body = [message, ...details(result)].map(escape).join('\n');
  return `${open}>\n      <${element} message="${escape(message)}">${body}</${element}>\n    </testcase>`;
}

export function renderJunit(report: GateReport): string {
  const { command, results, comparison, notes } = report;
  const suite = `sgltriage.${command}`;
  const counts = `tests="${results.length}" failures="${countOf(report, 'failed')}" errors="${countOf(report, 'inconclusive')}"`;
  // GitLab shows only one of several cases with the same name.
  const seen = new Map<string, number>();
  const cases = results.map((result) => {
    const number = (seen.get(result.id) ?? 0) + 1;
    seen.set(result.id, number);
    return testCase(result, number > 1 ? `${result.id} (${number})` : result.id, suite);
  });
  const remarks = [...(comparison ? comparisonRows(comparison).map((row) => row.join(' | ')) : []), ...notes];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite name="${suite}" ${counts} skipped="${countOf(report, 'waived')}">`,
    ...cases,
    ...(remarks.length > 0 ? [`    <system-out>${remarks.map(escape).join('\n')}</system-out>`] : []),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}
