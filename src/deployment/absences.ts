// Servers that dropped out while others of their kind went on.
import { timeOf, type LogLine } from '../model/entry.js';
import type { LogState, Match, Worker } from '../model/observed.js';
import { memoise } from '../util/memoise.js';
import { sum } from '../util/sum.js';
import { LARGE_BATCH } from '../track/load/interval-meter.js';
import { backAt, isDisaggregated, isServer, workedDuring } from '../track/history/history.js';
import { peerGroups } from './peers.js';

/** Logs that are collected one after another end up to this far apart. */
const COLLECTED_APART = 120_000;
/** A busy server's next file begins within this long. */
const ROTATION = 5000;

const groupsIn = memoise((log: LogState) => peerGroups(log.workers));

function replicasOf(log: LogState, worker: Worker): Worker[] {
  const group = groupsIn(log).find((each) => each.includes(worker)) ?? [];
  return group.filter((other) => other !== worker);
}

/** Its last work, if that broke off with no word of an end while its replicas went on. */
export function lastWorkBeforeSilence(log: LogState, worker: Worker): LogLine | undefined {
  const [run, span] = [worker.runs.at(-1), worker.work.at(-1)];
  const last = span ? timeOf(span.to) : -1;
  if (!span || !run || run.stop || run.death || last < 0 || log.end - last < COLLECTED_APART) return undefined;
  // A prefill worker holds few requests at any moment, but a busy one never pauses.
  const held = sum(worker.latest(), ({ batch }) => (batch.running || 0) + (batch.queue || 0));
  if (held < LARGE_BATCH && last - timeOf(span.from) < COLLECTED_APART) return undefined;
  // One that goes on logging has only been taken out of the router, unless its callers give up.
  const isLeft = ({ worker: writer, matcher, last: line }: Match): boolean =>
    writer === worker && matcher.harm === 'cancelled' && timeOf(line) - last > COLLECTED_APART / 2;
  if (timeOf(worker.lastLine) - last > COLLECTED_APART / 2 && !log.matches.some(isLeft)) return undefined;
  // Its log may go on in a file of another name.
  const takesOver = ({ firstLine, runs: [first] }: Worker): boolean =>
    !first?.launch && Math.abs(timeOf(firstLine) - timeOf(worker.lastLine)) <= ROTATION;
  const goesOn = (other: Worker): boolean =>
    workedDuring(other, last - COLLECTED_APART, last) &&
    workedDuring(other, last + COLLECTED_APART, last + 2 * COLLECTED_APART);
  const replicas = replicasOf(log, worker);
  return replicas.some(goesOn) && !log.workers.some((other) => other !== worker && isServer(other) && takesOver(other))
    ? span.to
    : undefined;
}

/** A replica, or in PD mode any peer, that went away in this span and was not back by its end. */
export function peerLostIn(
  log: LogState,
  worker: Worker,
  from: number,
  to: number,
): { peer: Worker; isBack: boolean } | undefined {
  const isWithin = (line?: LogLine | null): boolean => Boolean(line && timeOf(line) >= from && timeOf(line) <= to);
  const pairs = log.workers.filter((other) => other !== worker && isDisaggregated(other));
  for (const peer of isDisaggregated(worker) ? pairs : replicasOf(log, worker)) {
    const run = peer.runs.findLast(({ death }) => isWithin(death));
    const back = run?.death ? backAt(peer, run, timeOf(run.death)) : NaN;
    if (back > to) return { peer, isBack: back < Infinity };
    if (isWithin(peer.work.at(-1)?.to) && lastWorkBeforeSilence(log, peer)) return { peer, isBack: false };
  }
  return undefined;
}
