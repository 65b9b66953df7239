import type { Account, Slice } from '../../model/account.js';
import type { Clock, Moment } from '../../model/entry.js';
import { prune } from '../../util/prune.js';

const SLICES_PER_BLOCK = 64;
/** About 8 MB for all workers together. One busy scheduler fills them in a day. */
const MAX_BLOCKS = 1500;

/** Spelt out, because a loop over the names is ten times slower. */
// prettier-ignore
function unpack(from: Float32Array, at: number, time: number): Slice {
  return {
    time, passes: from[at + 1], started: from[at + 2], computedTokens: from[at + 3], cachedTokens: from[at + 4],
    waiting: from[at + 5], handshakes: from[at + 6], pendingTokens: from[at + 7], running: from[at + 8],
    kvUsage: from[at + 9], backlogSeconds: from[at + 10], printedRate: from[at + 11], dropped: from[at + 12],
    fullTokens: from[at + 13], fullSeconds: from[at + 14], generatedTokens: from[at + 15], steadySteps: from[at + 16],
    steadySeconds: from[at + 17], steadyPrefillTokens: from[at + 18], steadyRunning: from[at + 19],
    usedTokens: from[at + 20], arrived: from[at + 21], finished: from[at + 22], finishedTokens: from[at + 23],
    replies: from[at + 24], refusals: from[at + 25], startingTokens: from[at + 26],
  } satisfies Record<keyof Slice, unknown> as Slice;
}

// prettier-ignore
function store(slice: Slice, to: Float32Array, at: number): void {
  to[at + 1] = slice.passes; to[at + 2] = slice.started; to[at + 3] = slice.computedTokens;
  to[at + 4] = slice.cachedTokens; to[at + 5] = slice.waiting; to[at + 6] = slice.handshakes;
  to[at + 7] = slice.pendingTokens; to[at + 8] = slice.running; to[at + 9] = slice.kvUsage;
  to[at + 10] = slice.backlogSeconds; to[at + 11] = slice.printedRate; to[at + 12] = slice.dropped;
  to[at + 13] = slice.fullTokens; to[at + 14] = slice.fullSeconds; to[at + 15] = slice.generatedTokens;
  to[at + 16] = slice.steadySteps; to[at + 17] = slice.steadySeconds; to[at + 18] = slice.steadyPrefillTokens;
  to[at + 19] = slice.steadyRunning; to[at + 20] = slice.usedTokens; to[at + 21] = slice.arrived;
  to[at + 22] = slice.finished; to[at + 23] = slice.finishedTokens; to[at + 24] = slice.replies;
  to[at + 25] = slice.refusals; to[at + 26] = slice.startingTokens;
}

/** A new second begins with the queue that the last one left, and with nothing else. */
function clear(slice: Slice): void {
  slice.passes = slice.started = slice.computedTokens = slice.cachedTokens = slice.running = slice.kvUsage = 0;
  slice.backlogSeconds = slice.printedRate = slice.dropped = slice.fullTokens = slice.fullSeconds = 0;
  slice.generatedTokens = slice.steadySteps = slice.steadySeconds = slice.steadyPrefillTokens = 0;
  slice.steadyRunning = slice.usedTokens = slice.arrived = slice.finished = slice.finishedTokens = 0;
  slice.replies = slice.refusals = slice.startingTokens = 0;
}

/** Those of a slice, with the time first. */
const FIELDS = 27;

const emptySlice = (): Slice => unpack(new Float32Array(FIELDS).fill(NaN), 0, 0);

/** Slices packed as numbers, with times counted from `stamp`. As objects they would take six times the memory. */
interface SliceBlock {
  clock: Clock;
  stamp: number;
  lastStamp: number;
  count: number;
  numbers: Float32Array;
  backlogSeconds: number;
  computedTokens: number;
}

/** The accounts of all schedulers, which share one allowance of memory. */
export class WorkHistory {
  private readonly accounts: SchedulerAccount[] = [];
  private blocks = 0;
  /** Those of blocks that were let go. Left to the garbage collector, they set off one full collection after another. */
  private readonly spare: Float32Array[] = [];

  open(rank: string): SchedulerAccount {
    const account = new SchedulerAccount(rank, this);
    this.accounts.push(account);
    return account;
  }

