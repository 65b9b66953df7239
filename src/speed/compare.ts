// The one comparison of speeds: for two runs, for a worker before and after, and for peers.
import type {
  CurvePoint,
  Phase,
  SetupChange,
  SpeedComparison,
  SpeedCurve,
  SpeedRow,
  SpeedVerdict,
} from '../model/speed.js';
import { formatNumber } from '../text/wording.js';
import { sum } from '../util/sum.js';
import { setupChanges, type Configured } from './setup.js';
import { significant } from '../util/significant.js';

export interface CompareOptions {
  /** The share by which a time may differ and be the same, however small the scatter. */
  tolerance?: number;
  /** Compares steps although the acceptance of draft tokens has changed. */
  perStep?: boolean;
}

export interface Pair extends SpeedRow {
  /** The time beyond which it is slower. */
  limitMs: number;
  lines: number;
  perToken: boolean;
  point: CurvePoint;
  earlierPoint: CurvePoint;
}

/** Steady lines of one run agree to a percent, but two starts of one build differ by a few. */
const TOLERANCE = 0.07;
/** Added to the scatter, so that a median that moves from one quartile to the other is no change. */
const BETWEEN_STARTS = 0.02;
const FEWEST_LINES = 5;
/** A few lines come from one moment, and do not show how far their size scatters. */
const LINES_FOR_SCATTER = 10;
const UNSEEN_SCATTER = 0.2;
/** So many lines on both sides settle a size by themselves. */
const PLENTY_OF_LINES = 30;
/** Otherwise this share of the evidence must agree, because one of many thin points can differ by chance. */
const TELLING_SHARE = 1 / 3;
/** Half a doubling, which is the width of a point. */
const LIKE_SIZE = Math.SQRT2;
/** Reading the weights costs a step at least as much as this many tokens of context for each request. */
const WEIGHTS_AS_CONTEXT = 2000;
const OTHER_CONTEXT = 1.2;
/** The prompts alone move acceptance by a tenth. */
const OTHER_ACCEPTANCE = 1.15;

const apart = (a: number, b: number): number => Math.max(a / b, b / a);
const round = (value: number): number => significant(value, 4);

function judge(phase: Phase, size: number, larger: number, was: CurvePoint, is: CurvePoint, how: CompareOptions): Pair {
  const [yielded, yields] = [was.acceptLength ?? 1, is.acceptLength ?? 1];
  const perToken = !how.perStep && apart(yielded, yields) > OTHER_ACCEPTANCE;
  // A pass's time is near to proportional to its tokens. A step's grows with the batch, but no faster.
  const [scale, bySize] = phase === 'prefill' ? [larger, 1] : [1, larger];
  const beforeMs = (was.ms * scale) / (perToken ? yielded : 1);
  const afterMs = is.ms / (perToken ? yields : 1);
  const lines = Math.min(was.lines, is.lines);
  const doubt = lines < LINES_FOR_SCATTER ? UNSEEN_SCATTER : BETWEEN_STARTS;
  const margin = Math.max(1 + (how.tolerance ?? TOLERANCE), (1 + was.scatter) * (1 + is.scatter) * (1 + doubt));
  const [most, least] = [margin * Math.max(bySize, 1), Math.min(bySize, 1) / margin];
  const longer = ((is.context ?? NaN) + WEIGHTS_AS_CONTEXT) / ((was.context ?? NaN) + WEIGHTS_AS_CONTEXT);
  const ratio = afterMs / beforeMs;
  let verdict: SpeedVerdict = 'same';
  if (ratio > most) verdict = longer > OTHER_CONTEXT && ratio <= most * longer ? 'unknown' : 'slower';
  if (ratio < least) verdict = longer < 1 / OTHER_CONTEXT && ratio >= least * longer ? 'unknown' : 'faster';
  const times = { beforeMs: round(beforeMs), afterMs: round(afterMs), limitMs: round(beforeMs * most) };
  return { phase, size, ...times, verdict, lines, perToken, point: is, earlierPoint: was };
}

/** Each later point with the earlier one that is nearest in size. */
export function pairPoints(before: SpeedCurve, after: SpeedCurve, phase: Phase, how: CompareOptions = {}): Pair[] {
  const [then, now] = before.schedulers === after.schedulers ? [1, 1] : [before.schedulers, after.schedulers];
  const solid = (curve: SpeedCurve): CurvePoint[] => curve[phase].filter(({ lines }) => lines >= FEWEST_LINES);
  return solid(after).flatMap((point) => {
    const size = point.size * now;
    const distance = (other: CurvePoint): number => apart(other.size * then, size);
    const [twin] = solid(before).sort((a, b) => distance(a) - distance(b));
    return twin && distance(twin) < LIKE_SIZE ? judge(phase, size, size / (twin.size * then), twin, point, how) : [];
  });
}

/** More lines count for more, but a long wait at batch size 1 must not outvote every other size. */
const weightOf = (pairs: readonly Pair[]): number => sum(pairs, ({ lines }) => Math.log2(lines));

export function verdictOf(pairs: readonly Pair[]): SpeedVerdict {
  const known = pairs.filter(({ verdict }) => verdict !== 'unknown');
  if (known.length === 0) return 'unknown';
  const pull = (way: SpeedVerdict): number => {
    const some = known.filter(({ verdict }) => verdict === way);
    const tells =
      some.some(({ lines }) => lines >= PLENTY_OF_LINES) || weightOf(some) >= TELLING_SHARE * weightOf(known);
    return tells ? sum(some, (pair) => weightOf([pair]) * Math.log(apart(pair.afterMs, pair.beforeMs))) : 0;
  };
  const net = pull('slower') - pull('faster');
  return net > 0 ? 'slower' : net < 0 ? 'faster' : 'same';
}

