// What one server's series mean.
import type { Bucket, Column, SchedulerMetrics, ServerMetrics } from '../model/metrics.js';
import { sum } from '../util/sum.js';
import { failureBounds } from './failures.js';
import type { Scrapes } from './scrapes.js';

/** A store without staleness markers shows some counters fall a scrape or two after the others. */
const SAME_RESTART = 60_000;

/** A scrape or two go missing when the server is busy. An overload can hide in a gap of more, and of a minute. */
const GAP = { intervals: 4, least: 60_000 };

function schedulerOf(scrapes: Scrapes, dp_rank: string): SchedulerMetrics {
  const gauge = (key: Parameters<Scrapes['gauge']>[0]): Column => scrapes.gauge(key, { dp_rank });
  return {
    rank: /^\d+$/.test(dp_rank) ? `DP${dp_rank}` : '',
    running: gauge('running'),
    queue: gauge('queue'),
    handshakeQueue: gauge('handshakeQueue'),
    transferQueue: gauge('transferQueue'),
    kvUsage: gauge('kvUsage'),
    usedTokens: gauge('usedTokens'),
    acceptLength: gauge('acceptLength'),
    computedTokens: scrapes.counter('tokens', { dp_rank, mode: 'prefill_compute' }),
    cachedTokens: scrapes.counter('tokens', { dp_rank, mode: 'prefill_cache' }),
    decodedTokens: scrapes.counter('tokens', { dp_rank, mode: 'decode' }),
    passes: scrapes.counter('passes', { dp_rank, mode: /^prefill/ }),
    steps: scrapes.counter('passes', { dp_rank, mode: /^decode/ }),
    started: scrapes.counter('started', { dp_rank }),
  };
}

function bucketsOf(scrapes: Scrapes, key: 'firstToken' | 'perToken'): Bucket[] {
  return scrapes
    .labelValues(key, 'le')
    .map((le) => ({ upTo: le === '+Inf' ? Infinity : Number(le), counts: scrapes.counter(key, { le }) }))
    .sort((a, b) => a.upTo - b.upTo);
}

export function serverMetrics(scrapes: Scrapes): Omit<ServerMetrics, 'selector' | 'isLost' | 'cite'> {
  const { times } = scrapes;
  const restarts = scrapes
    .resets('tokens', 'arrived', 'completed')
    .filter((scrape, index, all) => (times[scrape] as number) - (times[all[index - 1] ?? -1] ?? 0) > SAME_RESTART);
  const apart = times.map((time, scrape) => time - (times[scrape - 1] ?? time));
  const interval = apart.toSorted((a, b) => a - b)[apart.length >> 1] ?? 0;
  const gaps = apart.flatMap((ms, scrape) => (ms > Math.max(GAP.intervals * interval, GAP.least) ? scrape : []));
  const schedulers = scrapes.labelValues('running', 'dp_rank').map((rank) => schedulerOf(scrapes, rank));
  const requests = {
    arrived: scrapes.counter('arrived'),
    active: scrapes.gauge('active'),
    completed: scrapes.counter('completed'),
  };
  const held = (scrape: number): number =>
    sum(schedulers, (each) =>
      sum([each.running, each.queue, each.handshakeQueue, each.transferQueue], (column) => column[scrape] ?? 0),
    );
  const unseen = scrapes.has('fullUsage') ? null : times.map((_, scrape) => held(scrape));
  const counts = { times, restarts, ...requests, unseen, schedulers: schedulers.length };
  const begun = scrapes.counter('firstToken', { le: '+Inf' });
  const cached = (cache_source: RegExp): Column => scrapes.counter('cachedTokens', { cache_source });
  return {
    times,
    restarts,
    gaps,
    interval,
    schedulers,
    countsTokens: scrapes.has('tokens'),
    countsRequests: scrapes.has('active'),
    ...requests,
    aborted: scrapes.counter('aborted'),
    replies: new Map(
      scrapes
        .labelValues('replies', 'status_code')
        .map((status_code) => [Number(status_code), scrapes.counter('replies', { status_code })]),
    ),
    deliveredTokens: scrapes.counter('deliveredTokens'),
    failures: scrapes.has('active') ? failureBounds({ ...counts, begun }) : null,
    firstToken: bucketsOf(scrapes, 'firstToken'),
    perToken: bucketsOf(scrapes, 'perToken'),
    cache: {
      prompts: scrapes.counter('promptTokens'),
      device: cached(/^device/),
      host: cached(/^host/),
      storage: cached(/^storage/),
      hostPoolUsed: scrapes.gauge('hostPoolUsed'),
      hostPoolSize: scrapes.gauge('hostPoolSize'),
    },
  };
}
