import { dateTime, zoneName } from '../../../analysis/print/phrases.js';
import type { Analysis, Evidence, Health, WorkerSummary } from '../../../model/analysis.js';
import { clip, compareNames, formatNumber, listed } from '../../../text/wording.js';
import {
  cite,
  code,
  list,
  optionalSection,
  paragraph,
  strong,
  table,
  type Material,
  type NumberedIncident,
  type ResponderNote,
  type Section,
  type Text,
} from '../document.js';
import { dayOf, ROLE_NAMES, timeCell } from '../wording.js';

const FEWEST_ROWS = 8;
const MOST_ROWS = 15;

const HEALTH_EVENTS: Record<Health, string> = {
  starting: 'Started',
  serving: 'Serving requests',
  saturated: 'Saturated',
  down: 'Down',
  stopped: 'Stopped',
  unknown: 'State unknown',
};

interface Event {
  time: string | null;
  worker: string;
  text: Text;
  evidence: Evidence;
}

function lifeOf({ name: worker, healthChanges, configChanges }: WorkerSummary): Event[] {
  return [
    ...configChanges.map(({ time, evidence, flags }) => {
      const text = clip(`Configuration changed: ${listed(flags.map(({ flag }) => flag))}`, 300);
      return { time, worker, evidence, text };
    }),
    ...healthChanges.map(({ time, health, evidence }, index) => {
      const relieved = health === 'serving' && healthChanges[index - 1]?.health === 'saturated';
      return {
        time,
        worker,
        evidence,
        text: relieved
          ? 'No longer saturated'
          : health === 'starting' && index > 0
            ? 'Restarted'
            : HEALTH_EVENTS[health],
      };
    }),
  ];
}

function peaksOf({ name: worker, peakBacklogSeconds, peakQueue }: WorkerSummary): Event[] {
  const event = (peak: WorkerSummary['peakQueue'], what: string, unit: string): Event[] =>
    peak && peak.value >= 2
      ? [
          {
            time: peak.evidence.time,
            worker,
            evidence: peak.evidence,
            text: `${what} ${formatNumber(peak.value)} ${unit}`,
          },
        ]
      : [];
  return [
    ...event(peakBacklogSeconds, 'Backlog peaks at', 's of work'),
    ...event(peakQueue, 'Queue peaks at', 'requests'),
  ];
}

/** Adds candidates, in their order of interest, until there are enough. One line of the log makes one row. */
function fill(chosen: Event[], candidates: readonly Event[], most: number): Event[] {
  for (const candidate of candidates) {
    if (chosen.length >= most) break;
    const { source, line } = candidate.evidence;
    if (!chosen.some(({ evidence }) => evidence.source === source && evidence.line === line)) chosen.push(candidate);
  }
  return chosen;
}

/** Milliseconds from a time to an incident: 0 during it, and without a clock. */
function distance(time: string | null, { start, end, recovery }: NumberedIncident): number {
  if (!time || !start || !end) return 0;
  const instant = Date.parse(time);
  return Math.max(
    0,
    Date.parse(start) - instant,
    instant - Math.max(Date.parse(end), Date.parse(recovery?.time ?? end)),
  );
}

function nearest(time: string | null, incidents: readonly NumberedIncident[]): NumberedIncident {
  return incidents.reduce((best, each) => (distance(time, each) < distance(time, best) ? each : best));
}

/** How it began and how it ended matter more than the tenth turn of a crash loop. */
function endsFirst(events: readonly Event[]): Event[] {
  const depth = (index: number): number => Math.min(index, events.length - 1 - index);
  return [...events.toSorted(inOrder).entries()].sort(([a], [b]) => depth(a) - depth(b)).map(([, event]) => event);
}

function inOrder(a: Event, b: Event): number {
  return (
    (a.time ? Date.parse(a.time) : 0) - (b.time ? Date.parse(b.time) : 0) ||
    compareNames(a.evidence.source, b.evidence.source) ||
    a.evidence.line - b.evidence.line
  );
}

/** Without stamps, ranks, ids and figures, which differ between two lines of one kind. */
function wordsOf(text: string): string[] {
  return text
    .toLowerCase()
    .split(/\W+/)
    .filter((word) => word !== '' && !/\d/.test(word));
}

/** A step gathers lines of several kinds, and its summary speaks only for the first. */
function showsAgain(line: Evidence, first: Evidence, summary: string): boolean {
  const words = wordsOf(line.text);
  return words.join() === wordsOf(first.text).join() || wordsOf(summary).every((word) => words.includes(word));
}

