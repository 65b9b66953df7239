import { isMetricsSource } from '../../../model/metrics.js';
import type { Analysis, Evidence } from '../../../model/analysis.js';
import { describeRanks, clip, compareNames, formatNumber, plural, shellWord } from '../../../text/wording.js';
import {
  code,
  list,
  optionalSection,
  paragraph,
  section,
  spansOf,
  table,
  type Block,
  type Material,
  type NumberedIncident,
  type Section,
  type Text,
} from '../document/document.js';
import { leftOut } from '../document/wording.js';
import { CHANGES_SECTION, configChanges, configTable } from './config-changes.js';
import { unexplainedErrors } from './findings.js';
import { workerSection } from './workers.js';

const MOST_SOURCES = 40;
const MOST_RANKED = 20;
const MOST_REMARKS = 20;
const LONGEST_COMMAND = 20_000;

function citedIn(block: Block): Evidence[] {
  const inText = (text: Text): Evidence[] =>
    spansOf(text).flatMap((span) => (typeof span !== 'string' && span.kind === 'citation' ? span.evidence : []));
  switch (block.kind) {
    case 'section':
      return block.blocks.flatMap(citedIn);
    case 'paragraph':
      return inText(block.text);
    case 'list':
      return block.items.flatMap(inText);
    case 'table':
      return block.rows.flat().flatMap(inText);
    case 'chain':
      return block.incident.chain.flatMap(({ role, evidence }) => evidence.slice(0, role === 'cause' ? undefined : 1));
    default:
      return [];
  }
}

/** One line can be quoted twice, as when different flags are picked out of `server_args`. */
function excerpts(sections: readonly Section[]): Block[] {
  const distinct = new Map(
    sections.flatMap(citedIn).map((each) => [`${each.source}\n${each.line}\n${each.text}`, each]),
  );
  const lines = [...distinct.values()].sort((a, b) => compareNames(a.source, b.source) || a.line - b.line);
  return lines.length > 0
    ? [paragraph('Every line cited above, with keys masked and prompts cut off.'), { kind: 'excerpts', lines }]
    : [];
}

function causeExcerpts(featured: readonly NumberedIncident[]): Block[] {
  const lines = featured.flatMap(({ chain }) => chain.find(({ role }) => role === 'cause')?.evidence[0] ?? []);
  return [
    paragraph('For one incident in full, with every cited line, add --incident N.'),
    ...(lines.length > 0 ? [{ kind: 'excerpts' as const, lines }] : []),
  ];
}

function errorLines({ number, impact, chain }: NumberedIncident, isOneOfSeveral: boolean): Block[] {
  const { errorLines: lines, workers } = impact;
  if (lines === 0) return [];
  const ranked = workers.filter(({ linesByRank }) => Object.keys(linesByRank).length > 0);
  const tagged = ranked.flatMap(({ linesByRank }) => Object.values(linesByRank)).reduce((sum, each) => sum + each, 0);
  const cause = chain.find(({ role }) => role === 'cause')?.details;
  return [
    paragraph(
      `${isOneOfSeveral ? `Incident ${number}` : 'The incident'} left ${plural(lines, 'error line')}`,
      tagged > 0 && tagged < lines ? `, ${formatNumber(tagged)} of them with a rank's tag.` : '.',
      cause?.ranks ? ` Its root cause was reported by ${describeRanks(cause.ranks, cause.firstRank)}.` : '',
    ),
    ...(ranked.length > 0 ? [{ kind: 'ranks' as const, workers: ranked.slice(0, MOST_RANKED) }] : []),
    ...leftOut(ranked.length, MOST_RANKED, 'worker'),
  ];
}

function inputSection({ sources, notes, clock }: Analysis): Section {
  const rows = sources
    .toSorted((a, b) => Number(b.error !== null) - Number(a.error !== null) || compareNames(a.name, b.name))
    .slice(0, MOST_SOURCES)
    .map(({ name, lines, formats, error }) => [
      name === '-' ? 'standard input' : code(name),
      isMetricsSource({ formats }) ? '' : formatNumber(lines),
      formats.join(', '),
      error ?? '',
    ]);
  const remarks = [...clock.assumptions, ...notes.map(({ text }) => text)];
  return section(
    'Inputs',
    table(['Input', 'Lines', 'Format', 'Could not be read'], rows),
    leftOut(sources.length, MOST_SOURCES, 'input'),
    list(remarks.slice(0, MOST_REMARKS)),
    leftOut(remarks.length, MOST_REMARKS, 'remark'),
  );
}

export function appendix(body: readonly Section[], material: Material): Section {
  const { analysis, command, featured, brief } = material;
  const explainedAbove =
    analysis.verdict === 'inconclusive' || featured.some(({ unexplained }) => unexplained.length > 0);
  const tables = [
    ...optionalSection(CHANGES_SECTION.title, configTable(configChanges(analysis), analysis)).map((each) => ({
      ...each,
      ...CHANGES_SECTION,
    })),
    ...optionalSection(
      'Error lines and ranks',
      brief ? [] : featured.flatMap((incident) => errorLines(incident, featured.length > 1)),
    ),
    ...optionalSection('Other errors', explainedAbove ? [] : unexplainedErrors(analysis.unexplained)),
    ...(featured.length > 0 ? workerSection(material) : []),
  ];
  return section(
    'Appendix',
    tables,
    optionalSection('Log excerpts', brief ? causeExcerpts(featured) : excerpts([...body, ...tables])),
    inputSection(analysis),
    section(
      'Reproducing this report',
      analysis.sources.some(({ name }) => name === '-') ? paragraph('With the same log on standard input:') : [],
      { kind: 'command', text: clip(command.map(shellWord).join(' '), LONGEST_COMMAND) },
    ),
  );
}
