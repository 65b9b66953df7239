// Where the counts and the signs say that something may have happened.
import { groupBy } from '../util/group-by.js';
import { batchesIn, QUEUE_LEVELS, STEP, type Cell, type CountedWriter } from './census.js';
import type { Sign } from './signs.js';

export interface Lead {
  writer: CountedWriter;
  step: number;
  /** Trouble and starts are always fetched. A hint is, as far as the allowance goes. */
  kind: 'trouble' | 'start' | 'hint';
  /** For a hint, how near it comes to being trouble, from 0 to 1. */
  strength: number;
}

export const PHASES = ['prefill', 'decode'] as const;
/** As for a silent hang: three requests that fail within three minutes. */
const RUSH = { requests: 3, steps: 180_000 / STEP };
/** A shorter queue comes and goes on a server that is half idle, so it counts only when it stays. */
const LONG_QUEUE = 8;
/** Standard deviations. Chance goes this far from the mean about once in a week of steps. */
const BEYOND_CHANCE = 4;
/** The least slowdown that a rule reports. */
const FALL = 1.9;
const HINT_STRENGTH = { fullPool: 0.5, failure: 0.2, remark: 0.1, mention: 0.1 };

function sumOf({ cells }: CountedWriter, from: number, to: number, pick: (cell: Cell) => number): number {
  let sum = 0;
  for (let step = from; step <= to; step++) {
    const cell = cells.get(step);
    if (cell) sum += pick(cell);
  }
  return sum;
}

/** A wait is a queue's length over the rate at which it is served. Passes and replies each overstate that rate at times. */
function queueLead(writer: CountedWriter, step: number, cell: Cell, waitSeconds: number): Lead[] {
  const { queue, queueLines } = cell;
  if (queue === 0) return [];
  const around = (key: keyof Cell): number => sumOf(writer, step - 1, step + 1, (each) => each[key]);
  const counts = [around('prefill'), around('replies')].filter((count) => count > 0);
  const perSecond = (counts.length > 0 ? Math.min(...counts) : around('decode')) / ((3 * STEP) / 1000);
  // The queue lies between this level and the next, and nothing bounds it above the last.
  const share = queue === QUEUE_LEVELS.at(-1) ? Infinity : (1.5 * queue) / perSecond / waitSeconds;
  const stays = queueLines >= Math.max(batchesIn(cell) * 0.75, 4);
  if (share >= 1 && (queue >= LONG_QUEUE || stays)) return [{ writer, step, kind: 'trouble', strength: 1 }];
  return share >= 0.5 && queue > 2 ? [{ writer, step, kind: 'hint', strength: share / (share + 1) }] : [];
}

/** A slowdown, a stall or a silence: far fewer batch lines in the next minute than in each of the three before. */
function fallLead(writer: CountedWriter, step: number): Lead[] {
  return PHASES.flatMap((phase) => {
    const usual = sumOf(writer, step - 8, step, (cell) => cell[phase]) / 3;
    const next = sumOf(writer, step + 1, step + 3, (cell) => cell[phase]);
    const fell = next * FALL <= usual && usual - next >= BEYOND_CHANCE * Math.sqrt(usual) && usual > 0;
    return fell ? { writer, step, kind: 'hint', strength: 1 - next / usual } : [];
  });
}

export function countedLeads(writers: readonly CountedWriter[], waitSeconds: number, lastStep: number): Lead[] {
  return writers.flatMap((writer) =>
    [...writer.cells].flatMap(([step, cell]): Lead[] => [
      ...queueLead(writer, step, cell, waitSeconds),
      ...(step + 3 < lastStep ? fallLead(writer, step) : []),
      ...(cell.fullPool > 0 ? [{ writer, step, kind: 'hint' as const, strength: HINT_STRENGTH.fullPool }] : []),
    ]),
  );
}

/** Every rank reports a failed transfer, under the same room. */
function requestOf({ document }: Sign): string | undefined {
  return /bootstrap_room=(\d+)/.exec(JSON.stringify(document?.source))?.[1] ?? document?.key;
}

/** A busy server always has a few failures. More than its usual, or any rush while nothing is computed, is trouble. */
function failureLeads(writer: CountedWriter, failures: readonly Sign[], peers: readonly CountedWriter[]): Lead[] {
  const steps = [...new Map(failures.map((sign) => [requestOf(sign), sign.step])).values()];
  const inStep = groupBy(steps, (step) => step);
  const usual = (inStep.size / Math.max(writer.cells.size, 10 * RUSH.steps)) * RUSH.steps;
  const stalled = (step: number): boolean =>
    peers.some(
      (peer) => sumOf(peer, step - 1, step, batchesIn) === 0 && sumOf(peer, step - 3 * RUSH.steps, step, batchesIn) > 0,
    );
  return [...inStep].map(([step, { length }]) => {
    let near = 0;
    for (let other = step - RUSH.steps; other <= step; other++) near += inStep.get(other)?.length ?? 0;
    const unusual = near >= usual + BEYOND_CHANCE * Math.sqrt(usual);
    const isRush = length >= RUSH.requests || (near >= RUSH.requests && (unusual || stalled(step)));
    return { writer, step, kind: isRush ? 'trouble' : 'hint', strength: HINT_STRENGTH.failure };
  });
}

export function signedLeads(signs: readonly Sign[], peersOf: (writer: CountedWriter) => CountedWriter[]): Lead[] {
  const failures = signs.filter(({ weight }) => weight === 'failure');
  return [
    ...signs.flatMap(({ writer, step, weight }): Lead | [] => {
      if (weight === null || weight === 'failure') return [];
      if (weight === 'trouble' || weight === 'start') return { writer, step, kind: weight, strength: 1 };
      return { writer, step, kind: 'hint', strength: HINT_STRENGTH[weight] };
    }),
    ...[...groupBy(failures, ({ writer }) => writer)].flatMap(([writer, own]) =>
      failureLeads(writer, own, peersOf(writer)),
    ),
  ];
}
