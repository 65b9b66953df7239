// Requests that came, are no longer open and were not completed have failed. The three counts are not of one moment.
import type { Column, FailureBounds } from '../model/metrics.js';

/** A completed stream stays open for this many seconds more, while the server waits to abort it. */
const LINGERS = 2;
/** The counters are read one after another, while requests come and go. */
const SLACK = 3;
/** Completions come in clumps, so one scrape can have more of them than is likely, but hardly so many in a row. */
const IN_A_ROW = 3;

export interface RequestCounts {
  times: readonly number[];
  restarts: readonly number[];
  arrived: Column;
  active: Column;
  completed: Column;
  /** Answers that have had their first token. */
  begun: Column;
  /** The server's own warm-up is one call with an answer for each. */
  schedulers: number;
  /** Streams that are under way and not in `active`. Before v0.5.10 that is all which the schedulers hold. */
  unseen: Column | null;
}

/** The lowest value from each place on. */
export function lowestFrom(values: Column): number[] {
  let lowest = Infinity;
  return values
    .toReversed()
    .map((value) => (lowest = Math.min(lowest, value)))
    .reverse();
}

export function failureBounds({
  times,
  restarts,
  arrived,
  active,
  completed,
  begun,
  schedulers,
  unseen,
}: RequestCounts): FailureBounds | null {
  const at = (column: Column | null, scrape: number): number => column?.[scrape] ?? 0;
  const slack = SLACK + schedulers - 1;
  const gone = times.map((_, scrape) => at(arrived, scrape) - at(active, scrape) - at(completed, scrape));
  const lately = (scrape: number): number =>
    scrape === 0 || restarts.includes(scrape) ? Infinity : at(completed, scrape) - at(completed, scrape - 1);
  // A stream that lingers is counted twice. Any of those that were lately completed may, but only so many are likely to.
  const sure = gone.map((count, scrape) => count + Math.min(at(active, scrape), lately(scrape)));
  const likely = gone.map((count, scrape) => {
    const usual = (lately(scrape) * LINGERS * 1000) / (at(times, scrape) - at(times, scrape - 1));
    return count + Math.ceil(usual + 4 * Math.sqrt(usual));
  });
  const [least, most]: [number[], number[]] = [[], []];
  for (const [life, first] of [0, ...restarts].entries()) {
    const own = gone.slice(first, restarts[life]);
    const upper = lowestFrom(
      own.map((_, index) =>
        Math.min(at(sure, first + index), Math.max(...likely.slice(first + index, first + index + IN_A_ROW))),
      ),
    );
    const base = (upper[0] ?? 0) - (least.at(-1) ?? 0);
    let [lower, neverBegun] = [-Infinity, -Infinity];
    for (const [index, count] of own.entries()) {
      const scrape = first + index;
      const notBegun = at(arrived, scrape) - at(begun, scrape);
      lower = Math.max(lower, count - at(unseen, scrape));
      neverBegun = Math.max(neverBegun, notBegun - at(active, scrape) - at(unseen, scrape));
      // With n above 1 or a list of prompts, one HTTP request is completed several times. Failures can hide that,
      // but not that more answers begin than there were requests.
      if (Math.max(lower - at(upper, index), neverBegun - notBegun) > slack + at(unseen, scrape)) return null;
      least.push(Math.max(Math.min(lower, at(upper, index)) - base, least.at(-1) ?? 0));
      most.push(at(upper, index) - base);
    }
  }
  return { least, most };
}
