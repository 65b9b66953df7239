import { elapsed, type Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';

/** A rank that has printed nothing for this long has nothing waiting. */
const LONGEST_HOLD = 60_000;
/** Stamps count whole seconds, so lines of one step can be a second apart. */
const SHORTEST_HOLD = 2000;

export type Totals = Pick<Batch, 'queue' | 'handshakeQueue' | 'transferQueue' | 'throughput'>;

interface RankLine {
  at: Moment;
  batch: Batch;
  /** An idle rank prints nothing, so its speed counts only until its next line is overdue. */
  holdsFor: number;
}

interface RankHistory {
  last: RankLine;
  prefill: RankLine | null;
  decode: RankLine | null;
}

/** Each data-parallel rank prints its own queue and speed. This adds up the latest of each. */
export class RankTotals {
  private readonly byName = new Map<string, RankHistory>();
  /** Walked on every batch line, which is faster in a list. */
  private readonly schedulers: RankHistory[] = [];

  add(name: string, at: Moment, batch: Batch): Totals {
    const isPrefill = batch.phase === 'prefill';
    let own = this.byName.get(name);
    const previous = isPrefill ? own?.prefill : own?.decode;
    const gap = (previous && elapsed(previous.at, at)) || 0;
    const line = { at, batch, holdsFor: Math.min(Math.max(2 * gap, SHORTEST_HOLD), LONGEST_HOLD) };
    if (!own) {
      this.byName.set(name, (own = { last: line, prefill: null, decode: null }));
      this.schedulers.push(own);
    }
    own.last = line;
    if (isPrefill) own.prefill = line;
    else own.decode = line;

    let queue = 0;
    let handshakeQueue = 0;
    let transferQueue = 0;
    let throughput = 0;
    for (const { last, prefill, decode } of this.schedulers) {
      if (!(elapsed(last.at, at) <= LONGEST_HOLD)) continue;
      queue += last.batch.queue;
      handshakeQueue += last.batch.handshakeQueue;
      transferQueue += last.batch.transferQueue;
      const inPhase = isPrefill ? prefill : decode;
      if (inPhase && elapsed(inPhase.at, at) <= inPhase.holdsFor) throughput += inPhase.batch.throughput;
    }
    return { queue, handshakeQueue, transferQueue, throughput };
  }
}
