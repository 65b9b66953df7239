// One screen for many incidents.
import type { Analysis, Fleet, Incident } from '../model/analysis.js';
import { wrap, type Screen } from '../text/screen.js';
import { clip, formatNumber, plural } from '../text/wording.js';
import { describeBroken, describeDifferences, describeFleet, failedIn } from './fleet-phrases.js';
import { showTeamAdvice } from './incident.js';
import { citation, describeRestart, shortTime } from './phrases.js';

const DIFFERENCES_OF_ONE = 3;
/** Enough numbers to open the worst few of a group. */
const NUMBERS_SHOWN = 4;
/** A user's rule can advise at any length, and the lists must keep their room. */
const LONGEST_ADVICE = 400;

function more(screen: Screen, count: number, noun: string): void {
  if (count > 0)
    screen.section('', [`and ${plural(count, `more ${noun}`)} (see --verbose)`], { paint: screen.colours.dim });
}

function showAdvice(screen: Screen, incident: Incident, label: string): void {
  const [action] = incident.actions;
  if (action) screen.section('DO', [label + clip(action.text, LONGEST_ADVICE)]);
  const { team } = incident;
  showTeamAdvice(screen, { team: team && { ...team, advice: team.advice && clip(team.advice, LONGEST_ADVICE) } });
}

function showBroken(screen: Screen, analysis: Analysis, rows: number): void {
  const { fleet, incidents } = analysis;
  const { bold, red } = screen.colours;
  fleet.broken.slice(0, rows).forEach((broken, index) => {
    const incident = incidents[broken.incident - 1] as Incident;
    const { title, confidence, id } = incident.rootCause;
    const [evidence] = (incident.chain.find(({ role }) => role === 'cause') ?? incident.chain[0])?.evidence ?? [];
    const cause = `${title}${confidence === 'probable' ? ' (probable)' : ''}`;
    screen.section('BROKEN', [`#${incident.number} ${broken.worker}: ${cause}`], {
      paint: (text) => bold(red(text)),
      tag: id,
    });
    screen.section('', [`${describeBroken(broken, analysis)}${evidence ? ` (${citation(evidence, analysis)})` : ''}`]);
    if (index > 0) return;
    screen.section('RESTART', [describeRestart(incident)]);
    showAdvice(screen, incident, '');
  });
  more(screen, fleet.broken.length - rows, 'broken worker');
}

function showGroups(screen: Screen, { fleet, clock }: Analysis, rows: number): void {
  const cells = fleet.groups.slice(0, rows).map((group) => {
    const { incidents, worker, title, last } = group;
    return [
      worker,
      title,
      formatNumber(incidents.length),
      failedIn(group),
      last ? shortTime(last, clock).replace(/(?<= \d\d:\d\d):\d\d$/, '') : '-',
      incidents.length > NUMBERS_SHOWN ? `#${incidents[0]},…` : `#${incidents.join(',')}`,
    ];
  });
  const table = [['worker', 'cause', 'times', 'failed', 'last', 'incident'], ...cells];
  const widths = (table[0] as string[]).map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  // The worker and the cause share what the figures leave, and wrap within it.
  const [worker = 0, cause = 0, ...figures] = widths;
  const room = Math.max(screen.width - figures.reduce((sum, width) => sum + width + 2, 4), 12);
  const causeWidth = Math.min(cause, Math.max(room - worker, room >> 1));
  const fitted = [Math.min(worker, room - causeWidth), causeWidth, ...figures];
  screen.table(
    table.map((row, index) =>
      row.map((cell, column) =>
        wrap(cell, fitted[column] as number)
          .map(index === 0 ? screen.colours.dim : String)
          .join('\n'),
      ),
    ),
    fitted,
  );
  more(screen, fleet.groups.length - rows, 'row');
}

export function showDifferences(screen: Screen, fleet: Fleet, rows: number): void {
  const sentences = describeDifferences(fleet, rows < Infinity ? DIFFERENCES_OF_ONE : Infinity);
  if (sentences.length > 0) screen.section('DIFFERS', sentences.slice(0, rows), { paint: screen.colours.yellow });
  more(screen, sentences.length - rows, 'worker');
}

/** `rows` is the most that the table has. The other lists get a third as many. */
export function showOverview(screen: Screen, analysis: Analysis, rows: number): void {
  const { fleet, incidents } = analysis;
  screen.section('FLEET', [describeFleet(analysis)], { paint: screen.colours.bold });
  screen.gap();
  showBroken(screen, analysis, Math.ceil(rows / 3));
  screen.gap();
  showGroups(screen, analysis, rows);
  screen.gap();
  showDifferences(screen, fleet, Math.ceil(rows / 3));
  const first = incidents[(fleet.groups[0]?.incidents[0] ?? 0) - 1];
  if (first && fleet.broken.length === 0)
    showAdvice(screen, first, `For #${first.number}, on ${clip(first.rootCause.worker, 60)}: `);
  screen.section('NEXT', [`Add --incident ${first?.number ?? 1} for its cause chain, evidence and advice.`]);
}
