import { elapsed, momentOf, type Entry } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Run, SpeedPeriod, SpeedsView } from '../../model/observed.js';
import type { SizeTally } from '../../model/speed.js';
import { copyLine } from '../../privacy/copy.js';
import type { Allowance } from './allowance.js';
import { LARGE_BATCH } from './interval-meter.js';
import { addTallies, binOf, CLEAR_DRIFT, drift, openTally } from './speed-tallies.js';

/** Sizes are told apart to half a doubling, and times to about 4%. Both logarithms bound a period's table. */
const SIZES_PER_DOUBLING = 2;
const TIMES_PER_DOUBLING = 16;
/** A period takes some 10 kB. With the fewest, a change or two still shows. */
const PERIODS = { most: 96, fewest: 8, ofAll: 2000 };
export const SHORTEST_PERIOD = 10_000;
/** Periods lengthen with the log, so that it opens only about so many for each that is kept. */
const OPENED_FOR_EACH = 3.125;
/** A line shows the batch at its end, which says little of the steps before if it changed by more. */
const STEADY = 0.15;

interface Period extends SpeedPeriod {
  /** Its speed is not that of the period before. Unset until it is needed. */
  differs?: boolean;
}

/** What one rank's last line of each phase showed. */
export interface LastSizes {
  decode: number;
  prefill: number;
  wasSteady: boolean;
}

/** How long a step takes at each size of batch, period by period. */
export class Speeds implements SpeedsView {
  readonly periods: Period[] = [];
  lines = 0;
  private covered = 0;
  private most = PERIODS.most;

  constructor(private readonly allowance: Allowance) {}

  /** `measuredRate` is the speed without idle time or interruption, where this line shows it. */
  add(at: Entry, batch: Batch, measuredRate: number, run: Run, last: LastSizes): void {
    if (batch.phase === 'prefill') {
      const size = batch.timesOwnPass ? batch.newTokens : last.prefill;
      last.prefill = batch.newTokens;
      this.count(at, run, 'prefill', size, (1000 * size) / measuredRate, 0, 0);
      return;
    }
    const { running, acceptLength, throughput, usedTokens } = batch;
    const steady = measuredRate > 0 && Math.abs(running - last.decode) <= STEADY * running;
    last.decode = running;
    // A few requests can seem to be the same ones by chance, with idle time between, but hardly twice in a row.
    const isSure = steady && (running >= LARGE_BATCH || last.wasSteady);
    last.wasSteady = steady;
    const ms = (1000 * running * (acceptLength || 1)) / throughput;
    this.count(at, run, isSure ? 'decode' : 'interrupted', running, ms, acceptLength || 0, usedTokens / running || 0);
  }

  private count(
    at: Entry,
    run: Run,
    kind: SizeTally['kind'],
    size: number,
    ms: number,
    acceptLength: number,
    context: number,
  ): void {
    if (!(size > 0 && ms > 0 && ms < Infinity)) return;
    const { sizes } = this.periodAt(at, run);
    const key =
      3 * Math.round(Math.log2(size) * SIZES_PER_DOUBLING) + (kind === 'decode' ? 0 : kind === 'prefill' ? 1 : 2);
    const tally = sizes.get(key) ?? openTally(sizes, key, kind, copyLine(at));
    const logMs = Math.log2(ms);
    this.lines++;
    tally.lines++;
    tally.logMs += logMs;
    const bin = binOf(tally, Math.round(logMs * TIMES_PER_DOUBLING));
    bin.lines++;
    bin.ms += ms;
    bin.size += size;
    bin.acceptLength += acceptLength;
    bin.context += context;
  }

  private periodAt(at: Entry, run: Run): Period {
    const last = this.periods.at(-1);
    const outside = at.outside === true;
    const longest = Math.max(SHORTEST_PERIOD, this.covered / (OPENED_FOR_EACH * this.most));
    if (last?.run === run && last.outside === outside && elapsed(last.from, at) < longest) {
      if (at.stamp > last.to.stamp) last.to = momentOf(at);
      return last;
    }
    if (last) this.covered += elapsed(last.from, last.to);
    this.most = this.allowance.share(PERIODS);
    while (this.periods.length >= this.most) this.joinTwo();
    const period = { run, outside, from: momentOf(at), to: momentOf(at), sizes: new Map<number, SizeTally>() };
    this.periods.push(period);
    return period;
  }

  /** Joins the shortest neighbours of like speed, so that a change keeps its time however long the log grows. */
  private joinTwo(): void {
    const { periods } = this;
    let best = 0;
    let least = Infinity;
    for (let index = 1; index < periods.length; index++) {
      const earlier = periods[index - 1] as Period;
      const later = periods[index] as Period;
      if (earlier.run !== later.run || earlier.outside !== later.outside) continue;
      later.differs ??= Math.abs(drift(earlier.sizes, later.sizes)) > CLEAR_DRIFT;
      const cost = (elapsed(earlier.from, later.to) || 0) + (later.differs ? this.covered : 0);
      if (!(cost < least)) continue;
      best = index;
      least = cost;
    }
    // With nothing but restarts, the oldest is let go.
    const [gone] = periods.splice(best, 1) as [Period];
    const kept = periods[best - 1];
    if (!kept) return;
    addTallies(kept.sizes, gone.sizes);
    kept.to = gone.to;
    kept.differs = undefined;
  }
}
