// The top of a report on several incidents. For a fleet it says what the terminal's overview says.
import {
  describeBroken,
  describeDifferences,
  describeFleet,
  failedIn,
  FEW_INCIDENTS,
} from '../../../print/fleet-phrases.js';
import { describeRestart, headline } from '../../../print/phrases.js';
import type { Analysis, Incident } from '../../../model/analysis.js';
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

function byUrgency({ incidents }: Material, urgency: number): NumberedIncident {
  return incidents.find((each) => each.urgency === urgency) as NumberedIncident;
}

/** The sums are those of a group in the overview, so the table's rows add up to them. */
function failedInAll({ incidents, unlisted }: Analysis): string {
  const impacts = incidents.map(({ impact }) => impact);
  const failedRequests = impacts.reduce((sum, each) => sum + each.failedRequests, 0);
  const likely = impacts.reduce((sum, each) => sum + (each.estimatedFailedRequests ?? each.failedRequests), 0);
  return howManyFailed({
    ...(impacts[0] as Incident['impact']),
    failedRequests,
    atLeast: Boolean(unlisted) || impacts.some(({ atLeast }) => atLeast),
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
    `The log shows ${plural(incidents.length, 'incident')}, and ${failedInAll(analysis)}.`,
    ...['first', 'second'].flatMap((ordinal, index) => tellBriefly(ordinal, incidents[index] as Incident)),
    ` ${whetherOver(incidents)}`,
  ];
}

function tellFleet(material: Material): Span[] {
  const { analysis } = material;
  const commonest = analysis.fleet.groups.reduce((most, each) =>
    each.incidents.length > most.incidents.length ? each : most,
  );
  const { length } = commonest.incidents;
  return [
    `The log shows ${describeFleet(analysis)} In all, ${failedInAll(analysis)}.`,
    length > 1 ? ' The most frequent trouble struck ' : ' The most urgent struck ',
    code(commonest.worker),
    fullStop(
      `${length > 1 ? ` ${formatNumber(length)} times` : ''}, ${because(byUrgency(material, commonest.incidents[0] ?? 1))}`,
    ),
  ];
}

function incidentTable(material: Material): Block[] {
  const { analysis, incidents, featured } = material;
  const others = incidents.filter((incident) => !featured.includes(incident));
  const shown = [...featured, ...others].slice(0, MOST_LISTED).sort((a, b) => a.number - b.number);
  const isBroken = ({ urgency }: NumberedIncident): boolean =>
    isFleet(analysis) && analysis.fleet.broken.some(({ incident }) => incident === urgency);
  const rows = shown.map((incident): Text[] => [
    String(incident.number),
    timeCell(incident.start, analysis),
    linkTo(incident, headline(incident), material),
    failedIn(incident.impact),
    { kind: 'state', ...(isBroken(incident) ? STILL_BROKEN : STATES[incident.state]) },
    isFleet(analysis) ? `#${incident.urgency}` : '',
  ]);
  return [
    ...table(['No.', 'Began', 'Root cause', 'Failed requests', 'State', 'In the terminal'], rows),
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
    const incident = byUrgency(material, each.incident);
    return [
      code(each.worker),
      ': ',
      linkTo(incident, `incident ${incident.number}, ${headline(incident)}`, material),
      `. ${describeBroken(each, analysis)} Restart it? ${describeRestart(incident)}`,
    ];
  });
  return optionalSection('Still broken', list(items), leftOut(broken.length, MOST_ROWS, 'worker'));
}

function groupTable(material: Material): Block[] {
  const { analysis } = material;
  const { groups } = analysis.fleet;
  const rows = groups.slice(0, MOST_ROWS).map((group): Text[] => {
    const members = group.incidents.map((each) => byUrgency(material, each)).sort((a, b) => a.number - b.number);
    const numbers = members
      .slice(0, MOST_NUMBERS)
      .flatMap((each, index) => [index > 0 ? ', ' : '', linkTo(each, String(each.number), material)]);
    const rest = members.length > MOST_NUMBERS ? ` and ${formatNumber(members.length - MOST_NUMBERS)} more` : '';
    return [
      code(group.worker),
      group.title,
      formatNumber(members.length),
      failedIn(group),
      timeCell(group.last, analysis),
      [...numbers, rest],
    ];
  });
  return [
    ...table(['Worker', 'Cause', 'Times', 'Failed requests', 'Last began', 'Incidents'], rows),
    ...leftOut(groups.length, MOST_ROWS, 'row'),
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
    ...stillBroken(material),
    ...optionalSection('Incidents by cause and worker', groupTable(material)),
    ...peerDifferences(material),
    ...optionalSection('Incidents in order of time', incidentTable(material)),
  ];
}
