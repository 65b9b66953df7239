import type { Analysis, Evidence, Incident, Step, Unexplained } from '../model/analysis.js';
import { groupBy } from '../util/group-by.js';
import { wrap, type Screen } from '../text/screen.js';
import { capitalised, clip, formatNumber } from '../text/wording.js';
import { describeLatency, describeWaste } from './measured.js';
import { citation, describeImpact, describeRestart, describeState, headline, shortTime, sparkline } from './phrases.js';

const ROLE_LABELS: Record<Step['role'], string> = {
  trigger: 'trigger',
  contributing: 'factor',
  cause: 'cause',
  effect: 'effect',
  symptom: 'symptom',
};
const NARROWEST_SUMMARY = 24;

/** Lines that differ only in stamps, ids and counts say one thing. In a batch line the figures are the point. */
function wordingOf({ source, text, query }: Evidence): string {
  return `${source} ${text.includes(query ? ' running, ' : '#running-req') ? text : text.replace(/[\da-f]{8,}|\d+/g, '0')}`;
}

export function showEvidence(screen: Screen, evidence: readonly Evidence[], analysis: Analysis): void {
  for (const [quote, ...alike] of groupBy(evidence, wordingOf).values()) {
    if (!quote) continue;
    screen.indented(`${citation(quote, analysis)}: ${quote.text}`, 6, screen.colours.dim);
    if (quote.query) screen.link('', screen.colours.dim(quote.query));
    const places = alike
      .filter(({ query }) => !query)
      .sort((a, b) => a.line - b.line)
      .map((each) => (each.documentId ? citation(each, analysis) : each.line));
    if (places.length > 0)
      screen.indented(
        `and ${places.length} more like it (${places.length > 1 ? 'lines' : 'line'} ${places.join(', ')})`,
        8,
        screen.colours.dim,
      );
  }
}

function showLeadUp(screen: Screen, { leadUp, rootCause }: Incident, analysis: Analysis): void {
  if (leadUp.length === 0) return;
  screen.section('JUST BEFORE', [`on ${rootCause.worker}, oldest first`]);
  for (const { note, evidence } of leadUp) {
    showEvidence(screen, [evidence], analysis);
    if (note) screen.indented(`^ ${note}`, 6, screen.colours.yellow);
  }
  screen.gap();
}

/** The first screen leaves out what only restates another step, down to a handful. */
function keySteps(chain: readonly Step[], most: number): Step[] {
  const leading = chain.filter(({ role }) => role === 'trigger' || role === 'cause');
  const rest = chain.filter(({ role }) => role === 'effect' || role === 'symptom');
  const interest = ({ id }: Step): number => (id === 'crash-loop' ? 2 : id === 'process-died' ? 0 : 1);
  const kept = rest.sort((a, b) => interest(b) - interest(a)).slice(0, most - leading.length);
  return chain.filter((step) => leading.includes(step) || kept.includes(step));
}

function showChain(screen: Screen, steps: readonly Step[], analysis: Analysis, verbose: boolean): void {
  const { dim, bold } = screen.colours;
  const times = steps.map(({ time }) => (time ? shortTime(time, analysis.clock) : ''));
  const citations = steps.map(({ basis, evidence: [first] }) =>
    basis === 'observed' && first ? citation(first, analysis) : 'inferred',
  );
  const timeWidth = Math.max(...times.map(({ length }) => length));
  const citationWidth = Math.min(Math.max(...citations.map(({ length }) => length)), 24);
  const summaryWidth = screen.width - (timeWidth > 0 ? timeWidth + 2 : 0) - 9 - 2 - (citationWidth + 2);

  steps.forEach((step, index) => {
    const [time = '', cited = ''] = [times[index], citations[index]];
    const summary = verbose
      ? `${step.summary} [${step.worker}]`
      : clip(step.summary, step.role === 'cause' || step.role === 'trigger' ? 330 : 140);
    const paint = step.role === 'cause' ? bold : String;
    if (summaryWidth < NARROWEST_SUMMARY)
      screen.indented(`${time} ${ROLE_LABELS[step.role]}: ${summary} (${cited})`.trim(), 2, paint);
    else {
      const cells = [
        [dim(time)],
        [paint(ROLE_LABELS[step.role])],
        wrap(summary, summaryWidth).map((line) => paint(line)),
        wrap(cited, citationWidth).map(dim),
      ];
      const from = timeWidth > 0 ? 0 : 1;
      screen.beside(cells.slice(from), [timeWidth, 7, summaryWidth, citationWidth].slice(from));
    }
    if (verbose) showEvidence(screen, step.evidence, analysis);
  });
}

