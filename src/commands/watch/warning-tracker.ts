import type { Incident, Warning } from '../../model/analysis.js';
import type { Worker } from '../../model/observed.js';
import { formatDuration, formatNumber } from '../../text/wording.js';
import { isoTime } from '../../time/zone.js';
import type { WatchEvent, OpenWarning } from './status.js';
import type { View } from './view.js';

/** A condition, such as a backlog, is over once it has been absent this long. */
const CONDITION_HOLD = 60_000;
/** Single events, such as aborts, come at intervals, and each of them is not news. */
const EVENT_HOLD = 300_000;
/** A warning that is back within this long comes and goes with the load. It is then held this long, so it cannot flap. */
const RECURRING_HOLD = 900_000;
/** While it is held beyond this, its figures are no longer shown as the present. */
const EASED_SECONDS = 15;

interface TrackedWarning {
  warning: Warning;
  announced: boolean;
  isCondition: boolean;
  recurring: boolean;
  lastSeen: number;
  /** Its latest end so far. It is news again only with a later one. */
  end: number;
}

/** A finished log has a peak. A live one has a present level. */
function describe({ id, open, worker, summary }: Warning, { workers }: View, opening: boolean): string {
  if (id !== 'unbounded-queue' || !open) return summary;
  // Both figures are one line's, of the DP rank with most work: the worker's own queue is a sum over ranks.
  const waiting = workers
    .get(worker)
    ?.latest()
    .filter(({ backlogSeconds }) => backlogSeconds > 0);
  const latest = waiting?.sort((a, b) => b.backlogSeconds - a.backlogSeconds)[0];
  // Answers can starve behind a short queue, and then the queue is not the news.
  if (!latest || latest.starvedSeconds > latest.backlogSeconds) return summary;
  const level = `${formatNumber(latest.backlogSeconds)} s of work (${formatNumber(latest.batch.queue)} queued)`;
  return opening ? `backlog growing, ${level}` : `backlog at ${level}`;
}

/** Failures that an incident has come to explain are listed under its cause, and no longer by their own id. */
function covers(
  { rootCause, chain, impact }: Incident,
  { warning, isCondition }: TrackedWarning,
  stillListed: boolean,
): boolean {
  if (!impact.workers.some(({ name }) => name === warning.worker)) return false;
  return [rootCause, ...chain].some(({ id }) => id === warning.id) || (!stillListed && !isCondition);
}

/** Follows warnings from one analysis to the next: one for each id and worker. */
export class WarningTracker {
  private readonly byWorker = new Map<Worker | undefined, Map<string, TrackedWarning>>();

  constructor(private readonly announce: (change: WatchEvent) => void) {}

  open(view: View): OpenWarning[] {
    return this.announced().map(({ warning, lastSeen }) => {
      const absence = (view.now - lastSeen) / 1000;
      const summary = describe(warning, view, false);
      return {
        id: warning.id,
        worker: warning.worker,
        summary: absence >= EASED_SECONDS ? `${warning.title}, last seen ${formatDuration(absence)} ago` : summary,
      };
    });
  }

  update(warnings: readonly Warning[], incidents: readonly Incident[], view: View): void {
    const current = new Set(warnings.map((warning) => this.see(warning, view)));
    for (const tracked of this.announced()) {
      const { warning, lastSeen, isCondition, recurring } = tracked;
      const hold = recurring ? RECURRING_HOLD : isCondition ? CONDITION_HOLD : EVENT_HOLD;
      const holds = current.has(tracked) && warning.open;
      // It has become part of an incident, whose recovery will be announced.
      if (!holds && incidents.some((incident) => covers(incident, tracked, current.has(tracked))))
        tracked.announced = false;
      else if (!holds && view.now - lastSeen >= hold) {
        tracked.announced = false;
        this.announce({
          event: 'warning-cleared',
          id: warning.id,
          state: 'cleared',
          time: isoTime(view.now),
          worker: warning.worker,
          summary: `${warning.title}: no longer seen`,
        });
      }
    }
  }

  private announced(): TrackedWarning[] {
    return [...this.byWorker.values()].flatMap((byId) => [...byId.values()].filter(({ announced }) => announced));
  }

  private see(warning: Warning, view: View): TrackedWarning {
    const worker = view.workers.get(warning.worker)?.parts[0];
    const byId = this.byWorker.get(worker) ?? new Map<string, TrackedWarning>();
    const tracked = byId.get(warning.id) ?? {
      warning,
      announced: false,
      isCondition: false,
      recurring: false,
      lastSeen: -Infinity,
      end: -Infinity,
    };
    this.byWorker.set(worker, byId.set(warning.id, tracked));
    // Without a clock, only one more occurrence shows that something new happened.
    const end = warning.end ? Date.parse(warning.end) : warning.occurrences;
    const isNews = warning.open || end > tracked.end;
    tracked.warning = warning;
    tracked.end = Math.max(tracked.end, end);
    if (!isNews) return tracked;

    const absence = view.now - tracked.lastSeen;
    tracked.lastSeen = view.now;
    tracked.isCondition ||= warning.open;
    if (tracked.announced) return tracked;
    tracked.announced = true;
    tracked.recurring = absence < RECURRING_HOLD;
    this.announce({
      event: 'warning-opened',
      id: warning.id,
      state: 'open',
      time: isoTime(view.now),
      worker: warning.worker,
      summary: describe(warning, view, true),
      action: warning.actions[0]?.text,
      team: warning.team ?? undefined,
      evidence: warning.evidence[0],
    });
    return tracked;
  }
}
