import { elapsed, type Moment } from '../model/entry.js';
import type { Batch } from '../model/event.js';

/** A rank that has printed nothing for this long has nothing waiting. */
const LONGEST_HOLD = 60_000;
/** Stamps count whole seconds, so lines of one step can be a second apart. */
const SHORTEST_HOLD = 2000;

export type Totals = Pick<Batch, 'queue' | 'handshakeQueue' | 'transferQueue' | 'throughput'>;

interface Line {
  at: Moment;
  batch: Batch;
  /** An idle rank prints nothing, so its speed counts only until its next line is overdue. */
  holdsFor: number;
}

type Scheduler = Partial<Record<Batch['phase'], Line>> & { last: Line };

/** Each data-parallel rank prints its own queue and speed. This adds up the latest of each. */
export class RankTotals {
  private readonly schedulers = new Map<string, Scheduler>();

  add(name: string, at: Moment, batch: Batch): Totals {
    const { phase } = batch;
    const own = this.schedulers.get(name);
    const previous = own?.[phase];
    const gap = (previous && elapsed(previous.at, at)) || 0;
    const line = { at, batch, holdsFor: Math.min(Math.max(2 * gap, SHORTEST_HOLD), LONGEST_HOLD) };
    if (own) own.last = own[phase] = line;
    else this.schedulers.set(name, { last: line, [phase]: line });

    const totals = { queue: 0, handshakeQueue: 0, transferQueue: 0, throughput: 0 };
    for (const scheduler of this.schedulers.values()) {
      const { last, [phase]: inPhase } = scheduler;
      if (!(elapsed(last.at, at) <= LONGEST_HOLD)) continue;
      totals.queue += last.batch.queue;
      totals.handshakeQueue += last.batch.handshakeQueue;
      totals.transferQueue += last.batch.transferQueue;
      if (inPhase && elapsed(inPhase.at, at) <= inPhase.holdsFor) totals.throughput += inPhase.batch.throughput;
    }
    return totals;
  }
}
