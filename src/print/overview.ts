// One screen for many incidents.
import type { Analysis, Fleet, Incident } from '../model/analysis.js';
import { withNumber } from '../model/incident-numbers.js';
import { wrap, type Screen } from '../text/screen.js';
import { clip, formatNumber, plural } from '../text/wording.js';
import {
  describeBroken,
  describeDifferences,
  describeFleet,
  describeShared,
  describeStruck,
  downIn,
  failedIn,
} from './fleet-phrases.js';
import { showTeamAdvice } from './incident.js';
import { citation, describeRestart, shortTime } from './phrases.js';

const DIFFERENCES_OF_ONE = 3;
const WORKERS_NAMED = 4;
const NARROWEST_CAUSE = 12;
/** A row of the table costs one line, so it is the last thing to be cut. */
const FEWEST_CAUSES = 5;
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

function showBroken(screen: Screen, analysis: Analysis, rows: number, advised: readonly number[]): void {
  const { fleet, incidents } = analysis;
  const { bold, red } = screen.colours;
  fleet.broken.slice(0, rows).forEach((broken, index) => {
    const incident = withNumber(incidents, broken.incident) as Incident;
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
    if (!advised.includes(incident.number)) showAdvice(screen, incident, '');
  });
  more(screen, fleet.broken.length - rows, 'broken worker');
}

function showCauses(screen: Screen, { fleet, clock }: Analysis, rows: number): void {
  const cells = fleet.causes
    .slice(0, rows)
    .map((cause) => [
      cause.title,
      formatNumber(cause.incidents),
      formatNumber(cause.workers),
      downIn(cause).replace(' or more', '+'),
      failedIn(cause).replace(' or more', '+'),
      cause.first ? shortTime(cause.first, clock).replace(/(?<= \d\d:\d\d):\d\d$/, '') : '-',
      `#${cause.mostUrgent}`,
    ]);
  const whole = [['cause', 'times', 'workers', 'down', 'failed', 'first seen', 'see'], ...cells];
  const widths = (whole[0] as string[]).map((_, column) => Math.max(...whole.map((row) => row[column]?.length ?? 0)));
  // The cause wraps within what the figures leave. A narrow screen loses the last columns.
  const [cause = 0, ...figures] = widths;
  const room = (): number => screen.width - figures.reduce((sum, width) => sum + width + 2, 2);
  while (figures.length > 1 && room() < Math.min(cause, NARROWEST_CAUSE)) figures.pop();
  const fitted = [Math.min(cause, Math.max(room(), NARROWEST_CAUSE)), ...figures];
  const table = whole.map((row) => row.slice(0, fitted.length));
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
  more(screen, fleet.causes.length - rows, 'cause');
}

function showFix(screen: Screen, cause: Fleet['causes'][number], { incidents }: Analysis, label: string): void {
  const incident = withNumber(incidents, cause.mostUrgent) as Incident;
  const where = `${cause.title} on ${describeStruck(cause, WORKERS_NAMED)}. ${describeShared(cause, DIFFERENCES_OF_ONE)}`;
  screen.section(label, [where.trim()], { paint: screen.colours.bold, tag: cause.id });
  showAdvice(screen, incident, cause.incidents > 1 ? `For #${incident.number}: ` : '');
}

export function showDifferences(screen: Screen, fleet: Fleet, rows: number): void {
  const sentences = describeDifferences(fleet, rows < Infinity ? DIFFERENCES_OF_ONE : Infinity);
  if (sentences.length > 0) screen.section('DIFFERS', sentences.slice(0, rows), { paint: screen.colours.yellow });
  more(screen, sentences.length - rows, 'worker');
}

/** `rows` is the most that the table has. The other lists get a third as many. */
export function showOverview(screen: Screen, analysis: Analysis, rows: number): void {
  const { fleet } = analysis;
  const few = Math.ceil(rows / 3);
  screen.section('FLEET', [describeFleet(analysis)], { paint: screen.colours.bold });
  screen.gap();
  showCauses(screen, analysis, Math.max(rows, FEWEST_CAUSES));
  screen.gap();
  const fixes = fleet.causes.slice(0, few);
  fixes.forEach((cause, index) => showFix(screen, cause, analysis, index === 0 ? 'FIX FIRST' : 'THEN'));
  screen.gap();
  showBroken(
    screen,
    analysis,
    few,
    fixes.map(({ mostUrgent }) => mostUrgent),
  );
  screen.gap();
  showDifferences(screen, fleet, few);
  const next = fleet.broken[0]?.incident ?? fleet.causes[0]?.mostUrgent ?? 1;
  screen.section('NEXT', [`Add --incident ${next} for its cause chain, evidence and advice.`]);
}
