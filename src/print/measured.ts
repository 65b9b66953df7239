// The wording for what the servers' metrics measured.
import type { Incident, Latency } from '../model/analysis.js';
import { formatNumber } from '../text/wording.js';

type Quantiles = NonNullable<Latency['firstToken']>;

export const LATENCIES = [
  ['firstToken', 'first token'],
  ['perToken', 'each further token'],
] as const;
export const PERIODS = ['before', 'during', 'after'] as const;

/** A bucket, as `20–40 s`, `60–80 ms` or `over 400 s`. */
export function describeBucket({ above, upTo }: Quantiles['median']): string {
  const inMs = (upTo ?? Infinity) < 1;
  const [low, high] = [above, upTo ?? NaN].map((seconds) => (inMs ? Math.round(1000 * seconds) : seconds));
  return `${upTo === null ? `over ${low}` : above === 0 ? `up to ${high}` : `${low}–${high}`} ${inMs ? 'ms' : 's'}`;
}

export function describeQuantiles({ median, p95 }: Quantiles): string {
  return `median ${describeBucket(median)}, p95 ${describeBucket(p95)}`;
}

/** Where the count is from, and the other witness's where that differs. Empty without metrics. */
export function describeWitnesses({ measured, failedRequests }: Incident['impact']): string {
  if (!measured || measured.failedRequests === null) return '';
  if (measured.failedRequests !== failedRequests)
    return `, by the log (the metrics count ${measured.exact ? '' : 'at least '}${formatNumber(measured.failedRequests)})`;
  const logged = measured.loggedRequests;
  return `, by the metrics${logged > 0 && logged !== failedRequests ? ` (the log has lines for ${formatNumber(logged)})` : ''}`;
}

export function describeWaste({ measured }: Incident['impact']): string {
  const share = measured?.wastedDecodeShare;
  return share ? `${Math.round(100 * share)}% of decode's work went to answers that were not completed` : '';
}

/** One line for each kind of latency, at p95. */
export function describeLatency({ measured }: Incident['impact']): string[] {
  return LATENCIES.flatMap(([key, name]) => {
    const periods = PERIODS.flatMap((period) => {
      const p95 = measured?.latency[period]?.[key]?.p95;
      return p95 ? `${describeBucket(p95)} ${period}` : [];
    });
    return periods.length > 0 ? `p95 ${name.replace('each further', 'per')}: ${periods.join(', ')}` : [];
  });
}
