import type { Clock, Moment } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';

/** A rank that has printed nothing for this long has nothing waiting. */
const LONGEST_HOLD = 60_000;
/** Stamps count whole seconds, so lines of one step can be a second apart. */
const SHORTEST_HOLD = 2000;

/** A rank's row is its last line's stamp and three queues, and then for each phase a stamp, an expiry and a speed. */
const QUEUE = 1;
const HANDSHAKES = 2;
const TRANSFERS = 3;
const PREFILL = 4;
const DECODE = 7;
const ROW = 10;

export type Totals = Pick<Batch, 'queue' | 'handshakeQueue' | 'transferQueue' | 'throughput'>;

/** Each data-parallel rank prints its own queue and speed. This adds up the latest of each. */
export class RankTotals implements Totals {
  queue = NaN;
  handshakeQueue = NaN;
  transferQueue = NaN;
  throughput = NaN;
  private readonly names: string[] = [];
  /** Walked on every batch line, which is several times faster in one list of numbers than in objects. */
  private readonly rows: number[] = [];
  private clock: Clock | null = null;

  rowOf(scheduler: string): number {
    if (!this.names.includes(scheduler)) {
      this.names.push(scheduler);
      for (let column = 0; column < ROW; column++) this.rows.push(NaN);
    }
    return ROW * this.names.indexOf(scheduler);
  }

  add(own: number, { clock, stamp }: Moment, batch: Batch): this {
    const { rows } = this;
    if (clock !== this.clock) {
      this.clock = clock;
      rows.fill(NaN);
    }
    const phase = batch.phase === 'prefill' ? PREFILL : DECODE;
    const gap = stamp - (rows[own + phase] as number) || 0;
    rows[own] = rows[own + phase] = stamp;
    rows[own + QUEUE] = batch.queue;
    rows[own + HANDSHAKES] = batch.handshakeQueue;
    rows[own + TRANSFERS] = batch.transferQueue;
    // An idle rank prints nothing, so its speed counts only until its next line is overdue.
    rows[own + phase + 1] = stamp + Math.min(Math.max(2 * gap, SHORTEST_HOLD), LONGEST_HOLD);
    rows[own + phase + 2] = batch.throughput;

    let queue = 0;
    let handshakes = 0;
    let transfers = 0;
    let throughput = 0;
    for (let row = 0; row < rows.length; row += ROW) {
      if (!(stamp - (rows[row] as number) <= LONGEST_HOLD)) continue;
      queue += rows[row + QUEUE] as number;
      handshakes += rows[row + HANDSHAKES] as number;
      transfers += rows[row + TRANSFERS] as number;
      if (stamp <= (rows[row + phase + 1] as number)) throughput += rows[row + phase + 2] as number;
    }
    this.queue = queue;
    this.handshakeQueue = handshakes;
    this.transferQueue = transfers;
    this.throughput = throughput;
    return this;
  }
}
