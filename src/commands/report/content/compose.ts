// The outline of a report: which sections it has, and in what order.
import { describeInput, headline, secondsBetween } from '../../../print/phrases.js';
import { formatDuration, listed, plural } from '../../../text/wording.js';
import { actionTable, planSection } from './actions.js';
import { appendix } from './appendix.js';
import { configChanges, configTable } from './config-changes.js';
import { unexplainedErrors, warningSection } from './findings.js';
import { checkSections, quietSummary } from './health.js';
import { incidentSections } from './incident.js';
import { hicacheSection, latencySection } from './measured.js';
import { fleetSections, isFleet, peerDifferences, severalSummary } from './several.js';
import { incidentSummary } from './summary.js';
import { quietTimeline, untimedNotes } from './timeline.js';
import { workerSection } from './workers.js';
import {
  BLANK,
  list,
  optionalSection,
  paragraph,
  section,
  type Block,
  type Material,
  type NumberedIncident,
  type Report,
  type Section,
} from '../document/document.js';
import { dayOf, STATES, STILL_BROKEN } from '../document/wording.js';

type ReportOutline = Omit<Report, 'subtitle'>;

const CHARTS: Block = { kind: 'charts' };

function withCharts(sections: readonly Section[]): Section[] {
  return sections.map((each) => (each === sections.at(-1) ? { ...each, blocks: [...each.blocks, CHARTS] } : each));
}

/** Evidence that was never read can change the verdict, so the reader hears of it at the top. */
function summary(blocks: readonly Block[], { analysis }: Material): Section {
  const doubts = analysis.verdict === 'incident' ? analysis.doubts.map(({ reason }) => reason) : [];
  return section(
    'Summary',
    blocks,
    doubts.length > 0 ? paragraph(`This report may be incomplete. ${doubts.join(' ')}`) : [],
    analysis.notes.filter(({ id }) => id === 'finding-limit').map(({ text }) => paragraph(text)),
  );
}

function closing(material: Material): Section[] {
  const { lessons } = material.notes;
  return [
    ...warningSection(material.analysis),
    ...hicacheSection(material.analysis),
    ...untimedNotes(material),
    section(
      'Lessons learned',
      list(
        lessons.length > 0
          ? lessons
          : ['What went well: ', 'What went badly: ', 'Where we were lucky: '].map((prompt) => [prompt, BLANK]),
      ),
    ),
  ];
}

function oneIncident(incident: NumberedIncident, material: Material): ReportOutline {
  const { incidents, notes } = material;
  const concluded = notes.conclusions.some((each) => (each.incident ?? incident.number) === incident.number);
  return {
    kind: incidents.length > 1 ? `Postmortem, incident ${incident.number} of ${incidents.length}` : 'Postmortem',
    // The tool's cause must not stand above the responders' own.
    title: concluded ? `Incident on ${incident.rootCause.worker}` : headline(incident),
    status: STATES[incident.state],
    sections: [
      summary(incidentSummary(incident, material), material),
      section('Cause chain', { kind: 'chain', incident }, CHARTS),
      ...incidentSections(incident, material),
      ...peerDifferences(material),
      ...closing(material),
    ],
  };
}

function between(earlier: NumberedIncident | undefined, later: NumberedIncident, { analysis }: Material): Section[] {
  if (!earlier) return [];
  const over = earlier.recovery?.time ?? earlier.end;
  const changes = configChanges(analysis, [over, later.firstFailure]);
  const [first] = changes;
  if (!first) return [];
  const delay = formatDuration(secondsBetween(over, first.time) ?? 0);
  return [
    section(
      `Between incidents ${earlier.number} and ${later.number}`,
      paragraph(`The configuration changed ${delay} after incident ${earlier.number} ended.`),
      configTable(changes, analysis),
    ),
  ];
}

function severalIncidents(material: Material): ReportOutline {
  const { analysis, incidents, featured, notes } = material;
  const fleet = isFleet(analysis);
  const chainOf = (incident: NumberedIncident): Block => ({ kind: 'chain', incident });
  const workers = [...new Set(incidents.map(({ rootCause }) => rootCause.worker))];
  const state = (['ongoing', 'unknown'] as const).find((each) => incidents.some((incident) => incident.state === each));
  const titleOf = (incident: NumberedIncident): string => `Incident ${incident.number}: ${headline(incident)}`;
  return {
    kind: 'Postmortem',
    title: `${plural(incidents.length, 'incident')} on ${workers.length > 2 ? plural(workers.length, 'worker') : listed(workers)}`,
    status: fleet && analysis.fleet.broken.length > 0 ? STILL_BROKEN : STATES[state ?? 'recovered'],
    sections: [
      summary(severalSummary(material), material),
      // Ten chains in a row would push a fleet's charts out of sight, so there each stays with its incident.
      ...(fleet
        ? withCharts(fleetSections(material))
        : material.brief
          ? []
          : [
              section(
                'Cause chains',
                featured.map((each) => section(`Incident ${each.number}: ${each.rootCause.title}`, chainOf(each))),
                CHARTS,
              ),
            ]),
      ...featured.flatMap((incident, index) => [
        ...(material.brief ? [] : between(featured[index - 1], incident, material)),
        {
          ...section(
            titleOf(incident),
            incidentSummary(incident, material),
            fleet && !material.brief ? chainOf(incident) : [],
            incidentSections(incident, material),
          ),
          id: `incident-${incident.number}`,
        },
      ]),
      ...(fleet ? [] : peerDifferences(material)),
      ...optionalSection('Action items from the responders', actionTable(notes.actions)),
      ...closing(material),
    ],
  };
}

function noIncident(material: Material): ReportOutline {
  const { analysis } = material;
  const inconclusive = analysis.verdict === 'inconclusive';
  const verdict: Pick<ReportOutline, 'title' | 'status'> = inconclusive
    ? { title: 'Too little evidence for a verdict', status: { text: 'Inconclusive', tone: 'warn' } }
    : analysis.verdict === 'healthy'
      ? { title: 'No incident and no warning', status: { text: 'Healthy', tone: 'good' } }
      : {
          title: `No incident, ${plural(analysis.warnings.length, 'warning')}`,
          status: { text: 'Degraded', tone: 'warn' },
        };
  return {
    kind: 'Health report',
    ...verdict,
    sections: [
      summary(quietSummary(material), material),
      ...optionalSection('Unexplained errors', inconclusive ? unexplainedErrors(analysis.unexplained) : []),
      ...warningSection(analysis),
      ...planSection(analysis.warnings.find(({ plan }) => plan.length > 0)?.plan ?? []),
      ...(inconclusive ? [] : checkSections(analysis)),
      ...latencySection(analysis),
      ...hicacheSection(analysis),
      ...peerDifferences(material),
      ...withCharts(workerSection(material)),
      ...quietTimeline(material),
      ...optionalSection('Action items', actionTable(material.notes.actions)),
      ...untimedNotes(material),
      ...optionalSection('Lessons learned', list(material.notes.lessons)),
    ],
  };
}

export function composeReport(material: Material): Report {
  const { analysis, featured } = material;
  const [first] = featured;
  const outline = !first
    ? noIncident(material)
    : material.picked || material.incidents.length === 1
      ? oneIncident(first, material)
      : severalIncidents(material);
  const began = first?.start ?? analysis.clock.start;
  return {
    ...outline,
    title: material.notes.title ?? outline.title,
    subtitle: `${began ? `${dayOf(began, analysis)} · ` : ''}Drafted by sgltriage from ${describeInput(analysis)}`,
    sections: [...outline.sections, appendix(outline.sections, material)],
  };
}
