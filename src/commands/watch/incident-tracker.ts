import { describeImpact, describeState, headline } from '../../print/phrases.js';
import { capitalised } from '../../text/wording.js';
import type { Incident } from '../../model/analysis.js';
import type { Worker } from '../../model/observed.js';
import { isoTime } from '../../time/zone.js';
import type { WatchEvent } from './status.js';
import type { View } from './view.js';

/** A recovery is announced once the last sign of trouble is this old. Each relapse multiplies the wait. */
const CALM = 15_000;
const RELAPSE_FACTOR = 4;
const LONGEST_CALM = 900_000;
/** A second thought must last this long: a return to an earlier cause, or an incident that is no longer found. */
const SECOND_THOUGHT = 30_000;
/** A failure with no known cause waits this long, because the rest of its traceback is usually on the way. */
const WAIT_FOR_A_CAUSE = 1000;

interface TrackedIncident {
  readonly number: number;
  incident: Incident;
  workers: Set<Worker | undefined>;
  /** The causes announced so far, the present one last. */
  readonly causes: string[];
  recovered: boolean;
  calm: number;
  doubtedSince: number | null;
}

function spanOf({ start, end }: Incident): [from: number, to: number] {
  return [start ? Date.parse(start) : -Infinity, end ? Date.parse(end) : Infinity];
}

function workersOf({ rootCause, impact }: Incident, { workers }: View): Set<Worker | undefined> {
  return new Set(
    [rootCause.worker, ...impact.workers.map(({ name }) => name)].flatMap((name) => workers.get(name)?.parts),
  );
}

/** 0 for different incidents. Cause, start and worker may each be revised, so none of them is the identity. */
function likeness(tracked: TrackedIncident, incident: Incident, [from, to]: [number, number], view: View): number {
  const [knownFrom, knownTo] = spanOf(tracked.incident);
  if (from > knownTo || to < knownFrom) return 0;
  if (![...workersOf(incident, view)].some((worker) => tracked.workers.has(worker))) return 0;
  const { rootCause, firstFailure } = tracked.incident;
  return 1 + 2 * Number(rootCause.id === incident.rootCause.id) + Number(firstFailure === incident.firstFailure);
}

function account(incident: Incident): string {
  const cause = incident.chain.find(({ role }) => role === 'cause') ?? incident.chain[0];
  return `${headline(incident)}${cause ? `: ${cause.summary.replace(/\.$/, '')}` : ''}. ${capitalised(describeImpact(incident))}.`;
}

/** Follows incidents from one analysis to the next, and says each thing about them once. */
export class IncidentTracker {
  opened = 0;
  agedOut = 0;
  private tracked: TrackedIncident[] = [];
  private unexplainedSince: number | null = null;

  constructor(private readonly announce: (change: WatchEvent) => void) {}

  get active(): Incident[] {
    return this.tracked.filter(({ recovered }) => !recovered).map(({ incident }) => incident);
  }

  /** An announcement may be due without any further failure. */
  get unsettled(): boolean {
    return this.unexplainedSince !== null || this.active.some(({ state }) => state !== 'unknown');
  }

  update(view: View): void {
    const pairs = this.pairUp(view);
    const found = new Set(pairs.values());
    for (const tracked of this.tracked) if (!found.has(tracked) && !tracked.recovered) this.miss(tracked, view);
    const oldestFirst = view.analysis.incidents.toSorted((a, b) => spanOf(a)[0] - spanOf(b)[0] || 0);
    const unexplained = oldestFirst.filter((incident) => !pairs.has(incident) && incident.rootCause.id === 'unknown');
    this.unexplainedSince = unexplained.length > 0 ? (this.unexplainedSince ?? view.now) : null;
    const waits = !view.final && Math.abs(view.now - (this.unexplainedSince ?? view.now)) < WAIT_FOR_A_CAUSE;
    for (const incident of oldestFirst) {
      if (waits && unexplained.includes(incident)) continue;
      this.follow(pairs.get(incident) ?? this.open(incident, view), incident, view);
    }
  }

  forgetBefore(time: number, view: View): void {
    const old = new Set(this.tracked.filter(({ incident }) => spanOf(incident)[1] < time));
    for (const tracked of old) {
      if (!tracked.recovered) this.withdraw(tracked, 'aged out with no sign of a recovery', view);
    }
    this.tracked = this.tracked.filter((tracked) => !old.has(tracked));
    this.agedOut += old.size;
  }

