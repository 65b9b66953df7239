import { describeState, headline, secondsBetween } from '../../../analysis/print/phrases.js';
import type { Analysis, Incident, Step } from '../../../model/analysis.js';
import { formatDuration } from '../../../text/wording.js';
import {
  BLANK,
  code,
  list,
  paragraph,
  section,
  strong,
  type Block,
  type Material,
  type NumberedIncident,
  type Section,
  type Text,
} from '../document.js';
import { atTime, claim, fullStop, stepClaim } from '../wording.js';
import { configChanges, configTable } from './config-changes.js';
import { actionTable, unexplainedErrors } from './findings.js';
import { impactSection } from './impact.js';
import { incidentTimeline } from './timeline.js';

export function stepsIn({ chain }: Incident, ...roles: Step['role'][]): Step[] {
  return chain.filter(({ role }) => roles.includes(role));
}

function triggerSection(incident: Incident, analysis: Analysis): Section {
  const triggers = stepsIn(incident, 'trigger').map((step) =>
    paragraph('On ', code(step.worker), claim(`${atTime(step.time, analysis)}: ${step.summary}`, shownBy(step))),
  );
  return section(
    'Trigger',
    triggers.length > 0 ? triggers : paragraph('The log does not show what set it off: ', BLANK),
  );
}

function shownBy({ basis, evidence }: Step): Step['evidence'][number] | undefined {
  return basis === 'observed' ? evidence[0] : undefined;
}

function causeSection(incident: Incident, { background }: Material): Section {
  const { id, confidence } = incident.rootCause;
  const labelled = (label: string, steps: Step[]): Block[] =>
    steps.length > 0 ? [paragraph(label), ...list(steps.map(stepClaim))] : [];
  const caveat = {
    firm: '',
    probable: ' The log points to this cause but does not prove it.',
    none: ' The log shows the harm but not its cause.',
  }[confidence];
  const inGeneral = background.get(id)?.split('`');
  return section(
    'Root cause and contributing factors',
    paragraph(
      strong(fullStop(headline(incident))),
      stepsIn(incident, 'cause').flatMap((step) => [' ', ...stepClaim(step)]),
      caveat,
    ),
    inGeneral
      ? paragraph(
          'About this kind of failure (',
          code(id),
          '): ',
          inGeneral.map((part, index) => (index % 2 === 1 ? code(part) : part)),
        )
      : [],
    labelled('Contributing factors:', stepsIn(incident, 'contributing')),
    labelled(
      confidence === 'none' ? 'What was seen:' : 'What followed from it:',
      stepsIn(incident, 'effect', 'symptom'),
    ),
    unexplainedErrors(incident.unexplained),
  );
}

/** Causes that share a reason share an item. */
function byReason(causes: readonly (readonly [title: string, reason: string])[]): Text[] {
  return [...new Set(causes.map(([, reason]) => reason))].map((reason) => {
    const titles = causes.filter((cause) => cause[1] === reason).map(([title]) => title);
    return [strong(`${titles.join(', ')}:`), ` ${fullStop(reason)}`];
  });
}

function exclusionSections({ ruledOut, unchecked }: Incident): Section[] {
  return [
    section(
      'What was ruled out',
      ruledOut.length > 0
        ? list(byReason(ruledOut.map(({ title, reason }) => [title, reason])))
        : paragraph('No other cause could be ruled out.'),
    ),
    section(
      'What could not be checked',
      unchecked.length > 0
        ? list(byReason(unchecked.map(({ title, needs }) => [title, needs])))
        : paragraph('The diagnosis left no check open.'),
    ),
  ];
}

function describeLead(firstSign: string | null, { firstFailure }: Incident, analysis: Analysis): string {
  const lead = secondsBetween(firstSign, firstFailure);
  if (lead === null) return 'Without a clock, its lead over the first failure cannot be measured.';
  return lead >= 1
    ? `That was ${formatDuration(lead)} before the first failure${atTime(firstFailure, analysis)}.`
    : `The log gave no warning before the first failure${atTime(firstFailure, analysis)}.`;
}

function detectionSection(incident: Incident, analysis: Analysis): Section {
  // A contributing factor, such as a flag set at start-up, is no sign of trouble.
  const [first] = stepsIn(incident, 'trigger', 'cause', 'effect', 'symptom')
    .filter(shownBy)
    .sort((a, b) => secondsBetween(b.time, a.time) ?? 0);
  return section(
    'Detection',
    first
      ? paragraph(
          claim(
            `The first sign in the log${first.time ? ' came' : ''}${atTime(first.time, analysis)}: ${first.summary}`,
            shownBy(first),
          ),
          ` ${describeLead(first.time, incident, analysis)}`,
        )
      : [],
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
  const { analysis } = material;
  return [
    impactSection(incident, analysis),
    triggerSection(incident, analysis),
    causeSection(incident, material),
    ...exclusionSections(incident),
    detectionSection(incident, analysis),
    resolutionSection(incident, analysis),
    ...incidentTimeline(incident, material),
    section('Action items', incident.actions.length > 0 ? actionTable(incident.actions) : paragraph(BLANK)),
  ];
}
