import { LIMITS } from '../../model/limits.js';

const FIELDS = 4;
const [HIGH, LOW, OWNER, FLAGS] = [0, 1, 2, 3];

function hash(text: string, seed: number, multiplier: number): number {
  let value = seed;
  for (let at = 0; at < text.length; at++) {
    value = Math.imul(value ^ text.charCodeAt(at), multiplier);
    value ^= value >>> 15;
  }
  return value;
}

/**
 * The failed requests seen so far, by a 64-bit hash of their room or rid, each with an owner and a few flags.
 * A Map of a million strings would take more memory than all the rest of the program.
 */
export class RequestTable {
  /** True once the limit was passed and the table began again. A request seen before and after counts twice. */
  overflowed = false;
  private cells = new Int32Array(256 * FIELDS);
  private size = 0;
  private lastId = '';
  private slot = 0;
  /** Owners whose requests went to another. Going through the cells is slow, so it is done for many at once. */
  private readonly moved = new Map<number, number>();

  /** Makes a request the current one, adding it if it is new. A new one has no flags. */
  select(id: string): void {
    if (id === this.lastId) return;
    this.lastId = id;
    if (this.size >= LIMITS.distinctRequests) {
      this.overflowed = true;
      this.cells.fill(0);
      this.size = 0;
    } else if (this.size >= (0.75 * this.cells.length) / FIELDS) this.grow();
    const high = hash(id, 0x811c9dc5, 0x85ebca6b) | 1;
    const low = hash(id, 0x2545f491, 0xc2b2ae35);
    this.slot = this.probe(high, low);
    if (this.cells[this.slot + HIGH] !== 0) return;
    this.cells[this.slot + HIGH] = high;
    this.cells[this.slot + LOW] = low;
    this.size++;
  }

  get owner(): number {
    return this.currentOwner(this.cells[this.slot + OWNER] as number);
  }

  set owner(value: number) {
    this.cells[this.slot + OWNER] = value;
  }

  get flags(): number {
    return this.cells[this.slot + FLAGS] as number;
  }

  set flags(value: number) {
    this.cells[this.slot + FLAGS] = value;
  }

  /** Gives all of one owner's requests to another. */
  reassign(from: number, to: number): void {
    const { cells, moved } = this;
    if (moved.set(from, to).size < LIMITS.matches) return;
    for (let at = OWNER; at < cells.length; at += FIELDS) cells[at] = this.currentOwner(cells[at] as number);
    moved.clear();
  }

  private currentOwner(owner: number): number {
    const next = this.moved.get(owner);
    return next === undefined ? owner : this.currentOwner(next);
  }

  private probe(high: number, low: number): number {
    const { cells } = this;
    const mask = cells.length - 1;
    let slot = (low * FIELDS) & mask;
    while (cells[slot + HIGH] !== 0 && (cells[slot + HIGH] !== high || cells[slot + LOW] !== low))
      slot = (slot + FIELDS) & mask;
    return slot;
  }

  private grow(): void {
    const old = this.cells;
    this.cells = new Int32Array(old.length * 2);
    for (let from = 0; from < old.length; from += FIELDS) {
      if (old[from + HIGH] === 0) continue;
      const to = this.probe(old[from + HIGH] as number, old[from + LOW] as number);
      for (let field = 0; field < FIELDS; field++) this.cells[to + field] = old[from + field] as number;
    }
  }
}
