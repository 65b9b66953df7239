import type { Session } from '../../session/session.js';
import type { Clock, Entry } from '../../model/entry.js';
import type { Episode, Worker } from '../../model/observed.js';

/** What a first pass over the whole log has settled. Workers are in the order of their first batch lines. */
export interface Foresight {
  names: readonly string[];
  clocks: Session['clocks'];
  /** By the worker's name, the backlogs that drained in another time than was estimated. */
  corrected: ReadonlyMap<string, readonly Episode[]>;
}

/**
 * Gives each worker one name and each clock one meaning for the whole output. Without foresight they are fixed at the
 * first row that needs them, from what the log has shown by then.
 */
export class Naming {
  private readonly names = new Map<Worker, string>();
  private readonly resolvers = new Map<Clock, Clock['resolve']>();

  constructor(
    private readonly session: Session,
    private readonly foresight: Foresight | null,
  ) {}

  nameOf(worker: Worker): string {
    const name = this.names.get(worker) ?? this.foresight?.names[this.names.size] ?? this.nameNow(worker);
    this.names.set(worker, name);
    return name;
  }

  timeOf({ clock, stamp }: Entry): number {
    if (clock.kind === 'none') return -1;
    let resolve = this.resolvers.get(clock);
    if (!resolve) {
      if (!this.foresight) this.session.clocks.align(this.session.tracker.traffic);
      resolve = (this.foresight?.clocks[clock.kind] ?? clock).resolve;
      this.resolvers.set(clock, resolve);
    }
    return resolve(stamp);
  }

  private nameNow(worker: Worker): string {
    this.session.tracker.observed();
    // A nameless PD server would be renamed after its role as soon as its peer appeared.
    const base = worker.name === 'server' && /^(?:prefill|decode)$/.test(worker.role) ? worker.role : worker.name;
    const taken = new Set(this.names.values());
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base}#${number}`;
    return name;
  }
}
