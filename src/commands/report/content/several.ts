// The top of a report on several incidents. For a fleet it says what the terminal's overview says.
import {
  describeBroken,
  describeDifferences,
  describeFleet,
  describeShared,
  describeStruck,
  downIn,
  failedIn,
  FEW_INCIDENTS,
} from '../../../print/fleet-phrases.js';
import { failedInAll, causesOf } from '../../../engine/fleet-causes.js';
import { withNumber } from '../../../model/incident-numbers.js';
import { describeRestart, headline } from '../../../print/phrases.js';
import type { Analysis, Fleet, Incident } from '../../../model/analysis.js';
import { formatDuration, formatNumber, plural } from '../../../text/wording.js';
import {
  cite,
  code,
  list,
  optionalSection,
  paragraph,
  table,
  type Block,
  type Material,
  type NumberedIncident,
  type Section,
  type Span,
  type Text,
} from '../document/document.js';
import { fullStop, leftOut, STATES, STILL_BROKEN, timeCell } from '../document/wording.js';
import { CHANGE_OF_CONFIGURATION } from './config-changes.js';
import { because, hasStep, howManyFailed, secondsLasted, whatCallersSaw } from './narrative.js';
import { opinions, severityAndOwner } from './summary.js';

const MOST_LISTED = 100;
const MOST_ROWS = 40;
const MOST_NUMBERS = 10;

/** An analysis saved by the first release has no groups. */
export function isFleet({ incidents, fleet }: Analysis): boolean {
  return incidents.length > FEW_INCIDENTS && fleet.groups.length > 0;
}

function linkTo(incident: NumberedIncident, text: string, { featured }: Material): Span {
  return featured.includes(incident) ? { kind: 'link', text, section: `incident-${incident.number}` } : text;
}

/** They are worked out again, because an analysis saved by an earlier release has none. */
function causesIn({ analysis, incidents }: Material): Fleet['causes'] {
  const urgentFirst = analysis.incidents.flatMap(
    ({ number }, place) => incidents.find(({ savedNumber }) => savedNumber === (number || place + 1)) ?? [],
  );
  return causesOf(urgentFirst, analysis.workers);
}

/** The sums are those of a cause in the overview, so the table's rows add up to them. */
function describeFailed({ incidents, unlisted }: Analysis): string {
  const { failedRequests, atLeast, estimatedFailedRequests } = failedInAll(incidents);
  const likely = estimatedFailedRequests ?? failedRequests;
  return howManyFailed({
    ...(incidents[0] as Incident).impact,
    failedRequests,
    atLeast: Boolean(unlisted) || atLeast,
    estimatedFailedRequests: likely > failedRequests && !unlisted ? likely : null,
  });
}

function tellBriefly(ordinal: string, incident: Incident): Span[] {
  const seconds = secondsLasted(incident) ?? 0;
  const lasted = seconds >= 1 ? `lasted ${incident.recovery ? '' : 'at least '}${formatDuration(seconds)}` : '';
  const facts: Span[][] = [
    ...(hasStep(incident, 'config-change') ? [['followed ', CHANGE_OF_CONFIGURATION]] : []),
    ...(lasted ? [[lasted]] : []),
  ];
  const which = facts.flatMap((fact, index) => [index === 0 ? ', which ' : ' and ', ...fact]);
  const harm = whatCallersSaw(incident) ?? `${incident.rootCause.worker} failed`;
  return [` In the ${ordinal}`, ...which, fullStop(`, ${harm} ${because(incident)}`)];
}

function whetherOver(incidents: readonly NumberedIncident[]): string {
  const open = incidents.filter(({ state }) => state !== 'recovered');
  if (open.length === 0) return incidents.length === 2 ? 'Both are over.' : 'All are over.';
  const which = open.length === 1 ? `Incident ${open[0]?.number}` : `${formatNumber(open.length)} of them`;
  return open.every(({ state }) => state === 'ongoing')
    ? `${which} ${open.length === 1 ? 'was' : 'were'} not over when the log ended.`
    : `${which} may not be over: the log shows no recovery.`;
}

function tellFew({ analysis, incidents }: Material): Span[] {
  return [
    `The log shows ${plural(incidents.length, 'incident')}, and ${describeFailed(analysis)}.`,
    ...['first', 'second'].flatMap((ordinal, index) => tellBriefly(ordinal, incidents[index] as Incident)),
    ` ${whetherOver(incidents)}`,
  ];
}

function tellFleet(material: Material): Span[] {
  const { analysis } = material;
  const worst = causesIn(material)[0] as Fleet['causes'][number];
  const often = `${worst.title}: ${plural(worst.incidents, 'incident')} on ${plural(worst.workers, 'worker')}`;
  return [
    `The log shows ${describeFleet(analysis)} In all, ${describeFailed(analysis)}.`,
    worst.incidents > 1 ? ` The most frequent cause is ${often}.` : ' No cause struck twice.',
  ];
}

