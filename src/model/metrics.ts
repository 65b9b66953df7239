import type { LogLine } from './entry.js';

export const METRICS_FORMAT = 'prometheus';

/** Whether one of an analysis's sources is the store of metrics, and no log. */
export const isMetricsSource = ({ formats }: { formats: readonly string[] }): boolean =>
  formats.includes(METRICS_FORMAT);

/** A value for each scrape. A counter is summed from the first scrape on, across restarts. */
export type Column = readonly number[];

/** In milliseconds. */
export interface Period {
  from: number;
  to: number;
}

export interface Bucket {
  /** In seconds. The last is infinite. */
  upTo: number;
  /** Includes the buckets below. */
  counts: Column;
}

export interface SchedulerMetrics {
  /** As its batch lines would be tagged. */
  rank: string;
  running: Column;
  queue: Column;
  handshakeQueue: Column;
  transferQueue: Column;
  kvUsage: Column;
  usedTokens: Column;
  acceptLength: Column;
  computedTokens: Column;
  cachedTokens: Column;
  decodedTokens: Column;
  passes: Column;
  steps: Column;
  started: Column;
}

/** The failed requests so far lie between these, which meet whenever the server is quiet. */
export interface FailureBounds {
  least: Column;
  most: Column;
}

/** What Prometheus scraped from one server. */
export interface ServerMetrics {
  /** The label matchers that select it. */
  selector: string;
  times: readonly number[];
  /** The scrapes that are the first after a restart. */
  restarts: readonly number[];
  /** The scrapes that are the first after several were missed. */
  gaps: readonly number[];
  /** The usual time between two, in milliseconds. */
  interval: number;
  /** It could not be scraped after the last of `times`, and was not seen to end while idle. */
  isLost: boolean;
  schedulers: readonly SchedulerMetrics[];
  /** Releases before v0.5.7 count tokens only when an answer ends, which says nothing of an overload. */
  countsTokens: boolean;
  /** The HTTP counters came with v0.5.8. */
  countsRequests: boolean;
  arrived: Column;
  completed: Column;
  active: Column;
  aborted: Column;
  replies: ReadonlyMap<number, Column>;
  deliveredTokens: Column;
  /** Null when the release lacks the counters, or one HTTP request can be several requests. */
  failures: FailureBounds | null;
  firstToken: readonly Bucket[];
  perToken: readonly Bucket[];
  /** The tokens are those of completed requests. */
  cache: Record<'prompts' | 'device' | 'host' | 'storage' | 'hostPoolUsed' | 'hostPoolSize', Column>;
  /** A scrape as evidence, with a query that shows what the text says of it. */
  cite(scrape: number, query: Citable, text: string): LogLine;
}

export type Citable = 'load' | 'replies' | 'failures' | 'latency' | 'cache';

/** The metrics of one of the tracker's workers. */
export interface WorkerMetrics extends ServerMetrics {
  /** Its log has no batch lines, so its load is known from the metrics alone. */
  giveLoad: boolean;
  /** The time that is asked about, and that its batch lines do not cover. The metrics alone speak for it. */
  uncovered: { before: Period | null; after: Period };
  /** Where its log can be had. */
  logCommand(time: number): string;
}
