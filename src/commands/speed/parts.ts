// Where a log is split: at restarts, where the speed changed, and between the runs of a benchmark.
import { timeOf } from '../../model/entry.js';
import type { SpeedComparison } from '../../model/speed.js';
import { speedChanges } from '../../speed/changes.js';
import { sum } from '../../util/sum.js';
import { spanOf } from './figures.js';
import { PAUSE, type Period } from './ledger.js';
import type { Speed } from './schema.js';
import { totalOf } from '../../track/load/tally.js';

/** With more pauses than this, they are lulls in the traffic. */
const MOST_RUNS = 40;
/** Less is a client's warm-up, or a stray request. */
const FEWEST_LINES = 10;
const FEWEST_REQUESTS = 4;
/** A benchmark's runs hold this share of the decode lines, and last this long on average. */
const IN_RUNS = 0.9;
const SHORTEST_RUN = 30_000;

export interface Part {
  begins: Speed['parts'][number]['begins'];
  periods: Period[];
}

/** Where a worker slowed or sped up, in order of time. */
export function changesIn(periods: readonly Period[]): (SpeedComparison & { worker: string; time: number })[] {
  const { from, to } = spanOf(periods);
  return [...new Set(periods.map(({ worker }) => worker))]
    .flatMap((worker) =>
      speedChanges(worker).map(({ time, comparison }) => ({ worker: worker.name, time, ...comparison })),
    )
    .filter(({ time }) => time > from && time <= to)
    .sort((a, b) => a.time - b.time);
}

function turnsIn(periods: readonly Period[]): { time: number; begins: Part['begins'] }[] {
  const launches = [...new Set(periods.map(({ worker }) => worker))].flatMap(({ runs }) =>
    runs.flatMap(({ launch }) => launch ?? []),
  );
  return [
    ...changesIn(periods).map(({ time, verdict }) => ({
      time,
      begins: verdict === 'slower' ? verdict : ('faster' as const),
    })),
    ...launches.map((launch) => ({ time: timeOf(launch), begins: 'restart' as const })),
  ].sort((a, b) => a.time - b.time);
}

function split(periods: readonly Period[], turns: ReturnType<typeof turnsIn>, atPauses: boolean): Part[] {
  const parts: Part[] = [];
  let [next, end] = [0, -Infinity];
  for (const period of periods) {
    let begins: Part['begins'] | null = atPauses && period.followsIdle && period.from - end >= PAUSE ? 'pause' : null;
    for (let turn; (turn = turns[next]) && turn.time <= period.from; next++)
      if (begins !== 'slower' && begins !== 'faster') begins = turn.begins;
    if (begins ?? parts.length === 0)
      parts.push({ begins: parts.length > 0 && begins ? begins : 'start', periods: [] });
    parts.at(-1)?.periods.push(period);
    end = Math.max(end, period.to);
  }
  let carried: Part['begins'] | null = null;
  return parts.filter((part) => {
    const { decodeLines, requests } = totalOf(part.periods);
    if (carried && (carried === 'start' || part.begins === 'pause')) part.begins = carried;
    const isRun = decodeLines >= FEWEST_LINES && (requests === 0 || requests >= FEWEST_REQUESTS);
    carried = isRun ? null : part.begins;
    return isRun;
  });
}

export function partsOf(periods: readonly Period[]): Part[] {
  const turns = turnsIn(periods);
  const runs = split(periods, turns, true);
  const lives = split(periods, turns, false);
  const length = (parts: Part[]): number =>
    sum(
      parts.map((part) => spanOf(part.periods)),
      ({ from, to }) => to - from,
    );
  const lines = (parts: Part[]): number => sum(parts, (part) => totalOf(part.periods).decodeLines);
  // Bursts of light traffic are short, or leave many lines between them.
  const isBenchmark =
    runs.length <= MOST_RUNS && lines(runs) >= IN_RUNS * lines(lives) && length(runs) >= SHORTEST_RUN * runs.length;
  return isBenchmark ? runs : lives;
}
