import { type LogLine } from '../model/entry.js';
import type { SpeedPeriod, Worker } from '../model/observed.js';
import type { CurvePoint, Phase, SizeTally, SpeedCurve, TimeBin } from '../model/speed.js';
import { parallelOf } from '../deployment/deployment.js';
import { schedulerOf } from '../track/load/rank-state.js';
import { talliesOf } from '../track/load/speed-tallies.js';
import { significant } from '../util/significant.js';

/** With fewer, one odd line would be the median. */
const FEWEST_LINES = 3;

const round = (value: number): number => significant(value, 4);

export function pointOf({ bins, lines, sample }: SizeTally, quantile = 0.5): CurvePoint {
  const sorted = [...bins].sort(([a], [b]) => a - b).map(([, bin]) => bin);
  const at = (share: number): TimeBin => {
    let below = 0;
    return sorted.find((bin) => (below += bin.lines) >= share * lines) as TimeBin;
  };
  const ms = (bin: TimeBin): number => bin.ms / bin.lines;
  const typical = at(quantile);
  const graph = / graph: (True|False)/.exec(sample.text)?.[1];
  return {
    size: Math.round(typical.size / typical.lines),
    ms: round(ms(typical)),
    scatter: round(Math.sqrt(ms(at(0.75)) / ms(at(0.25))) - 1),
    lines,
    inGraph: graph ? graph === 'True' : null,
    ...(typical.acceptLength > 0 && { acceptLength: round(typical.acceptLength / typical.lines) }),
    ...(typical.context > 0 && { context: Math.round(typical.context / typical.lines) }),
  };
}

/** A line to cite for a point, from the period that is most like it. */
export function lineNear(periods: readonly SpeedPeriod[], phase: Phase, point: CurvePoint): LogLine | undefined {
  let [best, least]: [LogLine | undefined, number] = [undefined, Infinity];
  for (const { kind, bins, sample } of periods.flatMap(({ sizes }) => [...sizes.values()])) {
    // The first bin is the sample's own.
    const [bin] = bins.values();
    if (kind !== phase || !bin) continue;
    const off =
      Math.abs(Math.log(bin.size / bin.lines / point.size)) + Math.abs(Math.log(bin.ms / bin.lines / point.ms));
    if (off < least) [best, least] = [sample, off];
  }
  return best;
}

export function periodsOf({ parts }: Worker): SpeedPeriod[] {
  return parts.flatMap(({ speeds }) => speeds.periods);
}

export function curveOver(worker: Worker, periods: readonly SpeedPeriod[]): SpeedCurve {
  const tallies = [...talliesOf(periods, ['decode', 'prefill']).values()].filter(({ lines }) => lines >= FEWEST_LINES);
  const points = (phase: Phase): CurvePoint[] =>
    tallies.flatMap((tally) => (tally.kind === phase ? pointOf(tally) : [])).sort((a, b) => a.size - b.size);
  const config = periods.at(-1)?.run.config;
  const seen = new Set(worker.accounts.map(({ rank }) => schedulerOf(rank))).size;
  // A restart can change the layout, and the accounts have the ranks of every run.
  const schedulers = config?.dp_size ? Math.max(parallelOf(config).dp, Number(config.attn_dp_size) || 1) : seen;
  return { decode: points('decode'), prefill: points('prefill'), schedulers: Math.max(schedulers, 1) };
}

/** Of what `--since` and `--until` chose. Null without a single point. */
export function reportedCurve(worker: Worker): SpeedCurve | null {
  const inside = periodsOf(worker).filter(({ outside }) => !outside);
  const curve = curveOver(worker, inside);
  return curve.decode.length + curve.prefill.length > 0 ? curve : null;
}
