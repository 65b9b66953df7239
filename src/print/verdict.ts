import { ZONE_ASSUMED } from '../time/zone.js';
import type { Analysis, Warning } from '../model/analysis.js';
import { Screen, type TerminalOptions } from '../text/screen.js';
import { clip, formatNumber, plural } from '../text/wording.js';
import { FEW_INCIDENTS } from './fleet-phrases.js';
import { describeUnexplained, showBriefly, showEvidence, showIncident, showTeamAdvice } from './incident.js';
import { showDifferences, showOverview } from './overview.js';
import { citation, describeInput, shortTime, skippedLines } from './phrases.js';

const SCREEN_LINES = 24;
const OVERVIEW_LINES = 40;
const WARNINGS = 3;

function showWarning(
  screen: Screen,
  warning: Warning,
  analysis: Analysis,
  withAdvice: boolean,
  verbose: boolean,
): void {
  const [evidence] = warning.evidence;
  const where = [
    analysis.workers.length > 1 ? warning.worker : '',
    warning.occurrences > 1 ? `${warning.occurrences} episodes` : '',
    // Other warnings are about what happened. This one is about when.
    warning.id === 'slower-than-before' && warning.start ? `from ${shortTime(warning.start, analysis.clock)}` : '',
    evidence ? citation(evidence, analysis) : '',
  ];
  screen.section('WARNING', [`${clip(warning.summary, verbose ? 500 : 200)} (${where.filter(Boolean).join(', ')})`], {
    paint: screen.colours.yellow,
    tag: warning.id,
  });
  if (verbose) showEvidence(screen, warning.evidence, analysis);
  if (withAdvice)
    screen.section(
      'DO',
      warning.actions.slice(0, verbose ? undefined : 1).map(({ text }) => text),
    );
  if (withAdvice && !verbose) showTeamAdvice(screen, warning);
}

function showDoubts(screen: Screen, analysis: Analysis, verbose: boolean): void {
  const { verdict, doubts, workers, sample, unexplained } = analysis;
  const shown = verbose ? doubts : doubts.slice(0, WARNINGS);
  const more = doubts.length > shown.length ? [`and ${doubts.length - shown.length} more (see --verbose)`] : [];
  const paint = screen.colours.yellow;
  const reasons = [...shown.map(({ reason }) => reason), ...more];
  if (verdict === 'incident') return screen.section('INCOMPLETE', reasons, { paint });

  screen.section("CAN'T TELL", reasons, { paint });
  const [lastWords] = doubts.find(({ id }) => id === 'not-ready')?.evidence ?? [];
  if (lastWords) screen.section('LAST WORDS', [`${clip(lastWords.text, 200)} (${citation(lastWords, analysis)})`]);
  if (sample) screen.section('SAMPLE', [sample]);
  if (sample) screen.section('EXPECTED', ['[2026-06-18 20:08:02 TP0] Prefill batch, #new-seq: 1, …']);
  if (unexplained.length > 0)
    screen.section(
      'UNEXPLAINED',
      unexplained.slice(0, 5).map((each) => describeUnexplained(each, analysis)),
    );
  const steps = [...new Set(shown.map(({ next }) => next))].filter(Boolean);
  if (steps.length > 0) screen.section('DO', steps);
  if (workers.length === 0) screen.section('TRY', ["journalctl -a -u 'sglang-*' --since -1h | sgltriage"]);
}

function describeWork({ totals, workers }: Analysis): string {
  if (workers.every(({ role }) => role === 'router'))
    return "A router logs an abandoned stream as a success, so add the servers' logs to be sure.";
  // Batches that were rebuilt from scrapes are not the server's own count.
  const work = workers.some(({ metrics }) => metrics?.giveLoad)
    ? plural(totals.requests, 'request')
    : `${plural(totals.prefillBatches, 'prefill batch', 'prefill batches')}, ${plural(totals.decodeBatches, 'decode batch', 'decode batches')}`;
  return `${work}, peak queue ${formatNumber(totals.peakQueue)}.`;
}

function showQuiet(screen: Screen, analysis: Analysis): void {
  const { verdict, warnings } = analysis;
  const where = skippedLines(analysis) > 0 ? ' in the lines fetched' : '';
  const { green, yellow } = screen.colours;
  const work = describeWork(analysis);
  if (verdict === 'healthy')
    screen.section('HEALTHY', [`No incident and no warning${where}. ${work}`], { paint: green });
  else
    screen.section('DEGRADED', [`No incident, ${plural(warnings.length, 'warning')}${where}. ${work}`], {
      paint: yellow,
    });
}

