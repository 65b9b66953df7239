// Where in its log a worker's speed changed.
import { timeOf } from '../model/entry.js';
import type { SpeedPeriod, Worker } from '../model/observed.js';
import type { SpeedComparison, SpeedCurve } from '../model/speed.js';
import { SHORTEST_PERIOD } from '../track/load/speeds.js';
import { compareCurves, type CompareOptions } from './compare.js';
import { curveOver, periodsOf } from './curve.js';
import { addTallies, CLEAR_DRIFT, drift, talliesOf } from '../track/load/speed-tallies.js';

export interface SpeedChange {
  /** In milliseconds: when the new speed was first seen. */
  time: number;
  before: SpeedCurve;
  after: SpeedCurve;
  comparison: SpeedComparison;
  /** What the curves were made from, and how they were compared. */
  earlier: SpeedPeriod[];
  later: SpeedPeriod[];
  how: CompareOptions;
}

const A_FIFTH = 0.2;
/** Within a run, a speed that holds for less is a passing mix of requests. */
const SHORTEST_SPELL = 120_000;

/** A slow server's period may hold a single line. */
const workedMs = (periods: readonly SpeedPeriod[]): number =>
  periods.reduce((ms, { from, to }) => ms + Math.max(timeOf(to) - timeOf(from), SHORTEST_PERIOD), 0);

function changeBetween(worker: Worker, earlier: SpeedPeriod[], later: SpeedPeriod[]): SpeedChange | null {
  const [last, first] = [earlier.at(-1), later[0]];
  if (!last || !first) return null;
  const sameRun = last.run === first.run;
  if (sameRun && Math.min(workedMs(earlier), workedMs(later)) < SHORTEST_SPELL) return null;
  const [before, after] = [curveOver(worker, earlier), curveOver(worker, later)];
  // Within a run, acceptance moves with the prompts.
  const how = { tolerance: A_FIFTH, perStep: sameRun };
  const comparison = compareCurves(before, after, how);
  if (comparison.verdict !== 'slower' && comparison.verdict !== 'faster') return null;
  return { time: timeOf(first.from), before, after, comparison, earlier, later, how };
}

/** Cuts one run where its speed left what had been usual, and stayed away. */
function spellsOf(worker: Worker, periods: SpeedPeriod[]): SpeedPeriod[][] {
  const spells: SpeedPeriod[][] = [];
  let usual = talliesOf([]);
  let start = 0;
  const away = (index: number): number => drift(usual, (periods[index] as SpeedPeriod).sizes);
  for (let index = 0; index < periods.length;) {
    const first = away(index);
    let end = index + 1;
    if (Math.abs(first) > CLEAR_DRIFT) {
      // A period with no size in common does not end it.
      while (end < periods.length && !(away(end) * Math.sign(first) < CLEAR_DRIFT / 2)) end++;
      if (changeBetween(worker, periods.slice(start, index), periods.slice(index, end))) {
        spells.push(periods.slice(start, index));
        [start, end, usual] = [index, index + 1, talliesOf([])];
      }
    }
    for (; index < end; index++) addTallies(usual, (periods[index] as SpeedPeriod).sizes);
  }
  return [...spells, periods.slice(start)];
}

function findChanges(worker: Worker): SpeedChange[] {
  const runs: SpeedPeriod[][] = [];
  for (const period of periodsOf(worker)) {
    if (runs.at(-1)?.[0]?.run === period.run) runs.at(-1)?.push(period);
    else runs.push([period]);
  }
  const changes: SpeedChange[] = [];
  let earlier: SpeedPeriod[] = [];
  for (const spell of runs.flatMap((periods) => spellsOf(worker, periods))) {
    const change = changeBetween(worker, earlier, spell);
    if (change) changes.push(change);
    // A run too short to show a speed must not hide the one before it.
    earlier = change ? spell : [...earlier, ...spell];
  }
  return changes;
}

const known = new WeakMap<object, { lines: number; changes: SpeedChange[] }>();

/** Changes of a fifth or more, in order of time. They are worked out again only when there are new lines. */
export function speedChanges(worker: Worker): SpeedChange[] {
  const lines = worker.parts.reduce((sum, { speeds }) => sum + speeds.lines, 0);
  let found = known.get(worker.speeds);
  if (found?.lines !== lines) known.set(worker.speeds, (found = { lines, changes: findChanges(worker) }));
  // A clock can be placed anew by other workers' lines.
  return found.changes.map((change) => ({ ...change, time: timeOf((change.later[0] as SpeedPeriod).from) }));
}
