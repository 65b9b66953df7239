import type { Clock, Entry } from '../../model/entry.js';

/** How much of the log's time may pass between two evaluations. */
const EVENTFUL_STEP = 1000;
const ROUTINE_STEP = 60_000;
/** In findings evaluated. A line earns about what it costs to read, and the savings carry an incident at full pace. */
const EARNED_BY_A_LINE = 0.5;
const MOST_SAVED = 100_000;
const FIXED_COST = 20;

/**
 * Says when to evaluate while old lines pour in. The cost of an evaluation grows with the state, so each is paid for
 * with lines read, which keeps the total in proportion to the log. It uses no wall clock: a replay is repeatable.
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

  pay(findings: number): void {
    this.savings -= FIXED_COST + findings;
    this.eventful = this.urgent = false;
  }
}