  private pairUp(view: View): Map<Incident, TrackedIncident> {
    const candidates = view.analysis.incidents.flatMap((incident) => {
      const span = spanOf(incident);
      return this.tracked
        .map((tracked) => ({ incident, tracked, score: likeness(tracked, incident, span, view) }))
        .filter(({ score }) => score > 0);
    });
    const pairs = new Map<Incident, TrackedIncident>();
    const taken = new Set<TrackedIncident>();
    for (const { incident, tracked } of candidates.sort((a, b) => b.score - a.score)) {
      if (pairs.has(incident) || taken.has(tracked)) continue;
      pairs.set(incident, tracked);
      taken.add(tracked);
    }
    return pairs;
  }

  private open(incident: Incident, view: View): TrackedIncident {
    const tracked: TrackedIncident = {
      number: ++this.opened,
      incident,
      workers: new Set(),
      causes: [incident.rootCause.id],
      recovered: false,
      calm: CALM,
      doubtedSince: null,
    };
    this.tracked.push(tracked);
    this.sayCause('incident-opened', tracked, view);
    return tracked;
  }

  private follow(tracked: TrackedIncident, incident: Incident, view: View): void {
    const { id } = incident.rootCause;
    const previousId = tracked.causes.at(-1);
    if (id !== previousId && tracked.causes.includes(id) && !this.hasDoubtLasted(tracked, view)) return;
    const endBefore = spanOf(tracked.incident)[1];
    const end = spanOf(incident)[1];
    Object.assign(tracked, { incident, workers: workersOf(incident, view), doubtedSince: null });
    if (id !== previousId) {
      tracked.causes.push(id);
      this.sayCause('incident-revised', tracked, view, previousId);
    }

    if (tracked.recovered && incident.state === 'ongoing' && end >= endBefore) {
      tracked.recovered = false;
      tracked.calm = Math.min(tracked.calm * RELAPSE_FACTOR, LONGEST_CALM);
      this.sayCause('incident-relapsed', tracked, view);
    }
    const calm = view.final || end === Infinity || view.now - end >= tracked.calm;
    if (!tracked.recovered && incident.state === 'recovered' && calm) {
      tracked.recovered = true;
      const summary = `${headline(incident)}. ${describeState(incident, view.analysis.clock)} ${capitalised(describeImpact(incident))}.`;
      this.say(tracked, view, { event: 'incident-recovered', summary, evidence: incident.recovery?.evidence });
    }
  }

  private miss(tracked: TrackedIncident, view: View): void {
    if (!this.hasDoubtLasted(tracked, view)) return;
    this.tracked = this.tracked.filter((other) => other !== tracked);
    this.withdraw(tracked, 'later lines show it to be part of another incident, or harmless', view);
  }

  private hasDoubtLasted(tracked: TrackedIncident, { now, final }: View): boolean {
    tracked.doubtedSince ??= now;
    return final || now - tracked.doubtedSince >= SECOND_THOUGHT;
  }

  private withdraw(tracked: TrackedIncident, why: string, view: View): void {
    const summary = `${headline(tracked.incident)}: ${why}.`;
    this.say(tracked, view, { event: 'incident-withdrawn', state: 'withdrawn', summary });
  }

  private sayCause(event: WatchEvent['event'], tracked: TrackedIncident, view: View, previousId?: string): void {
    const { incident } = tracked;
    const evidence = incident.chain.find(({ role }) => role === 'cause')?.evidence[0];
    this.say(tracked, view, {
      event,
      summary: account(incident),
      previousId,
      action: incident.actions[0]?.text,
      team: incident.team ?? undefined,
      evidence,
    });
  }

  private say(
    { incident, number, recovered }: TrackedIncident,
    { now }: View,
    { event, summary, ...details }: Pick<WatchEvent, 'event' | 'summary'> & Partial<WatchEvent>,
  ): void {
    const { id, worker } = incident.rootCause;
    const state = recovered ? 'recovered' : 'ongoing';
    this.announce({
      event,
      id,
      state,
      time: isoTime(now),
      worker,
      summary,
      incident: number,
      start: incident.start,
      ...details,
    });
  }
}
