import type { Analysis } from '../../../model/analysis.js';
import { clip } from '../../../text/wording.js';
import type { LabelledStep, NumberedIncident } from '../document/document.js';
import { stagesOf, UNKNOWN_CAUSE } from '../document/stages.js';
import { ROLE_NAMES, timeCell } from '../document/wording.js';

const LONGEST_LABEL = 140;
/** All but plain words and harmless punctuation, since Mermaid reads both HTML and Markdown in a label. */
const SPECIAL = /[^\p{L}\p{N} ,.;:()'=/…×÷_-]|:(?![ \d]|$)|(?<=www)\.|(?<![a-z\d])_|_(?![a-z\d])/giu;

function label(text: string): string {
  // Mermaid reads `$$` as mathematics even when it is encoded.
  return text.replace(/\$(?=\$)/g, '$ ').replace(SPECIAL, (character) => `#${character.codePointAt(0)};`);
}

export function mermaidChain({ chain: steps, rootCause }: NumberedIncident, analysis: Analysis): string[] {
  const { before, causes, after } = stagesOf(steps);
  const id = (step: LabelledStep | undefined): string => (step ? `step${steps.indexOf(step) + 1}` : 'unknown');
  const node = (step: LabelledStep): string => {
    const inferred = step.basis === 'inferred';
    const heading = [ROLE_NAMES[step.role], inferred ? 'inferred' : timeCell(step.time, analysis)].filter(Boolean);
    const style = inferred ? ':::inferred' : step.role === 'cause' ? ':::cause' : '';
    const lines = [`${heading.join(', ')}:`, ...(step.role === 'cause' ? [rootCause.title] : []), step.statement];
    return `${id(step)}["${lines.map((line) => label(clip(line, LONGEST_LABEL))).join('<br>')}"]${style}`;
  };
  const edge = (from: LabelledStep | undefined, to: LabelledStep | undefined): string =>
    `${id(from)} ${from?.basis === 'observed' && to?.basis === 'observed' ? '-->' : '-.->'} ${id(to)}`;
  // An inferred effect is there to explain the step after it.
  const origin = (index: number): LabelledStep | undefined =>
    after[index - 1]?.basis === 'inferred' ? after[index - 1] : causes.at(-1);
  const body = [
    ...steps.map(node),
    ...(causes.length === 0 ? [`unknown["${ROLE_NAMES.cause}:<br>${UNKNOWN_CAUSE}"]:::inferred`] : []),
    ...before.map((step) => edge(step, causes[0])),
    ...causes.slice(1).map((step, index) => edge(causes[index], step)),
    ...after.map((step, index) => edge(origin(index), step)),
    'classDef cause stroke:#cf222e,stroke-width:3px',
    'classDef inferred stroke-dasharray:5 5',
  ];
  return ['flowchart LR', ...body.map((line) => `  ${line}`)];
}
