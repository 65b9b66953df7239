import { citation, quotation } from '../../../print/phrases.js';
import type { Analysis } from '../../../model/analysis.js';
import { formatNumber } from '../../../text/wording.js';
import { composeReport } from '../content/compose.js';
import { code, spansOf, type Block, type Material, type Span, type Text } from '../document/document.js';
import { BLANK_TEXT } from '../document/wording.js';
import { codeBlock, codeSpan, escapeLineStart, escapeText } from './escape.js';
import { mermaidChain } from './mermaid.js';

const MOST_RANKS = 16;

function renderSpan(span: Span, analysis: Analysis): string {
  if (typeof span === 'string') return escapeText(span);
  switch (span.kind) {
    case 'code':
      return codeSpan(span.text);
    case 'strong':
      return `**${escapeText(span.text)}**`;
    case 'citation':
      return escapeText(citation(span.evidence, analysis));
    case 'link':
      return span.isTitle ? `[${escapeText(span.text)}](#${span.section})` : escapeText(span.text);
    case 'blank':
      return `_(${BLANK_TEXT})_`;
    default:
      return escapeText(span.text);
  }
}

function describeRanks(linesByRank: Record<string, number>): string {
  const ranks = Object.entries(linesByRank).map(([rank, lines]) => `${rank}: ${formatNumber(lines)}`);
  const rest = ranks.length > MOST_RANKS ? ` and ${formatNumber(ranks.length - MOST_RANKS)} more ranks` : '';
  return `${ranks.slice(0, MOST_RANKS).join(', ')}${rest}`;
}

function renderBlock(block: Block, depth: number, analysis: Analysis): string[] {
  const inline = (text: Text): string =>
    spansOf(text)
      .map((span) => renderSpan(span, analysis))
      .join('');
  const tableRow = (cells: readonly Text[]): string =>
    `| ${cells.map((cell) => inline(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  switch (block.kind) {
    case 'section':
      return [
        `${'#'.repeat(depth)} ${escapeText(block.title)}`,
        ...block.blocks.flatMap((inner) => renderBlock(inner, depth + 1, analysis)),
      ];
    case 'paragraph':
      return [escapeLineStart(inline(block.text))];
    case 'list':
      return [block.items.map((item) => `- ${escapeLineStart(inline(item))}`).join('\n')];
    case 'facts':
      return [
        block.items
          .map(([label, value]) => `- **${label}${label.endsWith('?') ? '' : ':'}** ${inline(value)}`)
          .join('\n'),
      ];
    case 'opinions':
      return [block.items.map(([label, value]) => `> **${label}:** ${inline(value)}`).join('\n>\n')];
    case 'table':
      return [[block.head, block.head.map(() => '---'), ...block.rows].map(tableRow).join('\n')];
    case 'command':
      return [codeBlock('sh', [block.text])];
    case 'excerpts':
      return [
        codeBlock(
          'text',
          block.lines.map((line) => `${citation(line, analysis)}: ${quotation(line)}`),
        ),
      ];
    case 'chain':
      return [codeBlock('mermaid', mermaidChain(block.incident, analysis))];
    case 'ranks': {
      const rows = block.workers.map(({ name, linesByRank }) => [code(name), describeRanks(linesByRank)]);
      return renderBlock({ kind: 'table', head: ['Worker', 'Error lines by rank'], rows }, depth, analysis);
    }
    case 'charts':
      return [];
  }
}

export function renderMarkdown(material: Material): string {
  const { kind, title, status, subtitle, sections } = composeReport({
    ...material,
    brief: !material.picked && material.incidents.length > 1,
  });
  return `${[
    `# ${kind}: ${escapeText(title)}`,
    `**${status.text}** · ${escapeText(subtitle)}`,
    ...sections.flatMap((section) => renderBlock(section, 2, material.analysis)),
  ].join('\n\n')}\n`;
}
