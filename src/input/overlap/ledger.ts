import type { Origin } from '../../model/entry.js';
import { TemporaryFile } from '../../sources/temporary-file.js';

const BLOCK_LINES = 2048;
/** A million lines, in 4 MB. */
const BLOCKS_IN_MEMORY = 512;
const MAX_TRAILS = 20_000;

interface HashBlock {
  /** The position of its first line in the trail. */
  readonly start: number;
  /** The earliest and latest second among its lines. */
  readonly min: number;
  readonly max: number;
  prints: Int32Array | null;
  /** Its number in the temporary file, once it is there. */
  stored: number;
}

/** The fingerprints of all that one writer has written, in the order read. */
export class Trail {
  length = 0;
  earliest = { second: Infinity, print: 0 };
  latest = -Infinity;
  /** Whoever last read or added to it. */
  user: object | null = null;
  readonly blocks: HashBlock[] = [];
  private open = new Int32Array(16);
  private openStart = 0;
  private min = Infinity;
  private max = -Infinity;
  private loaded: { block: HashBlock; prints: Int32Array } | null = null;

  constructor(
    readonly origin: Origin,
    private readonly seenLines: SeenLines,
  ) {}

  push(print: number, second: number): void {
    if (this.length - this.openStart === this.open.length) this.makeRoom();
    this.open[this.length++ - this.openStart] = print;
    if (second > this.max) {
      this.max = second;
      if (second > this.latest) this.latest = second;
    }
    if (second < this.min) {
      this.min = second;
      if (second < this.earliest.second) this.earliest = { second, print };
    }
  }

  /** NaN when that line is forgotten. */
  at(position: number): number {
    if (position >= this.openStart) return this.open[position - this.openStart] ?? NaN;
    const block = this.blocks[Math.floor((position - (this.blocks[0]?.start ?? Infinity)) / BLOCK_LINES)];
    return (block && this.printsOf(block)?.[position - block.start]) ?? NaN;
  }

  /** The first position from `from` and before `end` that has this print, or -1. */
  find(print: number, second: number, from: number, end: number): number {
    if (second < this.earliest.second || second > this.latest) return -1;
    const search = (prints: Int32Array | null, start: number): number => {
      const index = prints?.indexOf(print, Math.max(from - start, 0)) ?? -1;
      return index >= 0 && start + index < end ? start + index : -1;
    };
    for (const block of this.blocks) {
      if (second < block.min || second > block.max || from >= block.start + BLOCK_LINES) continue;
      const position = search(this.printsOf(block), block.start);
      if (position >= 0) return position;
    }
    return search(this.open, this.openStart);
  }

  private printsOf(block: HashBlock): Int32Array | null {
    if (block.prints) return block.prints;
    if (this.loaded?.block !== block) this.loaded = { block, prints: this.seenLines.load(block) };
    return this.loaded.prints;
  }

  private makeRoom(): void {
    const { open: prints, openStart: start, min, max } = this;
    this.open = new Int32Array(Math.min(2 * prints.length, BLOCK_LINES));
    if (prints.length < BLOCK_LINES) return this.open.set(prints);
    const block = { start, min, max, prints, stored: -1 };
    this.blocks.push(block);
    this.openStart = this.length;
    this.min = Infinity;
    this.max = -Infinity;
    this.seenLines.keep(this, block);
  }
}

/** What all sources have held so far, at four bytes a line. All but the newest lines are in a temporary file. */
export class SeenLines {
  /** By the writer's key. For a writer that is named only inside a file, see `inFiles`. */
  private readonly trails = new Map<string, Trail>();
  /** For each name that means something only inside a file: the files that have such a writer. */
  private readonly inFiles = new Map<string, { file: Origin; trail: Trail }[]>();
  /** The files that turned out to be further copies of another's log. */
  readonly originals = new Map<string, Origin>();
  /** The router's lines that have no stamp, each with the source that first had it. */
  readonly unstamped = new Map<number, string>();
  private readonly resident: [Trail, HashBlock][] = [];
  private readonly file = new TemporaryFile();

  /** Without `spills`, older lines are forgotten instead. That is for a read that may never end. */
  constructor(private spills: boolean) {}

  get isEmpty(): boolean {
    return this.trails.size === 0;
  }

  /** Null past the limit on writers. */
  trailOf(origin: Origin, kind: string, inside: { file: Origin; name: string } | null): Trail | null {
    const key = `${kind} ${origin.key}`;
    const known = this.trails.get(key);
    if (known || this.trails.size >= MAX_TRAILS) return known ?? null;
    const trail = new Trail(origin, this);
    this.trails.set(key, trail);
    if (!inside) return trail;
    const namesakes = this.namesakes(kind, inside.name);
    namesakes.push({ file: inside.file, trail });
    this.inFiles.set(`${kind} ${inside.name}`, namesakes);
    return trail;
  }

  namesakes(kind: string, name: string): { file: Origin; trail: Trail }[] {
    return this.inFiles.get(`${kind} ${name}`) ?? [];
  }

  keep(trail: Trail, block: HashBlock): void {
    if (this.resident.push([trail, block]) <= BLOCKS_IN_MEMORY) return;
    const [owner, oldest] = this.resident.shift() as [Trail, HashBlock];
    if (this.spill(oldest)) oldest.prints = null;
    else owner.blocks.splice(0, owner.blocks.indexOf(oldest) + 1);
  }

  load({ stored }: HashBlock): Int32Array {
    const bytes = this.file.read(stored);
    return new Int32Array(bytes.buffer, bytes.byteOffset, BLOCK_LINES);
  }

  close(): void {
    this.file.close();
  }

  private spill(block: HashBlock): boolean {
    try {
      if (this.spills) this.file.append(Buffer.from((block.prints as Int32Array).buffer));
      block.stored = this.file.blocks - 1;
    } catch {
      // Most inputs have no overlap, so a read-only machine is no reason to refuse a large one.
      this.spills = false;
    }
    return this.spills;
  }
}
