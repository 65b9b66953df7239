import { dateTime, describeImpact, describeState, headline, zoneName } from '../../../analysis/print/phrases.js';
import type { Analysis, Incident, Step } from '../../../model/analysis.js';
import { clip, formatNumber, plural } from '../../../text/wording.js';
import {
  BLANK,
  paragraph,
  strong,
  table,
  type Block,
  type Material,
  type NumberedIncident,
  type Text,
} from '../document.js';
import { dayOf, fullStop, leftOut, STATES, timeCell } from '../wording.js';
import { stepsIn } from './incident.js';

const MOST_LISTED = 100;

/** The responders were there, so their conclusion leads. The tool's stands beside it, neither merged nor dropped. */
function opinions(conclusions: readonly { text: string }[], finding: string): Block[] {
  if (conclusions.length === 0) return [];
  const items = [
    ["The responders' conclusion", conclusions.map(({ text }) => text).join(' ')],
    ["sgltriage's reading of the log", fullStop(finding)],
  ] as const;
  return [{ kind: 'opinions', items }];
}

/** The summaries of steps are sometimes clauses and sometimes quotations, so each follows a colon. */
function story(incident: Incident, analysis: Analysis): string {
  const { start } = incident;
  const { clock } = analysis;
  const told = (opening: string, ...roles: Step['role'][]): string[] => {
    const steps = stepsIn(incident, ...roles);
    // What callers saw says more than a failed probe or a process's exit.
    const step = steps.find(({ summary }) => /requests?\)$/.test(summary)) ?? steps[0];
    const basis = step?.basis === 'inferred' ? ' (inferred)' : '';
    return step ? [`${opening}: ${fullStop(`${clip(step.summary, 240)}${basis}`)}`] : [];
  };
  return [
    ...(start
      ? [`The incident began at ${dateTime(start, clock).slice(11)} ${zoneName(clock)} on ${dayOf(start, analysis)}.`]
      : []),
    ...told('What set it off', 'trigger'),
    ...told('What went wrong', 'cause'),
    ...told('How it showed', 'symptom', 'effect'),
  ].join(' ');
}

export function incidentSummary(incident: NumberedIncident, { analysis, notes, incidents, picked }: Material): Block[] {
  const alone = picked || incidents.length === 1;
  const conclusions = notes.conclusions.filter(
    (each) => each.incident === incident.number || (alone && !each.incident),
  );
  const [action] = incident.actions;
  const items: [string, Text][] = [
    ['State', describeState(incident, analysis.clock)],
    ['Impact', fullStop(describeImpact(incident))],
  ];
  if (conclusions.length === 0) items.unshift(['Root cause', strong(headline(incident))]);
  if (action) items.push(['First action', action.text]);
  if (alone) items.push(['Severity', notes.severity ?? BLANK], ['Owner', notes.owner ?? BLANK]);
  return [...opinions(conclusions, headline(incident)), { kind: 'facts', items }, paragraph(story(incident, analysis))];
}

export function severalSummary({ analysis, incidents, featured, notes }: Material): Block[] {
  const others = incidents.filter((incident) => !featured.includes(incident));
  const listedIncidents = [...featured, ...others].slice(0, MOST_LISTED).sort((a, b) => a.number - b.number);
  const rows = listedIncidents.map((incident): Text[] => [
    String(incident.number),
    timeCell(incident.start, analysis),
    featured.includes(incident)
      ? { kind: 'link', text: headline(incident), section: `incident-${incident.number}` }
      : headline(incident),
    describeImpact(incident),
    { kind: 'state', ...STATES[incident.state] },
  ]);
  const ongoing = incidents.filter(({ state }) => state === 'ongoing').length;
  const failed = incidents.reduce((sum, { impact }) => sum + impact.failedRequests, 0);
  const conclusions = notes.conclusions.map(({ incident, text }) => ({
    text: incident ? `Incident ${incident}: ${fullStop(text)}` : text,
  }));
  return [
    ...opinions(conclusions, featured.map((each) => `Incident ${each.number}: ${fullStop(headline(each))}`).join(' ')),
    paragraph(
      `The log shows ${plural(incidents.length, 'incident')}`,
      failed > 0 ? `, in which ${plural(failed, 'request')} failed.` : '.',
      featured
        .filter(({ chain }) => chain.some(({ id }) => id === 'config-change'))
        .map(({ number }) => ` Incident ${number} followed a change of configuration.`),
      ongoing > 0 ? ` Still ongoing at the end of the log: ${formatNumber(ongoing)}.` : '',
      others.length > 0
        ? ` The ${featured.length} that matter most are described below. For any other, add --incident and its number.`
        : '',
    ),
    ...table(['No.', 'Began', 'Root cause', 'Impact', 'State'], rows),
    ...leftOut(incidents.length, MOST_LISTED, 'incident'),
    {
      kind: 'facts',
      items: [
        ['Severity', notes.severity ?? BLANK],
        ['Owner', notes.owner ?? BLANK],
      ],
    },
  ];
}

function whyInconclusive({ totals, workers, unexplained }: Analysis): string {
  if (totals.lines === 0) return 'The input is empty.';
  if (workers.length === 0) return 'The input has no SGLang line and no known failure.';
  return unexplained.length > 0
    ? 'No rule knows the errors in this log, and no work is logged after them.'
    : 'These lines show neither a known failure nor a server at work.';
}

export function quietSummary({ analysis, notes }: Material): Block[] {
  const { verdict, totals, warnings } = analysis;
  if (verdict === 'inconclusive') {
    const why = whyInconclusive(analysis);
    return [
      ...opinions(notes.conclusions, why),
      paragraph(strong(why), " Run the report again on each server's whole log, standard error included."),
    ];
  }
  const finding =
    warnings.length > 0 ? `No incident, ${plural(warnings.length, 'warning')}.` : 'No incident and no warning.';
  const requests =
    totals.requests > 0
      ? ` It has ${plural(totals.requests, 'request')}, and ${totals.failedRequests > 0 ? formatNumber(totals.failedRequests) : 'none'} failed.`
      : '';
  return [
    ...opinions(notes.conclusions, finding),
    paragraph(
      `The log shows ${plural(totals.prefillBatches, 'prefill batch', 'prefill batches')} and ${plural(totals.decodeBatches, 'decode batch', 'decode batches')}, with a peak queue of ${formatNumber(totals.peakQueue)}.`,
      requests,
    ),
  ];
}
