import { describeState, headline, secondsBetween } from '../../../print/phrases.js';
import type { Analysis, Incident, Step } from '../../../model/analysis.js';
import { formatDuration } from '../../../text/wording.js';
import {
  BLANK,
  code,
  list,
  optionalSection,
  paragraph,
  section,
  strong,
  type Block,
  type LabelledStep,
  type Material,
  type NumberedIncident,
  type Section,
  type Text,
} from '../document/document.js';
import { atTime, claim, fullStop, stepClaim } from '../document/wording.js';
import { actionTable, planSection } from './actions.js';
import { configChanges, configTable } from './config-changes.js';
import { unexplainedErrors } from './findings.js';
import { impactSection } from './impact.js';
import { leadUpSection } from './lead-up.js';
import { incidentTimeline } from './timeline.js';
import { oneRankRemark } from './workers.js';

function stepsIn({ chain }: NumberedIncident, ...roles: Step['role'][]): LabelledStep[] {
  return chain.filter(({ role }) => roles.includes(role));
}

function shownBy({ basis, evidence }: Step): Step['evidence'][number] | undefined {
  return basis === 'observed' ? evidence[0] : undefined;
}

function triggerSection(incident: NumberedIncident, analysis: Analysis): Section {
  const triggers = stepsIn(incident, 'trigger').map((step) =>
    paragraph('On ', code(step.worker), claim(`${atTime(step.time, analysis)}: ${step.statement}`, shownBy(step))),
  );
  return section(
    'Trigger',
    triggers.length > 0 ? triggers : paragraph('The log does not show what set it off: ', BLANK),
  );
}

function causeSection(incident: NumberedIncident, analysis: Analysis): Section {
  const { confidence, worker } = incident.rootCause;
  const labelled = (label: string, steps: LabelledStep[]): Block[] =>
    steps.length > 0 ? [paragraph(label), ...list(steps.map(stepClaim))] : [];
  const caveat = {
    firm: '',
    probable: ' The log points to this cause but does not prove it.',
    none: ' The log shows the harm but not its cause.',
  }[confidence];
  return section(
    'Root cause and contributing factors',
    paragraph(
      strong(fullStop(headline(incident))),
      stepsIn(incident, 'cause').flatMap((step) => [' ', ...stepClaim(step)]),
      caveat,
    ),
    incident.backlog ? oneRankRemark(analysis, [worker]) : [],
    labelled('Contributing factors:', stepsIn(incident, 'contributing')),
    confidence === 'none' ? labelled('What was seen:', stepsIn(incident, 'effect', 'symptom')) : [],
    unexplainedErrors(incident.unexplained),
  );
}

/** Causes that share a reason share an item. */
function byReason(causes: readonly (readonly [title: string, reason: string])[]): Block[] {
  return list(
    [...new Set(causes.map(([, reason]) => reason))].map((reason): Text => {
      const titles = causes.filter((cause) => cause[1] === reason).map(([title]) => title);
      return [strong(`${titles.join(', ')}:`), ` ${fullStop(reason)}`];
    }),
  );
}

function exclusionSections({ ruledOut, unchecked }: Incident): Section[] {
  return [
    ...optionalSection('What was ruled out', byReason(ruledOut.map(({ title, reason }) => [title, reason]))),
    ...optionalSection('What could not be checked', byReason(unchecked.map(({ title, needs }) => [title, needs]))),
  ];
}

/** An incident can be older than its first sign, and two times with no word on why would look like a mistake. */
function explainStart({ time }: Step, { start, rootCause }: Incident, { workers }: Analysis): string {
  const earlier = secondsBetween(start, time) ?? 0;
  if (earlier < 1) return '';
  const changes = workers.find(({ name }) => name === rootCause.worker)?.healthChanges ?? [];
  return changes.some((change) => change.health === 'stopped' && change.time === start)
    ? ` The incident is counted from ${formatDuration(earlier)} before that sign, when the server was stopped.`
    : ` In hindsight, the trouble began ${formatDuration(earlier)} before that sign.`;
}

function describeFirstSign(step: LabelledStep, incident: Incident, analysis: Analysis): Text {
  const { firstFailure } = incident;
  const lead = secondsBetween(step.time, firstFailure);
  const quoted = (opening: string): Text => claim(`${opening}: ${step.statement}`, shownBy(step));
  const failure = `the first failure${atTime(firstFailure, analysis)}`;
  if (lead === null)
    return [quoted('The first sign in the log'), ' Without a clock, its lead cannot be measured.'].flat();
  if (lead >= 1)
    return [
      quoted(`The first sign in the log came${atTime(step.time, analysis)}`),
      ` That was ${formatDuration(lead)} before ${failure}.`,
      explainStart(step, incident, analysis),
    ].flat();
  // A stall is dated from the last work before it, and so is older than any line that shows it.
  return lead > -1
    ? claim(`The log gave no warning before ${failure}`, shownBy(step))
    : quoted(`The log gave no warning before ${failure}. It showed the trouble only ${formatDuration(-lead)} later`);
}

function detectionSection(incident: NumberedIncident, analysis: Analysis): Section {
  // A contributing factor, such as a flag set at start-up, is no sign of trouble.
  const observed = stepsIn(incident, 'trigger', 'cause', 'effect', 'symptom').filter(shownBy);
  const [first] = observed
    .filter(({ time }) => time || !incident.firstFailure)
    .sort((a, b) => secondsBetween(b.time, a.time) ?? 0);
  return section(
    'Detection',
    first ? paragraph(describeFirstSign(first, incident, analysis)) : [],
    paragraph('How and when people noticed: ', BLANK),
  );
}

function resolutionSection(incident: Incident, analysis: Analysis): Section {
  const { recovery, firstFailure, impact } = incident;
  const changes = configChanges(analysis, [firstFailure, recovery?.time ?? incident.end]).filter(({ worker }) =>
    impact.workers.some(({ name }) => name === worker),
  );
  return section(
    'Resolution',
    paragraph(
      describeState(incident, analysis.clock),
      recovery ? claim(` Successful work is logged${atTime(recovery.evidence.time, analysis)}`, recovery.evidence) : [],
    ),
    changes.length > 0
      ? [paragraph('These flags changed after the first failure:'), ...configTable(changes, analysis)]
      : [],
    paragraph('What the responders did: ', BLANK),
  );
}

export function incidentSections(incident: NumberedIncident, material: Material): Section[] {
  const { analysis, notes, picked, incidents } = material;
  const actions = actionTable(picked || incidents.length === 1 ? notes.actions : [], { of: incident, analysis });
  if (material.brief)
    return [
      ...incidentTimeline(incident, material),
      ...optionalSection('Unexplained errors', unexplainedErrors(incident.unexplained)),
      ...exclusionSections(incident),
      section('Action items', actions.length > 0 ? actions : paragraph(BLANK)),
    ];
  return [
    impactSection(incident, analysis),
    triggerSection(incident, analysis),
    causeSection(incident, analysis),
    ...leadUpSection(incident, analysis),
    ...exclusionSections(incident),
    detectionSection(incident, analysis),
    resolutionSection(incident, analysis),
    ...incidentTimeline(incident, material),
    ...planSection(incident.plan),
    section('Action items', actions.length > 0 ? actions : paragraph(BLANK)),
  ];
}
