// What only the servers' metrics show: the latency that callers saw, and HiCache's tiers.
import type { Analysis, Incident, Latency } from '../../../model/analysis.js';
import { describeBucket, describeWaste, LATENCIES, PERIODS } from '../../../print/measured.js';
import { capitalised, formatNumber } from '../../../text/wording.js';
import { cite, code, optionalSection, paragraph, table, type Block, type Section } from '../document/document.js';
import { leftOut, percent } from '../document/wording.js';

const MOST_WORKERS = 20;
const BUCKETS = 'Each range is the bucket of the histogram that the figure lies in';

const ROWS = LATENCIES.flatMap(([key, name]) =>
  (['median', 'p95'] as const).map((quantile) => ({
    title: `${capitalised(name)}, ${quantile}`,
    cell: (latency: Latency | null): string => {
      const bucket = latency?.[key]?.[quantile];
      return bucket ? describeBucket(bucket) : '';
    },
  })),
);

export function latencyBlocks({ impact }: Incident): Block[] {
  const { measured } = impact;
  if (!measured) return [];
  const waste = describeWaste(impact);
  const rows = ROWS.map(({ title, cell }) => [title, ...PERIODS.map((period) => cell(measured.latency[period]))]);
  const known = rows.filter((row) => row.slice(1).some(Boolean));
  return [
    ...(waste ? [paragraph(`By the metrics, ${waste}, such as those of callers who had left.`)] : []),
    ...table(['Latency', ...PERIODS.map(capitalised)], known),
    paragraph(
      known.length > 0 ? `${BUCKETS}. A caller who left before a first token is in none. ` : '',
      ...measured.evidence.map((each, index) => [index === 0 ? 'The queries are in the appendix: ' : ', ', cite(each)]),
      '.',
    ),
  ];
}

/** For a report without an incident. */
export function latencySection({ workers }: Analysis): Section[] {
  const rows = workers.flatMap(({ name, metrics }) =>
    metrics?.latency ? [[code(name), ...ROWS.map(({ cell }) => cell(metrics.latency))]] : [],
  );
  return optionalSection(
    'Latency',
    table(['Worker', ...ROWS.map(({ title }) => title)], rows.slice(0, MOST_WORKERS)),
    leftOut(rows.length, MOST_WORKERS, 'worker'),
    rows.length > 0 ? paragraph(`From the metrics. ${BUCKETS}.`) : [],
  );
}

export function hicacheSection({ workers }: Analysis): Section[] {
  const rows = workers.flatMap(({ name, metrics }) => {
    if (!metrics?.hicache) return [];
    const { deviceShare, hostShare, storageShare, hostPoolTokens, peakHostPoolUsage, evidence } = metrics.hicache;
    const pool = hostPoolTokens
      ? `up to ${percent(peakHostPoolUsage ?? 0)} of ${formatNumber(hostPoolTokens)} tokens`
      : '';
    return [[code(name), ...[deviceShare, hostShare, storageShare].map(percent), pool, cite(evidence)]];
  });
  return optionalSection(
    'HiCache',
    rows.length > 0 ? paragraph('The share of prompt tokens that each tier had cached.') : [],
    table(['Worker', 'GPU', 'Host', 'Storage', 'Host pool in use', 'Source'], rows.slice(0, MOST_WORKERS)),
    leftOut(rows.length, MOST_WORKERS, 'worker'),
  );
}
