import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SourceSummary } from '../../../model/analysis.js';
import { timeOf, type Entry } from '../../../model/entry.js';
import { LogOpener, oldestFirst, type Log } from '../../../input/logs.js';
import { SeenLines } from '../../../input/overlap/ledger.js';
import type { ReadContext } from '../../../input/source-reader.js';
import { Feed, PIPE_PATIENCE, type Surroundings } from './feed.js';
import type { Search } from './follow-new.js';
import { OpenFiles } from './open-files.js';
import type { Source } from '../../../sources/source.js';

/** Each log whose old lines are being merged holds a chunk of them, and may hold a descriptor. Further logs wait. */
const MERGED_AT_ONCE = 100;

/** On a tie the source that spoke last goes on, which keeps a traceback in one piece. */
function earliest(feeds: Iterable<Feed>, current: Feed | undefined): Feed | undefined {
  let chosen = current?.next ? current : undefined;
  let time = chosen ? timeOf(chosen.next as Entry) : Infinity;
  for (const feed of feeds) {
    const { next } = feed;
    if (!next && !feed.caughtUp) return undefined;
    if (!next || (chosen && !(timeOf(next) < time))) continue;
    chosen = feed;
    time = timeOf(next);
  }
  return chosen;
}

class Follow {
  private readonly around: Surroundings;
  private readonly opener: LogOpener;
  private readonly feeds: Feed[] = [];
  private readonly waiting: Log[] = [];
  /** The feeds that have old lines still to come, or new ones to be taken. */
  private readonly busy = new Set<Feed>();
  private readonly running = new Set<Feed>();
  /** The sources that have not yet shown what they hold. */
  private readonly unopened: Set<Source>;
  private readonly late = new WeakSet<Source>();
  /** How many logs were waiting when they were last put in order. */
  private sorted = 0;
  private current: Feed | undefined;
  /** At first, the merge waits for pipes that have not spoken yet. */
  private patient = true;
  private lostInput = false;
  private wake = (): void => {};

  constructor(
    private readonly sources: readonly Source[],
    private readonly context: ReadContext,
    private readonly stop: AbortController,
    private readonly searches: readonly Search[],
  ) {
    const { clocks, notes, accelerator } = context;
    const { signal } = stop;
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => this.wake());
    this.unopened = new Set(sources);
    this.opener = new LogOpener(notes, { signal, live: true, several: true });
    const onChange = (feed: Feed): void => this.changed(feed);
    this.around = {
      clocks,
      notes,
      accelerator,
      files: new OpenFiles(signal),
      seenLines: new SeenLines(false),
      crowded: false,
      onChange,
    };
  }

  async run(): Promise<SourceSummary[]> {
    const { sources, stop } = this;
    for (const source of sources) if (!source.reopens) void this.open(source);
    const timer = setTimeout(() => {
      this.patient = false;
      this.wake();
    }, PIPE_PATIENCE);
    try {
      for (const source of sources) if (source.reopens) await this.open(source);
      for (const search of this.searches) void this.keepSearching(search);
      for (;;) {
        if (this.unopened.size === 0 || !this.patient) this.merge();
        // A watch that has lost an input must not go on looking healthy, and the kernel's lines alone tell nothing.
        if (this.lostInput || !this.needsMore()) stop.abort();
        if (this.unopened.size + this.waiting.length + this.running.size + this.busy.size === 0 && !this.expectsMore())
          return this.feeds.map((feed) => feed.summary());
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
    } finally {
      clearTimeout(timer);
      stop.abort();
      this.opener.close();
    }
  }

  private async open(source: Source): Promise<void> {
    for (const log of await this.opener.open(source)) this.waiting.push(log);
    this.unopened.delete(source);
    this.wake();
  }

  private async keepSearching({ interval, find }: Search): Promise<void> {
    const { signal } = this.stop;
    while (await sleep(interval, true, { signal }).catch(() => false)) {
      for (const source of await find()) {
        if (signal.aborted) return;
        this.late.add(source);
        this.unopened.add(source);
        if (source.reopens) await this.open(source);
        else void this.open(source);
      }
    }
  }

  private expectsMore(): boolean {
    return !this.stop.signal.aborted && this.searches.some(({ awaited }) => awaited);
  }

  private merge(): void {
    const { busy, context } = this;
    this.admit();
    for (let feed; (feed = earliest(busy, this.current)); this.current = feed) {
      const entry = feed.take();
      entry.order = context.clocks.nextOrder();
      context.add(entry);
      if (feed.caughtUp && !feed.next) busy.delete(feed);
    }
    this.admit();
  }

  private admit(): void {
    const { busy, waiting, feeds, around } = this;
    if (waiting.length === 0 || busy.size >= MERGED_AT_ONCE) return;
    if (this.sorted !== waiting.length) waiting.sort(oldestFirst);
    around.crowded = feeds.length + waiting.length > MERGED_AT_ONCE;
    for (const log of waiting.splice(0, MERGED_AT_ONCE - busy.size)) {
      const feed = new Feed(log, around);
      feeds.push(feed);
      busy.add(feed);
      this.running.add(feed);
      void feed.run();
    }
    this.sorted = waiting.length;
  }

  private changed(feed: Feed): void {
    if (feed.next) this.busy.add(feed);
    else if (feed.caughtUp) this.busy.delete(feed);
    if (feed.ended) this.running.delete(feed);
    const { log } = feed;
    // Other programs' temporary files come and go in a folder.
    if (log.error !== null && log.source.isFile && this.late.has(log.source) && !existsSync(log.source.name))
      log.error = null;
    this.lostInput ||= feed.ended && log.error !== null && !log.source.kernelOnly;
    this.wake();
  }

  private needsMore(): boolean {
    for (const { log } of this.running) if (!log.source.kernelOnly) return true;
    return this.expectsMore() || this.waiting.length > 0 || [...this.unopened].some(({ kernelOnly }) => !kernelOnly);
  }
}

/**
 * Reads all sources at once, until they end or `stop` is aborted. Their old lines are merged by time, so that the past
 * is replayed as it happened. New lines are passed on as they come, and so are the sources that `searches` find.
 */
export function followSources(
  sources: readonly Source[],
  context: ReadContext,
  stop: AbortController,
  searches: readonly Search[],
): Promise<SourceSummary[]> {
  return new Follow(sources, context, stop, searches).run();
}