function incidentTable(material: Material): Block[] {
  const { analysis, incidents, featured } = material;
  const others = incidents.filter((incident) => !featured.includes(incident));
  const shown = [...featured, ...others].slice(0, MOST_LISTED).sort((a, b) => a.number - b.number);
  const isBroken = ({ savedNumber }: NumberedIncident): boolean =>
    isFleet(analysis) && analysis.fleet.broken.some(({ incident }) => incident === savedNumber);
  const rows = shown.map((incident): Text[] => [
    String(incident.number),
    timeCell(incident.start, analysis),
    linkTo(incident, headline(incident), material),
    failedIn(incident.impact),
    { kind: 'state', ...(isBroken(incident) ? STILL_BROKEN : STATES[incident.state]) },
  ]);
  return [
    ...table(['No.', 'Began', 'Root cause', 'Failed requests', 'State'], rows),
    ...leftOut(incidents.length, MOST_LISTED, 'incident'),
    ...(others.length > 0
      ? [paragraph(`${featured.length} of them are described below. For any other, add --incident and its number.`)]
      : []),
  ];
}

export function severalSummary(material: Material): Block[] {
  const { analysis, featured, notes } = material;
  const conclusions = notes.conclusions.map(({ incident, text }) => ({
    text: incident ? `Incident ${incident}: ${fullStop(text)}` : text,
  }));
  return [
    ...opinions(conclusions, featured.map((each) => `Incident ${each.number}: ${fullStop(headline(each))}`).join(' ')),
    { ...paragraph(isFleet(analysis) ? tellFleet(material) : tellFew(material)), lead: true },
    ...(isFleet(analysis) ? [] : incidentTable(material)),
    { kind: 'facts', items: severityAndOwner(material) },
  ];
}

function stillBroken(material: Material): Section[] {
  const { analysis } = material;
  const { broken } = analysis.fleet;
  const items = broken.slice(0, MOST_ROWS).map((each): Text => {
    const incident = material.incidents.find(({ savedNumber }) => savedNumber === each.incident) as NumberedIncident;
    return [
      code(each.worker),
      ': ',
      linkTo(incident, `incident ${incident.number}, ${headline(incident)}`, material),
      `. ${describeBroken(each, analysis)} Restart it? ${describeRestart(incident)}`,
    ];
  });
  return optionalSection('Still broken', list(items), leftOut(broken.length, MOST_ROWS, 'worker'));
}

function causeTable(material: Material): Block[] {
  const { analysis, incidents } = material;
  const causes = causesIn(material);
  const shown = causes.slice(0, MOST_ROWS);
  const link = (number: number, text: string): Span =>
    linkTo(withNumber(incidents, number) as NumberedIncident, text, material);
  const rows = shown.map((cause): Text[] => [
    cause.title,
    formatNumber(cause.incidents),
    formatNumber(cause.workers),
    downIn(cause),
    failedIn(cause),
    timeCell(cause.first, analysis),
    [
      ...cause.numbers
        .slice(0, MOST_NUMBERS)
        .flatMap((number, index) => [index > 0 ? ', ' : '', link(number, String(number))]),
      cause.incidents > MOST_NUMBERS ? ` and ${formatNumber(cause.incidents - MOST_NUMBERS)} more` : '',
    ],
  ]);
  const fixes = shown.map((cause): Text => [
    `${cause.title} on ${describeStruck(cause, MOST_NUMBERS)}. ${describeShared(cause, MOST_NUMBERS)}`.trim(),
    ...(cause.action ? [' For ', link(cause.mostUrgent, `incident ${cause.mostUrgent}`), `: ${cause.action}`] : []),
  ]);
  return [
    ...table(['Cause', 'Times', 'Workers', 'Time down', 'Failed requests', 'First seen', 'Incidents'], rows),
    ...[list(fixes)].flat(),
    ...leftOut(causes.length, MOST_ROWS, 'cause'),
  ];
}

/** A report on one incident of several keeps to the workers that it struck. */
export function peerDifferences({ analysis: { fleet }, picked, featured }: Material): Section[] {
  const struck = featured.flatMap(({ impact }) => impact.workers.map(({ name }) => name));
  const differences = fleet.differences.filter(({ worker }) => !picked || struck.includes(worker));
  const workers = [...new Set(differences.map(({ worker }) => worker))];
  const items = workers.slice(0, MOST_ROWS).map((worker): Text => {
    const own = differences.filter((each) => each.worker === worker);
    const [sentence = ''] = describeDifferences({ ...fleet, differences: own }, MOST_NUMBERS);
    const evidence = own[0]?.evidence[0];
    return evidence ? [`${sentence} (`, cite(evidence), ').'] : fullStop(sentence);
  });
  return optionalSection(
    'How workers differ from their peers',
    list(items),
    leftOut(workers.length, MOST_ROWS, 'worker'),
  );
}

export function fleetSections(material: Material): Section[] {
  return [
    ...optionalSection('What to fix first', causeTable(material)),
    ...stillBroken(material),
    ...peerDifferences(material),
    ...optionalSection('Incidents in order of time', incidentTable(material)),
  ];
}
