import type { Entry } from '../../model/entry.js';

/** So much is held back at most. If it all matches, the rest is taken to. */
export const TRIAL_LINES = 1000;
const TRIAL_CHARS = 8 * 2 ** 20;
/** Lines with figures in them, which no two servers print alike. */
const WORK = /^(?:Prefill batch|Decode batch|INFO)/;
const DIFFERENT_WORK_LINES = 8;
/** Replicas may be given one seed, but then they do not keep in step for this many different seconds. */
const SECONDS_IN_STEP = 5;

export interface HeldLine {
  entry: Entry;
  print: number;
  second: number;
  matched: boolean;
}

/** Lines that are held back from the first that matched an earlier one, until it is clear whether they are a copy. */
export class Trial {
  readonly lines: HeldLine[] = [];
  private readonly seconds = new Set<number>();
  private readonly sketches = new Set<number>();
  private readonly work = new Set<number>();
  private seeded = false;
  private chars = 0;

  /** False once it is full. */
  hold(line: HeldLine): boolean {
    this.chars += line.entry.text.length;
    return this.lines.push(line) < TRIAL_LINES && this.chars < TRIAL_CHARS;
  }

  countMatch({ message }: Entry, sketch: number, second: number): void {
    this.seconds.add(second);
    this.sketches.add(sketch);
    if (WORK.test(message)) this.work.add(sketch);
    this.seeded ||= /\brandom_seed=\d/.test(message);
  }

  /** A file may be rotated in the middle of a second in which a line repeats, so one second proves little. */
  get showsRepeat(): boolean {
    return this.seconds.size >= 2 || this.sketches.size > TRIAL_LINES / 2;
  }

  /** For two files that name no host. Replicas that start together and fail alike must stay two workers. */
  get showsSameServer(): boolean {
    return this.work.size >= DIFFERENT_WORK_LINES || (this.seeded && this.seconds.size >= SECONDS_IN_STEP);
  }
}
