import type { Slice } from '../model/account.js';
import { timeOf } from '../model/entry.js';
import type { Episode, LogState, Match, Worker } from '../model/observed.js';
import { episodeBegin, STARVED_ID } from '../track/load/backlog.js';
import { groupBy } from '../util/group-by.js';
import { sum } from '../util/sum.js';

/** A few can be the slack between a queue's length and the batches that it gave. */
const FEWEST_DROPPED = 5;
/** The default time-out of nginx and of AWS's load balancers. */
export const USUAL_PATIENCE = 60_000;

/** When requests left these slices' queue uncomputed. Empty unless it is sure to be callers leaving. */
export function droppedAt(slices: readonly Slice[]): number[] {
  const dropped = sum(slices, (slice) => slice.dropped);
  const deepest = slices.reduce((most, { waiting }) => Math.max(most, waiting || 0), 0);
  // Two servers whose lines cannot be told apart make one queue that seems to empty again and again.
  if (dropped < FEWEST_DROPPED || dropped > 1.5 * deepest) return [];
  // It is booked one line late.
  return slices.flatMap((slice, index) => Array<number>(slice.dropped).fill((slices[index - 1] ?? slice).time));
}

function spread({ first, last, requests }: Match): number[] {
  const [from, to] = [timeOf(first), timeOf(last)];
  return Array.from({ length: requests }, (_, index) => from + ((to - from) * index) / Math.max(requests - 1, 1));
}

/** When lines say that a worker's callers left. One request can have a line of each kind, so the fullest kind counts. */
export function abortsAt(log: LogState, worker: Worker, from: number, to: number): number[] {
  const aborts = log.matches.filter(
    ({ matcher, worker: writer, first }) =>
      matcher.harm === 'cancelled' &&
      (writer === worker || (worker.role === 'prefill' && writer.role === 'decode')) &&
      timeOf(first) >= from &&
      timeOf(first) <= to,
  );
  const kinds = groupBy(aborts, ({ matcher: { countsAs }, worker: { role } }) =>
    countsAs === 'transfer' ? countsAs : role,
  );
  const [fullest = []] = [...kinds.values()].map((kind) => kind.flatMap(spread)).sort((a, b) => b.length - a.length);
  return fullest.sort((a, b) => a - b);
}

/**
 * A caller who leaves a starved answer is noticed only when decode runs again. These are the seconds for which the
 * answers have stood still where the log ends, if callers may well have left by then. Otherwise 0.
 */
export function standstillAtEnd(log: LogState, { worker, rank, last }: Episode): number {
  const open = log.episodes.findLast(
    (each) => each.detectorId === STARVED_ID && each.worker === worker && each.rank === rank && !each.end,
  );
  const lasted = open && episodeBegin(open) <= timeOf(last) ? timeOf(open.last) - episodeBegin(open) : 0;
  return lasted >= USUAL_PATIENCE ? lasted / 1000 : 0;
}

/**
 * A stream that --max-queued-requests refuses is logged as 200, so there are more good replies than requests that
 * started. Those that were running before may also have been answered meanwhile.
 */
export function refusedStreams(slices: readonly Slice[]): number {
  return Math.max(sum(slices, ({ replies, started }) => replies - started) - (slices[0]?.running ?? 0), 0);
}

/** Whether the queue seems to have lost requests. That is no proof, but enough where the time-out is known. */
export function seemsToLose(slices: readonly Slice[]): boolean {
  let [started, highest] = [0, 0];
  return slices.some((slice, index) => {
    const level = (started += slice.started) + (slice.waiting || 0);
    highest = Math.max(highest, level);
    return highest - level - (slices[index + 1]?.started ?? 0) >= FEWEST_DROPPED / 2;
  });
}

export const isOrphanedOutput = ({ text }: Match): boolean => text.includes('but the state was deleted');

/** An aborted answer has a last piece or two. One that is decoded to its end prints this line for each piece. */
export function decodesForNobody(orphans: readonly Match[]): boolean {
  return sum(orphans, ({ lines }) => lines) > 3 * sum(orphans, ({ requests }) => requests);
}
