import type { Analysis } from '../../model/analysis.js';
import { citation, describeInput } from '../../print/phrases.js';
import { clip, plural } from '../../text/wording.js';
import type { Answer } from './answer.js';
import type { Rule } from '../../model/rule.js';
import { printable } from '../../privacy/safe-text.js';
import { Screen, wrap, type TerminalOptions } from '../../text/screen.js';

const HEADINGS: Record<Rule['kind'], string> = {
  cause: 'Causes',
  warning: 'Warnings',
  symptom: 'Symptoms (steps in a chain, never a root cause)',
};

export function renderCauseList(
  causes: readonly (Pick<Rule, 'title' | 'kind'> & { id: string })[],
  options: TerminalOptions,
): string {
  const screen = new Screen(options);
  const idWidth = Math.max(...causes.map(({ id }) => id.length));
  const titleWidth = Math.max(screen.width - idWidth - 4, 10);
  for (const [kind, heading] of Object.entries(HEADINGS)) {
    screen.indented(heading, 0, screen.colours.bold);
    const rows = causes
      .filter((cause) => cause.kind === kind)
      .map(({ id, title }) => [id, wrap(printable(title), titleWidth).join('\n')]);
    screen.table(rows, [idWidth, titleWidth]);
    screen.gap();
  }
  screen.indented('sgltriage explain ID shows a page.', 0);
  return screen.toString();
}

const LABELS = { found: 'FOUND', 'ruled-out': 'RULED OUT', unchecked: 'UNCHECKED' };
const SHOWN_OTHERS = 5;

export function renderAnswer(answer: Answer, analysis: Analysis, options: TerminalOptions): string {
  const screen = new Screen(options);
  const { dim } = screen.colours;
  screen.section(LABELS[answer.finding], [printable(answer.title)], { tag: answer.id });
  screen.section('WHY', [printable(answer.reason)]);
  for (const line of answer.evidence.slice(0, 3))
    screen.section('', [clip(printable(line.text), 200)], { tag: citation(line, analysis), paint: dim });
  const others = answer.incidents.filter(({ reason }) => reason !== answer.reason);
  screen.section('ALSO', [
    ...others.slice(0, SHOWN_OTHERS).map(({ finding, reason }) => `${LABELS[finding]}. ${printable(reason)}`),
    ...(others.length > SHOWN_OTHERS
      ? [`${plural(others.length - SHOWN_OTHERS, 'more incident')} in --format json.`]
      : []),
  ]);
  screen.section('READ', [describeInput(analysis)], { paint: dim });
  return screen.toString();
}

/** The pages use only headings, paragraphs, lists, code spans and links. */
export function renderPage(markdown: string, options: TerminalOptions): string {
  const screen = new Screen(options);
  for (const line of markdown.split('\n')) {
    const text = printable(line.replace(/\[([^\]]{1,100})\]\([^)]{1,200}\)/g, '$1').replaceAll('`', ''));
    if (text.startsWith('#')) {
      screen.gap();
      screen.indented(text.replace(/^#+ /, ''), 0, screen.colours.bold);
    } else if (text.startsWith('- '))
      wrap(text.slice(2), screen.width - 4).forEach((part, index) =>
        screen.indented(index === 0 ? `- ${part}` : part, index === 0 ? 2 : 4),
      );
    else if (text.trim() !== '') screen.indented(text, 2);
  }
  return screen.toString();
}
