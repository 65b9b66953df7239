import { describeRestart, headline } from '../../../print/phrases.js';
import {
  BLANK,
  paragraph,
  strong,
  type Block,
  type Material,
  type NumberedIncident,
  type Text,
} from '../document/document.js';
import { fullStop } from '../document/wording.js';
import { progressOf } from './actions.js';
import { tellIncident } from './narrative.js';

type Fact = readonly [string, Text];

/** The responders were there, so their conclusion leads. The tool's stands beside it, neither merged nor dropped. */
export function opinions(conclusions: readonly { text: string }[], finding: string): Block[] {
  if (conclusions.length === 0) return [];
  const items = [
    ["The responders' conclusion", conclusions.map(({ text }) => text).join(' ')],
    ["sgltriage's reading of the log", fullStop(finding)],
  ] as const;
  return [{ kind: 'opinions', items }];
}

export function severityAndOwner({ notes }: Material): Fact[] {
  return [
    ['Severity', notes.severity ?? BLANK],
    ['Owner', notes.owner ?? BLANK],
  ];
}

export function incidentSummary(incident: NumberedIncident, material: Material): Block[] {
  const { analysis, notes, incidents, picked } = material;
  const alone = picked || incidents.length === 1;
  const conclusions = notes.conclusions.filter(
    (each) => each.incident === incident.number || (alone && !each.incident),
  );
  const [action] = incident.actions;
  const items: Fact[] = [];
  // Among several incidents, the heading just above has named it.
  if (alone && conclusions.length === 0) items.push(['Root cause', strong(headline(incident))]);
  if (incident.restart.reason) items.push(['Restart it?', describeRestart(incident)]);
  if (action && !material.brief)
    items.push([progressOf(action, incident, analysis)?.done ? 'Already done' : 'First action', action.text]);
  if (alone) items.push(...severityAndOwner(material));
  return [
    ...opinions(conclusions, headline(incident)),
    { ...paragraph(tellIncident(incident, analysis)), lead: true },
    { kind: 'facts', items },
  ];
}