export function describeUnexplained({ template, count, ranks, evidence }: Unexplained, analysis: Analysis): string {
  return `${formatNumber(count)}× ${clip(template, 160)} (${ranks.length > 0 ? `${clip(ranks.join(', '), 40)}; ` : ''}${citation(evidence, analysis)})`;
}

export function showTeamAdvice(screen: Screen, { team }: Pick<Incident, 'team'>): void {
  if (team?.advice) screen.section('YOUR TEAM', [team.advice]);
  if (team?.runbook) screen.link('RUNBOOK', team.runbook);
}

/** Causes that share a reason share a line. */
function grouped(items: readonly { title: string; why: string }[]): string {
  const byReason = [...groupBy(items, ({ why }) => why)];
  return byReason.map(([why, causes]) => `${causes.map(({ title }) => title).join(', ')}: ${why}`).join(' · ');
}

export function showIncident(screen: Screen, incident: Incident, analysis: Analysis, verbose: boolean): void {
  const { red, green, yellow, bold } = screen.colours;
  const { rootCause, state, chain, backlog, actions, ruledOut, unchecked, unexplained } = incident;
  screen.section('ROOT CAUSE', [headline(incident)], { paint: (text) => bold(red(text)), tag: rootCause.id });
  screen.section('STATE', [describeState(incident, analysis.clock)], {
    paint: { ongoing: red, recovered: green, unknown: yellow }[state],
  });
  screen.section('RESTART', [describeRestart(incident)]);
  const { impact } = incident;
  screen.section(
    'IMPACT',
    [describeImpact(incident), ...describeLatency(impact), describeWaste(impact)].filter(Boolean),
  );
  if (verbose) showEvidence(screen, impact.measured?.evidence ?? [], analysis);
  screen.gap();
  showChain(screen, verbose ? chain : keySteps(chain, 4), analysis, verbose);
  if (backlog) screen.indented(`backlog ${sparkline(backlog.seconds)} peak ${formatNumber(backlog.peakSeconds)} s`, 2);
  screen.gap();
  if (verbose) showLeadUp(screen, incident, analysis);
  if (unexplained.length > 0)
    screen.section(
      'UNEXPLAINED',
      unexplained.slice(0, verbose ? undefined : 3).map((each) => describeUnexplained(each, analysis)),
    );
  screen.section(
    'DO',
    verbose
      ? actions.flatMap(({ text, verify }, index) => [`${index + 1}. ${text}`, `Verify: ${verify}`])
      : actions.slice(0, rootCause.confidence === 'probable' ? 2 : 1).map(({ text }) => text),
  );
  if (!verbose) showTeamAdvice(screen, incident);
  if (ruledOut.length > 0)
    screen.section('RULED OUT', [grouped(ruledOut.map(({ title, reason }) => ({ title, why: reason })))]);
  if (unchecked.length > 0)
    screen.section('UNCHECKED', [grouped(unchecked.map(({ title, needs }) => ({ title, why: needs })))]);
}

/** A further incident, when the first has had the screen. */
export function showBriefly(screen: Screen, incident: Incident, analysis: Analysis): void {
  const cause = incident.chain.find(({ role }) => role === 'cause') ?? incident.chain[0];
  const [evidence] = cause?.evidence ?? [];
  screen.section('ALSO', [headline(incident)], { paint: screen.colours.bold, tag: incident.rootCause.id });
  screen.section('', [
    `${clip(cause?.summary ?? '', 120)}${evidence ? ` (${citation(evidence, analysis)})` : ''}. ${capitalised(describeImpact(incident))}. ${describeState(incident, analysis.clock)}`,
  ]);
}
