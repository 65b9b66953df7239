// Servers that dropped out while others of their kind went on.
import { timeOf } from '../model/entry.js';
import type { LogState, Worker } from '../model/observed.js';
import { sum } from '../util/sum.js';
import { LARGE_BATCH } from '../track/load/interval-meter.js';
import { backAt, workedDuring } from '../track/history/history.js';
import { peerGroups } from './peers.js';

/** Logs that are collected one after another end up to this far apart. */
const COLLECTED_APART = 120_000;

function replicasOf(log: LogState, worker: Worker): Worker[] {
  const group = peerGroups(log.workers).find((each) => each.includes(worker)) ?? [];
  return group.filter((other) => other !== worker);
}

/** The requests that a server held where its log stops with no word of an end, while its replicas work on. Otherwise 0. */
export function heldAtSilence(log: LogState, worker: Worker): number {
  const [run, last] = [worker.runs.at(-1), timeOf(worker.lastLine)];
  if (!run?.lastProgress || run.stop || run.death || last < 0 || log.end - last < COLLECTED_APART) return 0;
  // A DP rank that fell idle long before still has its last line.
  const held = sum(worker.latest(), ({ batch, logLine }) =>
    last - timeOf(logLine) < COLLECTED_APART ? (batch.running || 0) + (batch.queue || 0) : 0,
  );
  const goesOn = (other: Worker): boolean =>
    workedDuring(other, last - COLLECTED_APART, last) &&
    workedDuring(other, last + COLLECTED_APART, last + 2 * COLLECTED_APART);
  return held >= LARGE_BATCH && replicasOf(log, worker).some(goesOn) ? held : 0;
}

/** A replica that went away in this span, and was not back by its end. */
export function replicaLostIn(
  log: LogState,
  worker: Worker,
  from: number,
  to: number,
): { replica: Worker; isBack: boolean } | undefined {
  const isWithin = (time: number): boolean => time >= from && time <= to;
  for (const replica of replicasOf(log, worker)) {
    const run = replica.runs.findLast(({ death }) => death && isWithin(timeOf(death)));
    const back = run?.death ? backAt(replica, run, timeOf(run.death)) : NaN;
    if (back > to) return { replica, isBack: back < Infinity };
    if (isWithin(timeOf(replica.lastLine)) && heldAtSilence(log, replica) > 0) return { replica, isBack: false };
  }
  return undefined;
}
