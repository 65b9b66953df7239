import { setMaxListeners } from 'node:events';
import type { SourceSummary } from '../../model/analysis.js';
import { timeOf, type Entry } from '../../model/entry.js';
import type { ReadContext } from '../source-reader.js';
import { Feed } from './feed.js';
import { rotationNumber } from './rotation.js';
import type { Source } from './source.js';

/** On a tie the source that spoke last goes on, which keeps a traceback in one piece. */
function earliest(feeds: readonly Feed[], current: Feed | undefined): Feed | undefined {
  let chosen = current?.next ? current : undefined;
  for (const feed of feeds) {
    if (!feed.next && !feed.caughtUp) return undefined;
    if (feed.next && feed !== chosen && (!chosen || timeOf(feed.next) < timeOf(chosen.next as Entry))) chosen = feed;
  }
  return chosen;
}

/**
 * Reads all sources at once, until they end or `stop` is aborted. Their old lines are merged by time, so that the past
 * is replayed as it happened. New lines are passed on as they come.
 */
export async function followSources(
  sources: readonly Source[],
  context: ReadContext,
  stop: AbortController,
): Promise<SourceSummary[]> {
  let wake = (): void => {};
  setMaxListeners(0, stop.signal);
  const feeds = sources
    .toSorted((a, b) => rotationNumber(b.name) - rotationNumber(a.name))
    .map((source) => new Feed(source, context, stop.signal, () => wake()));
  for (const feed of feeds) void feed.run();

  let current: Feed | undefined;
  try {
    for (;;) {
      for (let feed; (feed = earliest(feeds, current)); current = feed) {
        const entry = feed.take();
        entry.order = context.clocks.nextOrder();
        context.add(entry);
      }
      if (feeds.every(({ ended }) => ended)) return feeds.map((feed) => feed.summary());
      // A watch that has lost an input must not go on looking healthy, and the kernel's lines alone tell nothing.
      const needed = feeds.filter(({ source }) => !source.kernelOnly);
      if (needed.every(({ ended }) => ended) || needed.some((feed) => feed.ended && feed.summary().error)) stop.abort();
      await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    stop.abort();
  }
}
