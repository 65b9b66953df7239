import { dateTime, zoneName } from '../../../print/phrases.js';
import { MAX_CHANGES } from '../../../engine/health.js';
import type { Analysis, Evidence, Health, WorkerSummary } from '../../../model/analysis.js';
import { clip, compareNames, formatNumber, listed, plural } from '../../../text/wording.js';
import {
  cite,
  code,
  list,
  optionalSection,
  paragraph,
  strong,
  table,
  type Block,
  type Material,
  type NumberedIncident,
  type ResponderNote,
  type Section,
  type Text,
} from '../document/document.js';
import { dayOf, ROLE_NAMES, timeCell } from '../document/wording.js';

const FEWEST_ROWS = 8;
const MOST_ROWS = 15;
/** Without an incident the changes of state are the whole problem, so more of them are told. */
const MOST_QUIET_ROWS = 40;

const HEALTH_EVENTS: Record<Health, string> = {
  starting: 'Started',
  serving: 'Serving requests',
  saturated: 'Saturated',
  down: 'Down',
  stopped: 'Stopped',
  unknown: 'State unknown',
};

interface TimelineEvent {
  time: string | null;
  worker: string;
  /** Where the same was seen, and is counted in the text. */
  otherWorkers?: readonly string[];
  text: Text;
  evidence: Evidence;
}

interface TimelineSelection {
  events: TimelineEvent[];
  omitted: Block[];
}

function lifeOf({ name: worker, healthChanges, configChanges }: WorkerSummary): TimelineEvent[] {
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

function peaksOf({ name: worker, peakBacklogSeconds: peak, schedulers }: WorkerSummary): TimelineEvent[] {
  if (!peak || peak.value < 2) return [];
  const text = `Backlog peaks at ${formatNumber(peak.value)} s of work${schedulers > 1 ? ' on one rank' : ''}`;
  return [{ time: peak.evidence.time, worker, evidence: peak.evidence, text }];
}

/** A step speaks for all that its line shows, but one line can be two changes of state, such as serving and saturated. */
function isAmong(events: readonly TimelineEvent[], { text, evidence: { source, line } }: TimelineEvent): boolean {
  return events.some(
    (other) =>
      other.evidence.source === source &&
      other.evidence.line === line &&
      (Array.isArray(other.text) || other.text === text),
  );
}

/** Owns up to the changes of state that found no room. */
function omissions(
  all: readonly TimelineEvent[],
  shown: readonly TimelineEvent[],
  workers: readonly WorkerSummary[],
): Block[] {
  const omitted = all.filter((event) => !isAmong(shown, event));
  const saturations = omitted.filter(({ text }) => text === HEALTH_EVENTS.saturated).length;
  const among = saturations > 0 ? `, among them ${plural(saturations, 'saturation')}` : '';
  const sentences = [
    ...(omitted.length > 0 ? [`Not shown: ${plural(omitted.length, 'more change')} of state${among}.`] : []),
    ...(workers.some(({ healthChanges }) => healthChanges.length >= MAX_CHANGES)
      ? [`Only the last ${MAX_CHANGES} changes of each worker's state are kept.`]
      : []),
  ];
  return sentences.length > 0 ? [paragraph(sentences.join(' '))] : [];
}

/** Adds candidates, in their order of interest, until there are enough. */
function fill(chosen: TimelineEvent[], candidates: readonly TimelineEvent[], most: number): TimelineEvent[] {
  for (const candidate of candidates) {
    if (chosen.length >= most) break;
    if (!isAmong(chosen, candidate)) chosen.push(candidate);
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
function endsFirst(events: readonly TimelineEvent[]): TimelineEvent[] {
  const depth = (index: number): number => Math.min(index, events.length - 1 - index);
  return [...events.toSorted(inOrder).entries()].sort(([a], [b]) => depth(a) - depth(b)).map(([, event]) => event);
}

function inOrder(a: TimelineEvent, b: TimelineEvent): number {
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

function eventsOf(incident: NumberedIncident, { analysis, incidents }: Material): TimelineSelection {
  const { chain, recovery, rootCause, impact } = incident;
  // A line without a time has no place among lines that have one.
  const observed = chain.filter(({ basis, time }) => basis === 'observed' && (time || !incident.start));
  const steps = observed.flatMap(({ role, statement, time, worker, otherWorkers, evidence: [evidence] }) =>
    evidence ? [{ time, worker, otherWorkers, evidence, text: [strong(`${ROLE_NAMES[role]}:`), ` ${statement}`] }] : [],
  );
  const repeats = observed.flatMap(({ role, summary, details, time, worker, evidence }) => {
    const claim = details?.statement ?? summary;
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
  const isDuring = ({ time }: TimelineEvent): boolean => distance(time, incident) === 0;
  const changes = [...analysis.workers.flatMap(lifeOf), ...involved.flatMap(peaksOf).filter(isDuring)]
    .sort((a, b) => distance(a.time, incident) - distance(b.time, incident))
    .slice(0, 4 * MOST_ROWS)
    .filter((event) => isDuring(event) || nearest(event.time, incidents) === incident);

  // Two steps may rest on one line, and both belong in the problem.
  const essential = [...recovered, ...steps].slice(0, MOST_ROWS);
  const during = life.filter(isDuring);
  const events = fill(fill(essential, endsFirst(during), MOST_ROWS), [...changes, ...repeats], FEWEST_ROWS);
  const unshown = steps.filter((step) => !events.includes(step)).length;
  const omitted = unshown > 0 ? [paragraph(`Not shown: ${plural(unshown, 'more step')} of the cause chain.`)] : [];
  return { events, omitted: [...omitted, ...omissions(during, events, involved)] };
}

function timelineOf(
  { events, omitted }: TimelineSelection,
  notes: readonly ResponderNote[],
  { analysis, notes: all }: Material,
): Section[] {
  const noteRow = ({ time, stamp, text }: ResponderNote): Text[] => [
    time ? noteTime(time, analysis) : stamp,
    '',
    [strong('Note:'), ` ${text}`],
    'responders',
  ];
  const rows = [
    ...events.sort(inOrder).map(({ time, text, worker, otherWorkers = [], evidence }) => ({
      at: time ? Date.parse(time) : 0,
      cells: [
        timeCell(time, analysis),
        worker && analysis.workers.length > 1
          ? [code(worker), otherWorkers.length > 0 ? ` and ${otherWorkers.length} more` : '']
          : '',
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
    omitted,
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
  const life = workers.flatMap(lifeOf);
  const failing = new Set(workers.filter(({ failedRequests }) => failedRequests > 0).map(({ name }) => name));
  const warned = material.analysis.warnings.flatMap(({ title, worker, evidence }) =>
    evidence
      .toSorted((a, b) => (a.time ?? '').localeCompare(b.time ?? ''))
      .slice(0, failing.has(worker) ? 1 : 0)
      .map((line) => ({ time: line.time, worker, evidence: line, text: [strong('Warning:'), ` ${title}`] })),
  );
  const events = fill(warned.slice(0, MOST_ROWS), endsFirst(life), MOST_QUIET_ROWS);
  return timelineOf({ events, omitted: omissions(life, events, workers) }, material.notes.timed, material);
}

export function untimedNotes({ notes }: Material): Section[] {
  return optionalSection('Notes from the responders', list(notes.untimed));
}
