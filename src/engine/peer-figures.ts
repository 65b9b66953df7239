// Whether a worker is much slower than its peers, or gets a very different share of the load.
import type { PeerDifference, WorkerSummary } from '../model/analysis.js';
import type { LogLine } from '../model/entry.js';
import type { Worker } from '../model/observed.js';
import type { CurvePoint, Phase, SizeTally, SpeedCurve } from '../model/speed.js';
import { pairPoints } from '../speed/compare.js';
import { pointOf } from '../speed/curve.js';
import { talliesOf } from '../track/load/speed-tallies.js';
import { formatNumber } from '../text/wording.js';
import { toEvidence } from './evidence.js';
import { sum } from '../util/sum.js';
import { significant } from '../util/significant.js';

export type Measured = Omit<PeerDifference, 'worker' | 'cause'>;

/** Longer contexts alone can slow a worker by a quarter. */
const MUCH_SLOWER = 0.7;
/** Fewer lines at one batch size say little about a speed. */
const FEWEST_LINES = 10;
/** So many give the median of a fleet, and comparing each with all takes a time that grows with its square. */
const MOST_PEERS = 32;
const VERY_DIFFERENT = 2;
/** With fewer requests, chance alone can make one worker's share double another's. */
const FEWEST_REQUESTS = 50;

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

const round = (value: number): number => significant(value, 2);
const figure = (value: number): string => (value < 10 ? String(round(value)) : formatNumber(round(value)));

/** Busy peers may have no uninterrupted line. Interruptions only ever add time, so the quicker lines stand in. */
function curveWithLines(
  { speeds }: Worker,
  phase: Phase,
): { curve: SpeedCurve; samples: Map<CurvePoint, LogLine>; steady: boolean } {
  const telling = (kind: SizeTally['kind']): SizeTally[] =>
    [...talliesOf(speeds.periods, [kind]).values()].filter(({ lines }) => lines >= FEWEST_LINES);
  const clean = telling(phase);
  const used = clean.length > 0 || phase === 'prefill' ? clean : telling('interrupted');
  const samples = new Map(used.map((tally) => [pointOf(tally, 0.25), tally.sample]));
  return {
    curve: { decode: [], prefill: [], schedulers: 1, [phase]: [...samples.keys()] },
    samples,
    steady: used === clean,
  };
}

/** Each worker's speed against the median of the others', at the batch sizes that they have in common. */
export function slowWorkers(group: readonly Worker[], phase: Phase): Map<Worker, Measured> {
  const curves = group.map((worker) => ({ worker, ...curveWithLines(worker, phase) }));
  const slow = new Map<Worker, Measured>();
  for (const { worker, curve, samples, steady } of curves) {
    const alike = curves.filter((other) => other.worker !== worker && other.steady === steady);
    const pairs = alike
      .filter((_, index) => index % Math.ceil(alike.length / MOST_PEERS) === 0)
      .flatMap((other) => pairPoints(other.curve, curve, phase, { tolerance: 1 / MUCH_SLOWER - 1 }));
    const compared = [...samples].flatMap(([point, logLine]) => {
      const others = pairs.filter((pair) => pair.point === point);
      if (others.length === 0) return [];
      const speed = (1000 * (phase === 'decode' ? (point.acceptLength ?? 1) : point.size)) / point.ms;
      const usual = speed * median(others.map(({ beforeMs, afterMs }) => afterMs / beforeMs));
      const outrun = others.filter(({ verdict }) => verdict === 'slower').length >= others.length / 2;
      return { speed, usual, outrun, peers: others.length, lines: point.lines, logLine };
    });
    const linesOf = (some: typeof compared): number => sum(some, ({ lines }) => lines);
    const slower = compared.filter(({ speed, usual, outrun }) => outrun && speed <= MUCH_SLOWER * usual);
    const [commonest] = slower.toSorted((a, b) => b.lines - a.lines);
    if (!commonest || linesOf(slower) <= linesOf(compared) / 2) continue;
    const { speed, usual, peers, logLine } = commonest;
    const unit = phase === 'decode' ? 'tokens/s for each request' : 'tokens/s';
    slow.set(worker, {
      kind: 'speed',
      peers,
      setting: `${phase} ${unit}`,
      value: round(speed),
      peerValue: round(usual),
      summary: `its ${phase} is slower at like batch size: about ${figure(speed)} ${unit}, ${peers > 1 ? 'the others' : 'its peer'} ${figure(usual)}`,
      evidence: [toEvidence(logLine)],
    });
  }
  return slow;
}

/** A worker that was down, or whose log is shorter, has fewer requests without having a smaller share. */
function hoursUp({ healthChanges, lastLine }: WorkerSummary): number {
  return healthChanges.reduce((hours, { health, time }, index) => {
    const until = healthChanges[index + 1]?.time ?? lastLine;
    const up = time && until && (health === 'serving' || health === 'saturated');
    return up ? hours + (Date.parse(until) - Date.parse(time)) / 3_600_000 : hours;
  }, 0);
}

/** Each worker's requests for an hour of serving, against the median of the others'. */
export function unevenShares(group: readonly WorkerSummary[]): Map<string, Measured> {
  // Access lines can be turned off, and then batches are the only count.
  const counted = group.every(({ requests }) => requests > 0) ? 'requests' : 'prefillBatches';
  const noun = counted === 'requests' ? 'requests' : 'prefill batches';
  const rates = group
    .map((worker) => ({ worker, count: worker[counted], hours: hoursUp(worker) }))
    .filter(({ hours }) => hours > 0);
  const uneven = new Map<string, Measured>();
  for (const { worker, count, hours } of rates) {
    const others = rates.filter((other) => other.worker !== worker);
    const usual = median(others.map((other) => other.count / other.hours));
    const rate = count / hours;
    const enough = Math.max(count, usual * hours) >= FEWEST_REQUESTS && usual > 0;
    // Of a pair, the busier one speaks for both. Of three, one extreme would drag the others' median along.
    const apart = others.filter(
      (other) => Math.max(rate / (other.count / other.hours), other.count / other.hours / rate) >= VERY_DIFFERENT,
    );
    if (!enough || apart.length <= others.length / 2 || (others.length === 1 && rate < usual)) continue;
    const share = rate > usual ? `${round(rate / usual)} times` : `${formatNumber((100 * rate) / usual)}% of`;
    uneven.set(worker.name, {
      kind: 'load',
      peers: others.length,
      setting: `${noun} an hour`,
      value: round(rate),
      peerValue: round(usual),
      summary: `it gets ${share} the load of ${others.length > 1 ? 'the others' : 'its peer'}: ${figure(rate)} ${noun} an hour against ${figure(usual)}`,
      evidence: [],
    });
  }
  return uneven;
}
