import type { Clock, Entry } from '../../model/entry.js';
import type { View } from './view.js';

/** How much of the log's time may pass between two evaluations. */
const EVENTFUL_STEP = 1000;
const ROUTINE_STEP = 60_000;
/** A unit is about what one line, or one finding, costs. The savings carry an incident or two at full pace. */
const EARNED_BY_A_LINE = 2;
const MOST_SAVED = 100_000;
/** The fixed cost covers a few workers. Each further one has its speeds compared, with its past and with its peers. */
const FIXED_COST = 20;
const FEW_WORKERS = 4;
const COST_OF_A_WORKER = 50;
const COST_OF_AN_INCIDENT = 30;
/** Minutes of the account are read for each. */
const COST_OF_AN_EPISODE = 50;

/**
 * Says when to evaluate while old lines pour in. The cost of an evaluation grows with the state, so each is paid for
 * with lines read, which keeps the total in proportion to the log.
 */
export class Pacer {
  /** Something other than routine work has happened, or is awaited. */
  eventful = false;
  /** The next evaluation may run on credit, because a warning would be worth nothing after the harm. */
  urgent = false;
  private savings = MOST_SAVED;
  private readonly evaluatedAt = new Map<Clock, number>();

  /** Whether to evaluate before this entry is added. Lines that share a stamp stay together, as a traceback must. */
  isDue({ clock, stamp }: Entry, previous: Entry | null): boolean {
    this.savings = Math.min(this.savings + EARNED_BY_A_LINE, MOST_SAVED);
    if (stamp === previous?.stamp && !this.urgent) return false;
    const since = Math.abs(stamp - (this.evaluatedAt.get(clock) ?? -Infinity));
    // Routine steps leave half of the savings for when something happens.
    const due = this.urgent
      ? this.savings > -MOST_SAVED
      : this.eventful
        ? since >= EVENTFUL_STEP && this.savings > 0
        : since >= ROUTINE_STEP && this.savings > MOST_SAVED / 2;
    if (due) this.evaluatedAt.set(clock, stamp);
    return due;
  }

  pay({ findings, episodes, analysis }: View): void {
    const further = Math.max(analysis.workers.length - FEW_WORKERS, 0);
    this.savings -=
      FIXED_COST +
      COST_OF_A_WORKER * further +
      findings +
      COST_OF_AN_EPISODE * episodes +
      COST_OF_AN_INCIDENT * analysis.incidents.length;
  }
}