export function formatMs(ms: number): string {
  return `${ms < 100 ? significant(ms, 3) : formatNumber(ms)} ms`;
}

/** The pair that shows a verdict best. */
export function clearest(pairs: readonly Pair[], verdict: SpeedVerdict): Pair | undefined {
  const force = (pair: Pair): number => weightOf([pair]) * Math.log(apart(pair.afterMs, pair.beforeMs));
  return pairs.filter((pair) => pair.verdict === verdict).sort((a, b) => force(b) - force(a))[0];
}

export function describePair({ phase, size, beforeMs, afterMs, perToken }: Pair): string {
  const what =
    phase === 'prefill'
      ? `a prefill pass of ${formatNumber(size)} tokens`
      : `a ${perToken ? 'token' : 'decode step'} at batch size ${formatNumber(size)}`;
  return `${what} takes ${formatMs(afterMs)}, against ${formatMs(beforeMs)} before`;
}

function reasonFor(verdict: SpeedVerdict, pairs: readonly Pair[]): string {
  if (pairs.length === 0) return `no batch size has ${FEWEST_LINES} uninterrupted lines in both`;
  if (verdict === 'unknown') return 'the contexts differ in length by enough to explain the difference';
  if (verdict === 'same') return 'at like batch size the times differ by no more than runs scatter';
  const opposite = clearest(pairs, verdict === 'slower' ? 'faster' : 'slower');
  return describePair(clearest(pairs, verdict) as Pair) + (opposite ? `, but ${describePair(opposite)}` : '');
}

/** A loss in one phase is not made good by a gain in the other, nor on one worker by another. */
const WORST_FIRST: readonly SpeedVerdict[] = ['slower', 'faster', 'same', 'unknown'];

export function compareCurves(before: SpeedCurve, after: SpeedCurve, how: CompareOptions = {}): SpeedComparison {
  const phases = [pairPoints(before, after, 'decode', how), pairPoints(before, after, 'prefill', how)];
  const verdicts = phases.map(verdictOf);
  const verdict = WORST_FIRST.find((each) => verdicts.includes(each)) ?? 'unknown';
  const telling = phases.filter((_, index) => verdicts[index] !== 'same').flat();
  return {
    verdict,
    reason: reasonFor(verdict, verdict === 'same' ? phases.flat() : telling),
    rows: phases
      .flat()
      .map(({ phase, size, beforeMs, afterMs, verdict }) => ({ phase, size, beforeMs, afterMs, verdict })),
  };
}

interface Timed extends Configured {
  name: string;
  role: string;
  speed?: SpeedCurve | null;
}
type Measured = Timed & { speed: SpeedCurve };

/** Pod and file names differ from run to run, so a worker without a namesake is paired with one that does its work. */
export function pairWorkers(before: readonly Timed[], after: readonly Timed[]): [Measured, Measured][] {
  const measured = (workers: readonly Timed[]): Measured[] => workers.filter((each): each is Measured => !!each.speed);
  return measured(after).flatMap((worker): [Measured, Measured][] => {
    const likeness = ({ name, role, speed }: Measured): number =>
      4 * Number(compareCurves(speed, worker.speed).rows.length > 0) +
      2 * Number(role === worker.role) +
      Number(name === worker.name);
    const [twin] = measured(before)
      .map((each) => ({ each, likeness: likeness(each) }))
      .sort((a, b) => b.likeness - a.likeness);
    if (!twin) return [];
    const { speed, config } = twin.each;
    // Without the arguments line only the ranks in the log are counted, and they may be one node's.
    const uncounted = !(config && worker.config) && Math.min(speed.schedulers, worker.speed.schedulers) > 1;
    return [
      [uncounted ? { ...twin.each, speed: { ...speed, schedulers: worker.speed.schedulers } } : twin.each, worker],
    ];
  });
}

/** Of two analyses, live or saved. The worst worker of each role speaks. */
export function compareRunSpeeds(
  before: { workers: readonly Timed[] },
  after: { workers: readonly Timed[] },
  how: CompareOptions = {},
): SpeedComparison & { changes: SetupChange[] } {
  const compared = pairWorkers(before.workers, after.workers)
    .map(([was, is]) => ({ was, is, ...compareCurves(was.speed, is.speed, how) }))
    .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const speakers = compared.filter(({ is }, index) => compared.findIndex((each) => each.is.role === is.role) === index);
  const [worst] = speakers;
  if (!worst) {
    const lacking = before.workers.some(({ speed }) => speed) ? 'this run' : 'the baseline';
    const [was, is] = [before, after].map(({ workers }) => workers.find(({ config }) => config));
    const changes = was && is ? setupChanges(was, is) : [];
    return { verdict: 'unknown', reason: `${lacking} has no step times`, rows: [], changes };
  }
  const changes = speakers.flatMap(({ was, is }) => setupChanges(was, is));
  return {
    verdict: worst.verdict,
    reason: compared.length > 1 && worst.verdict !== 'same' ? `on ${worst.is.name}, ${worst.reason}` : worst.reason,
    rows: speakers.flatMap(({ rows }) => rows),
    changes: [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()],
  };
}
