import { citation, quotation } from '../../../print/phrases.js';
import type { Analysis } from '../../../model/analysis.js';
import { capitalised, listed, plural } from '../../../text/wording.js';
import type { LabelledStep, NumberedIncident } from '../document/document.js';
import { stagesOf, UNKNOWN_CAUSE } from '../document/stages.js';
import { ROLE_NAMES, timeCell } from '../document/wording.js';
import { markup, prose, type Markup } from './markup.js';

const MOST_OTHERS = 2;

function stepBox(step: LabelledStep, causeTitle: string, analysis: Analysis): Markup {
  const { label, role, basis, time, worker, otherWorkers, statement, evidence } = step;
  const [first] = evidence;
  const lines = evidence.map((line) => markup`<dt>${citation(line, analysis)}</dt><dd>${quotation(line)}</dd>`);
  const source = !first
    ? 'no log line'
    : evidence.every(({ query }) => query)
      ? 'metrics'
      : step.lines > evidence.length
        ? `${evidence.length} of ${plural(step.lines, 'log line')}`
        : evidence.length > 1
          ? plural(evidence.length, 'log line')
          : citation(first, analysis);
  return markup`<li><details class="step ${role} ${basis}" id="step-${label}"><summary>
<span class="step-head"><span class="pin ${role}">${label}</span> <b>${ROLE_NAMES[role]}</b> <span class="when">${basis === 'inferred' ? 'inferred' : timeCell(time, analysis)}</span></span>
${role === 'cause' ? markup`<strong class="step-text">${causeTitle}</strong>` : ''}
<span class="step-text">${prose(capitalised(statement))}</span>
<span class="step-foot"><span>${otherWorkers.length > MOST_OTHERS ? `${worker} and ${otherWorkers.length} others` : listed([worker, ...otherWorkers])}</span> <span class="opener">${source}</span></span></summary>
${first ? markup`<dl class="log">${lines}</dl>` : markup`<p>No line states this. It is inferred from the steps around it.</p>`}</details></li>`;
}

/** Boxes and connectors are plain elements, so the diagram wraps, prints and opens without a script. */
export function chainDiagram({ chain, rootCause }: NumberedIncident, analysis: Analysis): Markup {
  const stages = Object.entries(stagesOf(chain)).map(([name, members]) => {
    if (members.length > 0)
      return markup`<ol class="stage ${name}">${members.map((step) => stepBox(step, rootCause.title, analysis))}</ol>`;
    return name === 'causes'
      ? markup`<ol class="stage causes"><li><div class="step unknown inferred"><span class="step-head"><b>${ROLE_NAMES.cause}</b></span>${UNKNOWN_CAUSE}</div></li></ol>`
      : '';
  });
  return markup`<div class="chain">${stages}</div>`;
}
