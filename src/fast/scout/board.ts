import { BLOCK_BYTES } from '../../sources/lines.js';
import type { Offer } from './scout.js';
import { TapeReader } from './tape.js';

export const SLOTS = 32;
/** Enough for a block of batch lines. Lines beyond a full tape are left to the reader. */
const TAPE_NUMBERS = 8192;
/** Waking a thread is a system call, so the scout is given several blocks at a time. */
const OFFERS_PER_WAKE = 8;
const [EMPTY, OFFERED, BUSY, DONE] = [0, 1, 2, 3];

/** The control words: the count of offers, then each slot's state, then each slot's length. */
const [OFFERS, STATES, LENGTHS] = [0, 1, 1 + SLOTS];
const CONTROL_BYTES = 4096;
const SLOT_BYTES = BLOCK_BYTES + 8 * TAPE_NUMBERS;

/**
 * The memory that the reader and the scout share: a ring of slots, each for one block and its tape. A slot is the
 * scout's while it is `BUSY` and the reader's at all other times, so the reader never has to wait.
 */
export class Board {
  private readonly control: Int32Array;
  /** How many offers the scout has dealt with. */
  private seen = 0;

  constructor(readonly memory = new SharedArrayBuffer(CONTROL_BYTES + SLOTS * SLOT_BYTES)) {
    this.control = new Int32Array(memory, 0, LENGTHS + SLOTS);
  }

  /** For the reader. Null when the scout is still at work on the block that had this slot before. */
  offer(original: Buffer): Offer | null {
    const { control } = this;
    const count = Atomics.load(control, OFFERS);
    const slot = count % SLOTS;
    if (this.withdraw(slot) === BUSY) return null;
    // Into shared memory, `copy` goes byte by byte and `fill` does not.
    const block = this.bytes(slot, original.length).fill(original);
    control[LENGTHS + slot] = block.length;
    Atomics.store(control, STATES + slot, OFFERED);
    Atomics.store(control, OFFERS, count + 1);
    if (count % OFFERS_PER_WAKE === 0) Atomics.notify(control, OFFERS);
    return { block, report: () => (this.withdraw(slot) === DONE ? new TapeReader(this.tape(slot)) : null) };
  }

  /** For the scout: scans what has been offered since the last call. */
  work(scan: (block: Buffer, tape: Float64Array) => void): void {
    const { control } = this;
    const offers = Atomics.load(control, OFFERS);
    for (let offer = Math.max(this.seen, offers - SLOTS); offer < offers; offer++) {
      const slot = offer % SLOTS;
      if (Atomics.compareExchange(control, STATES + slot, OFFERED, BUSY) !== OFFERED) continue;
      scan(this.bytes(slot, control[LENGTHS + slot] as number), this.tape(slot));
      Atomics.store(control, STATES + slot, DONE);
    }
    this.seen = offers;
  }

  /** For the scout. */
  awaitOffers(): void {
    Atomics.wait(this.control, OFFERS, this.seen);
  }

  /** If the scout has not begun on the slot, it no longer will. Returns the state that the slot was in. */
  private withdraw(slot: number): number {
    return Atomics.compareExchange(this.control, STATES + slot, OFFERED, EMPTY);
  }

  private bytes(slot: number, length: number): Buffer {
    return Buffer.from(this.memory, CONTROL_BYTES + slot * SLOT_BYTES, length);
  }

  private tape(slot: number): Float64Array {
    return new Float64Array(this.memory, CONTROL_BYTES + slot * SLOT_BYTES + BLOCK_BYTES, TAPE_NUMBERS);
  }
}