  takeNumbers(): Float32Array {
    return this.spare.pop() ?? new Float32Array(SLICES_PER_BLOCK * FIELDS);
  }

  /** A block weighs as much as the worst backlog near it, because a replay needs the calm before and the drain after. */
  makeRoom(): void {
    if (++this.blocks <= MAX_BLOCKS + this.accounts.length) return;
    const weighed = this.accounts.flatMap(({ blocks }) =>
      blocks.slice(0, -1).map((block, index) => {
        let backlog = 0;
        let tokens = 0;
        for (const near of blocks.slice(Math.max(index - 2, 0), index + 4)) {
          backlog = Math.max(backlog, Math.floor(near.backlogSeconds));
          tokens += near.computedTokens;
        }
        return { block, weight: backlog + tokens / (tokens + 1e6) };
      }),
    );
    weighed.sort((a, b) => a.block.stamp - b.block.stamp);
    const kept = new Set(prune(weighed, ({ weight }) => weight).map(({ block }) => block));
    for (const account of this.accounts)
      account.blocks = account.blocks.filter((block, index, { length }) => index === length - 1 || kept.has(block));
    for (const { block } of weighed) if (!kept.has(block)) this.spare.push(block.numbers);
    this.blocks = kept.size + this.accounts.length;
  }
}

export class SchedulerAccount implements Account {
  blocks: SliceBlock[] = [];
  private readonly current = emptySlice();
  private second = NaN;
  private clock: Clock | null = null;

  constructor(
    readonly rank: string,
    private readonly history: WorkHistory,
  ) {}

  /** The slice to book a line to. Time that steps back stays in the slice that is open. */
  at({ clock, stamp }: Moment): Slice {
    const { current } = this;
    if (stamp === current.time && clock === this.clock) return current;
    const second = Math.floor(stamp / 1000);
    if (clock !== this.clock || second > this.second || second < this.second - 5) {
      if (this.clock && this.clock.kind !== 'none') this.pack(this.clock);
      clear(current);
      current.time = stamp;
      this.second = second;
      this.clock = clock;
    } else if (stamp > current.time) current.time = stamp;
    return current;
  }

  slices(from: number, to: number): Slice[] {
    const slices: Slice[] = [];
    for (const { clock, stamp, lastStamp, count, numbers } of this.blocks) {
      const [first, last] = [clock.resolve(stamp), clock.resolve(lastStamp)];
      if (last < from || first > to) continue;
      // Resolving is slow, and `watch` asks every second. Only a block that spans a change of the clock needs it.
      const isSteady = last - first === lastStamp - stamp;
      for (let at = 0; at < count * FIELDS; at += FIELDS) {
        const offset = numbers[at] as number;
        const time = isSteady ? first + offset : clock.resolve(stamp + offset);
        if (time >= from && time <= to) slices.push(unpack(numbers, at, time));
      }
    }
    if (this.clock && this.clock.kind !== 'none')
      slices.push({ ...this.current, time: this.clock.resolve(this.current.time) });
    return slices.filter(({ time }) => time >= from && time <= to).sort((a, b) => a.time - b.time);
  }

  retain(isRecent: (moment: Moment) => boolean): void {
    this.blocks = this.blocks.filter(({ clock, lastStamp }) => isRecent({ clock, stamp: lastStamp, order: 0 }));
  }

  private pack(clock: Clock): void {
    const slice = this.current;
    let block = this.blocks.at(-1);
    // A 32-bit float counts milliseconds exactly for four hours.
    const fits = block?.clock === clock && slice.time >= block.lastStamp && slice.time - block.stamp < 2 ** 24;
    if (!block || !fits || block.count === SLICES_PER_BLOCK) {
      const numbers = this.history.takeNumbers();
      block = { clock, stamp: slice.time, lastStamp: 0, count: 0, numbers, backlogSeconds: 0, computedTokens: 0 };
      this.blocks.push(block);
      this.history.makeRoom();
    }
    block.lastStamp = slice.time;
    block.backlogSeconds = Math.max(block.backlogSeconds, slice.backlogSeconds);
    block.computedTokens += slice.computedTokens;
    const at = block.count++ * FIELDS;
    store(slice, block.numbers, at);
    block.numbers[at] = slice.time - block.stamp;
  }
}
