import type { Account, Slice } from '../../model/account.js';
import type { Clock, Moment } from '../../model/entry.js';
import { prune } from '../../util/prune.js';

const SLICES_PER_BLOCK = 64;
/** About 8 MB for all workers together. One busy scheduler fills them in a day. */
const MAX_BLOCKS = 1500;

/** A new second begins with the queue that the last one left. */
function emptySlice(time = 0, waiting = NaN, handshakes = 0, pendingTokens = NaN): Slice {
  // prettier-ignore
  return {
    time, passes: 0, started: 0, computedTokens: 0, cachedTokens: 0, waiting, handshakes, pendingTokens, running: 0,
    kvUsage: 0, backlogSeconds: 0, printedRate: 0, dropped: 0, fullTokens: 0, fullSeconds: 0, generatedTokens: 0,
    steadySteps: 0, steadySeconds: 0, steadyPrefillTokens: 0, steadyRunning: 0, usedTokens: 0, arrived: 0, finished: 0,
    finishedTokens: 0, replies: 0, refusals: 0,
  };
}

const EMPTY_SLICE = emptySlice();
/** The time comes first. */
const FIELDS = Object.keys(EMPTY_SLICE) as (keyof Slice)[];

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

  open(rank: string): SchedulerAccount {
    const account = new SchedulerAccount(rank, () => this.makeRoom());
    this.accounts.push(account);
    return account;
  }

  /** A block weighs as much as the worst backlog near it, because a replay needs the calm before and the drain after. */
  private makeRoom(): void {
    if (++this.blocks <= MAX_BLOCKS + this.accounts.length) return;
    const weighed = this.accounts.flatMap(({ blocks }) =>
      blocks.slice(0, -1).map((block, index) => {
        const near = blocks.slice(Math.max(index - 2, 0), index + 4);
        const backlog = Math.max(...near.map(({ backlogSeconds }) => Math.floor(backlogSeconds)));
        const tokens = near.reduce((sum, { computedTokens }) => sum + computedTokens, 0);
        return { block, weight: backlog + tokens / (tokens + 1e6) };
      }),
    );
    weighed.sort((a, b) => a.block.stamp - b.block.stamp);
    const kept = new Set(prune(weighed, ({ weight }) => weight).map(({ block }) => block));
    for (const account of this.accounts)
      account.blocks = account.blocks.filter((block, index, { length }) => index === length - 1 || kept.has(block));
    this.blocks = kept.size + this.accounts.length;
  }
}

export class SchedulerAccount implements Account {
  blocks: SliceBlock[] = [];
  private current = emptySlice();
  private clock: Clock | null = null;

  constructor(
    readonly rank: string,
    private readonly onNewBlock: () => void,
  ) {}

  /** The slice to book a line to. Time that steps back stays in the slice that is open. */
  at({ clock, stamp }: Moment): Slice {
    const step = Math.floor(stamp / 1000) - Math.floor(this.current.time / 1000);
    if (clock !== this.clock || step > 0 || step < -5) {
      if (this.clock && this.clock.kind !== 'none') this.pack(this.clock);
      const { waiting, handshakes, pendingTokens } = this.current;
      this.current = emptySlice(stamp, waiting, handshakes, pendingTokens);
      this.clock = clock;
    } else if (stamp > this.current.time) this.current.time = stamp;
    return this.current;
  }

  slices(from: number, to: number): Slice[] {
    const slices: Slice[] = [];
    for (const { clock, stamp, lastStamp, count, numbers } of this.blocks) {
      const [first, last] = [clock.resolve(stamp), clock.resolve(lastStamp)];
      if (last < from || first > to) continue;
      // Resolving is slow, and `watch` asks every second. Only a block that spans a change of the clock needs it.
      const isSteady = last - first === lastStamp - stamp;
      for (let at = 0; at < count * FIELDS.length; at += FIELDS.length) {
        const offset = numbers[at] as number;
        const time = isSteady ? first + offset : clock.resolve(stamp + offset);
        if (time < from || time > to) continue;
        const slice = { ...EMPTY_SLICE, time };
        for (let column = 1; column < FIELDS.length; column++)
          slice[FIELDS[column] as keyof Slice] = numbers[at + column] as number;
        slices.push(slice);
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
      const numbers = new Float32Array(SLICES_PER_BLOCK * FIELDS.length);
      block = { clock, stamp: slice.time, lastStamp: 0, count: 0, numbers, backlogSeconds: 0, computedTokens: 0 };
      this.blocks.push(block);
      this.onNewBlock();
    }
    block.lastStamp = slice.time;
    block.backlogSeconds = Math.max(block.backlogSeconds, slice.backlogSeconds);
    block.computedTokens += slice.computedTokens;
    const at = block.count++ * FIELDS.length;
    let column = at;
    for (const field in slice) block.numbers[column++] = slice[field as keyof Slice];
    block.numbers[at] = slice.time - block.stamp;
  }
}