function showWorkers(screen: Screen, { workers }: Analysis): void {
  const figure = (value: number | undefined, unit = ''): string =>
    value === undefined ? '-' : `${formatNumber(value)}${unit}`;
  screen.section(
    'WORKERS',
    workers.map(
      ({ name, role, health, restarts, peakQueue, peakBacklogSeconds, peakKvUsage, requests, failedRequests }) =>
        `${name} (${role}): ${health}, ${plural(requests, 'request')}, ${formatNumber(failedRequests)} failed, ${plural(restarts, 'restart')}` +
        (peakQueue
          ? `; peak queue ${figure(peakQueue.value)}, backlog ${figure(peakBacklogSeconds?.value, ' s')}, KV usage ${peakKvUsage?.value.toFixed(2) ?? '-'}`
          : ''),
    ),
  );
}

/** The verdict on one screen, or with `verbose` all of it with every line of evidence. */
export function renderTerminal(analysis: Analysis, options: TerminalOptions): string {
  if (options.verbose) return render(analysis, options, Infinity);
  const isOverview = analysis.incidents.length > FEW_INCIDENTS;
  const fits = (text: string): boolean => text.split('\n').length <= (isOverview ? OVERVIEW_LINES : SCREEN_LINES) + 1;
  for (let rows = isOverview ? OVERVIEW_LINES : 1; ; rows--) {
    const text = render(analysis, options, rows);
    // Blank lines are the first thing to give up for a screen that fits.
    const tight = fits(text) ? text : text.replaceAll('\n\n', '\n');
    if (fits(tight) || rows === 1) return tight;
  }
}

/** `rows` limits the lists of an overview. */
function render(analysis: Analysis, options: TerminalOptions, rows: number): string {
  const { verbose = false } = options;
  const { verdict, doubts, incidents, warnings, notes, clock, unexplained, workers } = analysis;
  const screen = new Screen(options);
  if (verdict === 'inconclusive') showDoubts(screen, analysis, verbose);
  else if (verdict !== 'incident') showQuiet(screen, analysis);

  const isOverview = incidents.length > FEW_INCIDENTS;
  if (isOverview) showOverview(screen, analysis, rows);
  // A worker that is still broken leads with its latest cause.
  const isLatest = ({ number }: { number: number }): number =>
    Number(analysis.fleet.broken.some(({ incident }) => incident === number));
  const shownIncidents = verbose || !isOverview ? incidents.toSorted((a, b) => isLatest(b) - isLatest(a)) : [];
  shownIncidents.forEach((incident, index) => {
    screen.gap();
    if (isOverview) screen.section('INCIDENT', [`#${incident.number}`]);
    if (index === 0 || verbose) showIncident(screen, incident, analysis, verbose);
    else showBriefly(screen, incident, analysis);
  });
  if (!isOverview) showDifferences(screen, analysis.fleet, verbose ? Infinity : WARNINGS);
  const shownWarnings = verbose ? warnings : warnings.slice(0, isOverview ? 0 : incidents.length > 0 ? 1 : WARNINGS);
  shownWarnings.forEach((warning, index) =>
    showWarning(screen, warning, analysis, verbose || (index === 0 && verdict === 'degraded'), verbose),
  );
  const hidden = [...new Set(warnings.slice(shownWarnings.length).map(({ id }) => id))];
  if (hidden.length > 0) screen.section(isOverview ? 'WARNINGS' : 'MORE', [`${hidden.join(', ')} (see --verbose)`]);

  if (verbose && verdict !== 'inconclusive' && unexplained.length > 0)
    screen.section(
      'UNEXPLAINED',
      unexplained.map((each) => describeUnexplained(each, analysis)),
    );
  if (verbose && workers.length > 0) showWorkers(screen, analysis);
  if (verdict === 'incident' && doubts.length > 0) showDoubts(screen, analysis, verbose);
  const told = new Set(doubts.map(({ reason }) => reason));
  const assumptions = clock.assumptions.filter((text) => verbose || text !== ZONE_ASSUMED);
  const remarks = [...notes.map(({ text }) => text).filter((text) => !told.has(text)), ...assumptions];
  const shownRemarks = isOverview ? remarks.slice(0, Math.ceil(rows / 3)) : remarks;
  if (shownRemarks.length < remarks.length)
    shownRemarks.push(`and ${plural(remarks.length - shownRemarks.length, 'more note')} (see --verbose)`);
  if (remarks.length > 0) screen.section('NOTE', shownRemarks, { paint: screen.colours.dim });
  screen.section('READ', [describeInput(analysis)], { paint: screen.colours.dim });
  return screen.toString();
}