function eventsOf(incident: NumberedIncident, { analysis, incidents }: Material): Event[] {
  const { chain, recovery, rootCause, impact } = incident;
  const observed = chain.filter(({ basis }) => basis === 'observed');
  const steps = observed.flatMap(({ role, summary, time, worker, evidence: [evidence] }) =>
    evidence ? [{ time, worker, evidence, text: [strong(`${ROLE_NAMES[role]}:`), ` ${summary}`] }] : [],
  );
  const repeats = observed.flatMap(({ role, summary, time, worker, evidence }) => {
    const claim = summary.replace(/ \([^()]*\)$/, '');
    const [first, ...later] = evidence;
    const last = first && later.findLast((line) => showsAgain(line, first, claim));
    const text = `Seen again: ${claim}`;
    // A step's later lines may be another worker's, so they are given no worker unless there is only one.
    const sure = impact.workers.length === 1 ? worker : '';
    return role === 'symptom' && last?.time && time && last.time > time
      ? [{ time: last.time, worker: sure, evidence: last, text }]
      : [];
  });
  const recovered = (recovery ? [recovery.evidence] : []).map((evidence) => ({
    time: evidence.time,
    worker: '',
    evidence,
    text: [strong('Recovery confirmed:'), ' work succeeds again'],
  }));

  const names = new Set([rootCause.worker, ...impact.workers.map(({ name }) => name)]);
  const involved = analysis.workers.filter(({ name }) => names.has(name));
  const life = involved.flatMap(lifeOf);
  const isDuring = ({ time }: Event): boolean => distance(time, incident) === 0;
  const changes = [...analysis.workers.flatMap(lifeOf), ...involved.flatMap(peaksOf).filter(isDuring)]
    .sort((a, b) => distance(a.time, incident) - distance(b.time, incident))
    .slice(0, 4 * MOST_ROWS)
    .filter((event) => isDuring(event) || nearest(event.time, incidents) === incident);

  // Two steps may rest on one line, and both belong in the story.
  const essential = [...recovered, ...steps].slice(0, MOST_ROWS);
  return fill(fill(essential, endsFirst(life.filter(isDuring)), MOST_ROWS), [...changes, ...repeats], FEWEST_ROWS);
}

function timelineOf(events: Event[], notes: readonly ResponderNote[], { analysis, notes: all }: Material): Section[] {
  const noteRow = ({ time, stamp, text }: ResponderNote): Text[] => [
    time ? noteTime(time, analysis) : stamp,
    '',
    [strong('Note:'), ` ${text}`],
    'responders',
  ];
  const rows = [
    ...events.sort(inOrder).map(({ time, text, worker, evidence }) => ({
      at: time ? Date.parse(time) : 0,
      cells: [
        timeCell(time, analysis),
        worker && analysis.workers.length > 1 ? code(worker) : '',
        text,
        cite(evidence),
      ],
    })),
    ...notes.map((note) => ({ at: note.time ? Date.parse(note.time) : 0, cells: noteRow(note) })),
  ].sort((a, b) => a.at - b.at);
  const timeHeading = analysis.clock.start ? `Time (${zoneName(analysis.clock)})` : 'Time';
  return optionalSection(
    'Timeline',
    rows.length > 0 && !analysis.clock.start
      ? paragraph(
          `The log has no clock, so this is the order of its lines${all.timed.length > 0 ? ', then the notes' : ''}.`,
        )
      : [],
    table(
      [timeHeading, 'Worker', 'What happened', 'Source'],
      rows.map(({ cells }) => cells),
    ),
  );
}

/** A note may be from a day that the log does not cover, and then needs its date. */
function noteTime(time: string, analysis: Analysis): string {
  const { clock } = analysis;
  const sameDay = dayOf(time, analysis) === dayOf(clock.start ?? time, analysis);
  return sameDay ? timeCell(time, analysis) : dateTime(time, clock).slice(5);
}

/** A note goes to the incident nearest in time. */
export function incidentTimeline(incident: NumberedIncident, material: Material): Section[] {
  const { incidents, featured, picked, notes } = material;
  const own = notes.timed.filter(({ time }) => nearest(time, picked && time ? incidents : featured) === incident);
  return timelineOf(eventsOf(incident, material), own, material);
}

export function quietTimeline(material: Material): Section[] {
  const { workers } = material.analysis;
  return timelineOf(fill([], endsFirst(workers.flatMap(lifeOf)), MOST_ROWS), material.notes.timed, material);
}

export function untimedNotes({ notes }: Material): Section[] {
  return optionalSection('Notes from the responders', list(notes.untimed));
}
