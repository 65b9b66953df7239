import { citation, quotation } from '../../../print/phrases.js';
import type { Analysis, Evidence, Incident } from '../../../model/analysis.js';
import { formatNumber } from '../../../text/wording.js';
import { spansOf, type Block, type Material, type Span, type Text } from '../document/document.js';
import { BLANK_TEXT } from '../document/wording.js';
import { chainDiagram } from './chain.js';
import { chartSection } from './charts.js';
import { curveSection } from './curve.js';
import { markup, prose, type Markup } from './markup.js';

const MOST_RANKS = 16;

function anchorOf({ source, line }: Evidence, { sources }: Analysis): string {
  const names = sources.map(({ name }) => name).sort();
  return `log-${names.indexOf(source) + 1}-${line}`;
}

function renderSpan(span: Span, analysis: Analysis): Markup {
  if (typeof span === 'string') return prose(span);
  switch (span.kind) {
    case 'code':
      return markup`<code>${span.text}</code>`;
    case 'strong':
      return markup`<strong>${prose(span.text)}</strong>`;
    case 'state':
      return markup`<span class="badge ${span.tone}">${span.text}</span>`;
    case 'link':
      return markup`<a href="#${span.section}">${span.text}</a>`;
    case 'citation':
      return markup`<a class="cite" href="#${anchorOf(span.evidence, analysis)}">${citation(span.evidence, analysis)}</a>`;
    case 'blank':
      return markup`<span class="blank">${BLANK_TEXT}</span>`;
  }
}

function rankBars(workers: Incident['impact']['workers']): Markup {
  const most = workers.flatMap(({ linesByRank }) => Object.values(linesByRank)).reduce((a, b) => Math.max(a, b), 1);
  const groups = workers.map(({ name, linesByRank }) => {
    const ranks = Object.entries(linesByRank);
    const busiest = ranks.toSorted(([, a], [, b]) => b - a).slice(0, MOST_RANKS);
    const bars = ranks
      .filter((rank) => busiest.includes(rank))
      .map(
        ([rank, lines]) =>
          markup`<span>${rank}</span><i style="width:${Math.ceil((100 * lines) / most)}%"></i><span>${formatNumber(lines)}</span>`,
      );
    const cut = ranks.length > MOST_RANKS ? `, the top ${MOST_RANKS} of ${formatNumber(ranks.length)} ranks` : '';
    return markup`<div><code>${name}</code>${cut}<div class="bars">${bars}</div></div>`;
  });
  return markup`<figure class="ranks"><figcaption>Error lines by rank</figcaption><div>${groups}</div></figure>`;
}

function excerpts(lines: readonly Evidence[], analysis: Analysis): Markup {
  const quoted = lines.map((line, index) => {
    const previous = lines[index - 1];
    const heading =
      previous?.source === line.source && previous.line === line.line
        ? ''
        : markup`<dt id="${anchorOf(line, analysis)}">${citation(line, analysis)}</dt>`;
    return markup`${heading}<dd>${quotation(line)}</dd>\n`;
  });
  return markup`<dl class="log excerpts">${quoted}</dl>`;
}

export function renderBlock(block: Block, depth: number, material: Material): Markup {
  const { analysis } = material;
  const inline = (text: Text): Markup[] => spansOf(text).map((span) => renderSpan(span, analysis));
  switch (block.kind) {
    case 'section': {
      const render = (isCharts: boolean): Markup[] =>
        block.blocks
          .filter(({ kind }) => (kind === 'charts') === isCharts)
          .map((inner) => renderBlock(inner, depth + 1, material));
      // The charts have a heading of their own, so they follow the section that holds their place.
      return markup`<section${block.id ? markup` id="${block.id}"` : ''}><h${depth}>${block.title}</h${depth}>\n${render(false)}</section>\n${render(true)}`;
    }
    case 'paragraph':
      return markup`<p${block.lead ? markup` class="lead"` : ''}>${inline(block.text)}</p>\n`;
    case 'list':
      return markup`<ul>${block.items.map((item) => markup`<li>${inline(item)}</li>`)}</ul>\n`;
    case 'facts':
    case 'opinions':
      return markup`<dl class="${block.kind}">${block.items.map(([label, value]) => markup`<div><dt>${label}</dt><dd>${inline(value)}</dd></div>`)}</dl>\n`;
    case 'table': {
      const rows = block.rows.map(
        (row) =>
          markup`<tr>${row.map((cell, column) => markup`<td data-label="${block.head[column] ?? ''}">${inline(cell)}</td>`)}</tr>\n`,
      );
      return markup`<div class="table"><table><thead><tr>${block.head.map((label) => markup`<th>${label}</th>`)}</tr></thead><tbody>${rows}</tbody></table></div>\n`;
    }
    case 'command':
      return markup`<pre>${block.text}</pre>\n`;
    case 'excerpts':
      return excerpts(block.lines, analysis);
    case 'chain':
      return chainDiagram(block.incident, analysis);
    case 'ranks':
      return rankBars(block.workers);
    case 'charts':
      return markup`${chartSection(material)}${curveSection(material)}`;
  }
}
