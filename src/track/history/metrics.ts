// Figures for a period, from the metrics that were scraped from a server.
import type { Latency, WorkerSummary } from '../../model/analysis.js';
import type { LogLine } from '../../model/entry.js';
import type { Bucket, Column, Period, ServerMetrics, WorkerMetrics } from '../../model/metrics.js';
import type { LogState, Worker } from '../../model/observed.js';
import { countWhile } from '../../util/bisect.js';
import { sum } from '../../util/sum.js';

/** A period that ends where another begins leaves the scrape interval between them to that one. */
type Side = 'before' | 'after';

export function metricsOf({ parts }: Worker): WorkerMetrics[] {
  return parts.flatMap(({ metrics }) => metrics ?? []);
}

export const reportedPeriod = ({ window }: LogState): Period => window ?? { from: -Infinity, to: Infinity };

/** The last scrape before a period and the first after it, as far as there are any. */
export function scrapesAround({ times }: ServerMetrics, { from, to }: Period, side?: Side): [number, number] {
  const before = (edge: number): number => Math.max(countWhile(times, (time) => time <= edge) - 1, 0);
  const after = (edge: number): number =>
    Math.min(
      countWhile(times, (time) => time < edge),
      times.length - 1,
    );
  const first = side === 'after' ? after(from) : before(from);
  return [first, Math.max(side === 'before' ? before(to) : after(to), first)];
}

export function growthIn(metrics: ServerMetrics, counter: Column, period: Period, side?: Side): number {
  const [first, last] = scrapesAround(metrics, period, side);
  return (counter[last] ?? 0) - (counter[first] ?? 0);
}

/** `counted` is the best figure. There is no upper bound where the scrapes do not cover the period. */
export function failedIn(metrics: ServerMetrics, period: Period): { counted: number; least: number; most: number } {
  const { failures, times, restarts } = metrics;
  if (!failures) return { counted: 0, least: 0, most: Infinity };
  const [first, last] = scrapesAround(metrics, period);
  const at = (bound: Column, scrape: number): number => bound[scrape] ?? 0;
  const isCut =
    (first === 0 && at(metrics.active, first) > 0) || (last === times.length - 1 && at(metrics.active, last) > 0);
  const isCovered =
    at(times, first) <= period.from && !isCut && !restarts.some((scrape) => scrape > first && scrape <= last);
  return {
    counted: at(failures.least, last) - at(failures.least, first),
    least: Math.max(at(failures.least, last) - at(failures.most, first), 0),
    most: isCovered ? at(failures.most, last) - at(failures.least, first) : Infinity,
  };
}

/** A histogram shows only which bucket a quantile lies in. Servers whose buckets differ share the bounds that all have. */
function quantiles(
  histograms: readonly { metrics: ServerMetrics; buckets: readonly Bucket[] }[],
  period: Period,
  side?: Side,
): Latency['firstToken'] {
  const countAt = (bound: number): number =>
    sum(histograms, ({ metrics, buckets }) => {
      const bucket = buckets.find(({ upTo }) => upTo === bound);
      return bucket ? growthIn(metrics, bucket.counts, period, side) : NaN;
    });
  const bounds = (histograms[0]?.buckets ?? [])
    .map(({ upTo }) => ({ upTo, count: countAt(upTo) }))
    .filter(({ count }) => count >= 0);
  const count = bounds.at(-1)?.count ?? 0;
  const range = (share: number): { above: number; upTo: number | null } => {
    const index = bounds.findIndex((bound) => bound.count >= share * count);
    const { upTo = Infinity } = bounds[index] ?? {};
    return { above: bounds[index - 1]?.upTo ?? 0, upTo: upTo < Infinity ? upTo : null };
  };
  return count > 0 ? { count, median: range(0.5), p95: range(0.95) } : null;
}

export function latencyIn(servers: readonly ServerMetrics[], period: Period, side?: Side): Latency | null {
  const of = (key: 'firstToken' | 'perToken'): Latency['firstToken'] =>
    quantiles(
      servers.flatMap((metrics) => (metrics[key].length > 0 ? { metrics, buckets: metrics[key] } : [])),
      period,
      side,
    );
  const latency = { firstToken: of('firstToken'), perToken: of('perToken') };
  return latency.firstToken || latency.perToken ? latency : null;
}

interface Hicache {
  figures: Omit<NonNullable<NonNullable<WorkerSummary['metrics']>['hicache']>, 'evidence'>;
  logLine: LogLine;
  summary: string;
}

/** Null without HiCache, or where the release does not count hits by tier. */
export function hicacheOf(worker: Worker, log: LogState): Hicache | null {
  const [servers, period] = [metricsOf(worker), reportedPeriod(log)];
  const latest = servers.at(-1);
  const grown = (key: keyof ServerMetrics['cache']): number =>
    sum(servers, (each) => growthIn(each, each.cache[key], period));
  const pools = servers.flatMap(({ cache }) =>
    cache.hostPoolSize.flatMap((size, scrape) => (size > 0 ? { size, used: cache.hostPoolUsed[scrape] ?? 0 } : [])),
  );
  const [fullest] = pools.sort((a, b) => b.used / b.size - a.used / a.size);
  const promptTokens = grown('prompts');
  if (!latest || (!fullest && grown('host') + grown('storage') === 0)) return null;
  const share = (part: number, whole: number): number => Math.round((1000 * part) / whole) / 1000 || 0;
  const figures = {
    promptTokens,
    deviceShare: share(grown('device'), promptTokens),
    hostShare: share(grown('host'), promptTokens),
    storageShare: share(grown('storage'), promptTokens),
    hostPoolTokens: fullest?.size ?? null,
    peakHostPoolUsage: fullest ? share(fullest.used, fullest.size) : null,
  };
  const percent = (part: number): string => `${Number((100 * part).toFixed(1))}%`;
  const pool =
    figures.peakHostPoolUsage === null
      ? ''
      : `, and the host pool was up to ${percent(figures.peakHostPoolUsage)} full`;
  const summary = `${percent(figures.deviceShare)} of prompt tokens were found on the GPU, ${percent(figures.hostShare)} on the host and ${percent(figures.storageShare)} in storage${pool}`;
  return { figures, summary, logLine: latest.cite(scrapesAround(latest, period)[1], 'cache', summary) };
}
