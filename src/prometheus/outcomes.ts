// How the requests ended between two scrapes, as the events that their lines would have given.
import type { Event } from '../model/event.js';
import type { Column, ServerMetrics } from '../model/metrics.js';
import { sum } from '../util/sum.js';
import { grown } from './batches.js';
import { lowestFrom } from './failures.js';

/** src/causes/client-abort.yaml knows these words. */
const UNANSWERED = 'requests end without an answer';
/** The queue's gauge is set only at a batch, so it and the counters can be this many scrapes apart. */
const LAG = 2;
/** For the same reason, fewer than this many refusals may be none, and fewer other failures beside them may be refusals. */
const FEWEST_REFUSED = 5;

export interface Outcome {
  event: Event;
  text: string;
  requests: number;
}

export function reply(status: number, requests: number): Outcome {
  const text = status === 200 ? 'requests are completed' : `requests are answered with ${status}`;
  return { event: { kind: 'response', from: 'server', status, inference: true, probe: false }, text, requests };
}

/** The failures that have a status, in the order in which they claim their share. Each count is a lower bound. */
function explained(
  { times, replies, aborted, arrived, schedulers }: ServerMetrics,
  isUnified: boolean,
): [number, Column][] {
  const at = (column: Column, scrape: number): number => column[scrape] ?? 0;
  // A caller who leaves while it waits for a whole answer is logged as 400.
  const byStatus = [...replies].map(([status, counts]): [number, Column] => [
    status,
    status === 400 ? lowestFrom(counts.map((count, scrape) => count - at(aborted, scrape))) : counts,
  ]);
  // A stream that the queue limit refuses has begun with 200. It is never queued, started or aborted.
  const refused = times.map(
    (_, scrape) =>
      at(arrived, scrape) -
      at(aborted, scrape) -
      sum(schedulers, ({ started, queue }) => at(started, scrape) + at(queue, scrape)) -
      sum(byStatus, ([, counts]) => at(counts, scrape)),
  );
  const queue = times.map((_, scrape) => sum(schedulers, (each) => at(each.queue, scrape)));
  const deepest = queue.reduce((most, each) => Math.max(most, each), 1);
  const isFull = (scrape: number): boolean =>
    queue.slice(Math.max(scrape - LAG, 0), scrape + LAG).some((each) => each >= deepest / 2);
  let sure = 0;
  const atLimit = lowestFrom(refused).map(
    (_, scrape, all) => (sure += scrape > 0 && isFull(scrape) ? grown(all, scrape) : 0),
  );
  return isUnified && sure >= FEWEST_REFUSED ? [...byStatus, [503, atLimit]] : byStatus;
}

/** For each scrape, the requests that certainly failed since the one before. */
export function failuresByScrape(metrics: ServerMetrics, isUnified: boolean): Outcome[][] {
  const { times, failures, restarts } = metrics;
  if (!failures) return times.map(() => []);
  const kinds = explained(metrics, isUnified).map(([status, counts]) => ({ status, counts, told: counts[0] ?? 0 }));
  const byScrape = times.map((_, scrape) => {
    let left = scrape === 0 ? 0 : grown(failures.least, scrape);
    const outcomes = kinds.map((kind) => {
      // What a restart cut off was not refused.
      if (restarts.includes(scrape)) kind.told = kind.counts[scrape] ?? 0;
      const requests = Math.max(
        Math.min((kind.counts[Math.min(scrape + LAG, times.length - 1)] ?? 0) - kind.told, left),
        0,
      );
      kind.told += requests;
      left -= requests;
      return reply(kind.status, requests);
    });
    return { outcomes, left };
  });
  // The refusals at a limit come after the statuses that were counted.
  const areRefusals = kinds.length > metrics.replies.size && sum(byScrape, ({ left }) => left) < FEWEST_REFUSED;
  return byScrape.map(({ outcomes, left }) => {
    const rest = areRefusals
      ? reply(503, left)
      : { event: { kind: 'other' } as const, text: UNANSWERED, requests: left };
    return [...outcomes, rest].filter(({ requests }) => requests > 0);
  });
}
