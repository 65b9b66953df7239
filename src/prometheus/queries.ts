// SGLang's metrics, and the PromQL that asks for them. The names are from observability/metrics_collector.py.
import type { Citable } from '../model/metrics.js';
import { UsageError } from '../util/errors.js';

/** The labels that tell servers apart. Which of them a series has depends on the scrape's configuration. */
export const POD_LABELS = ['pod', 'pod_name', 'kubernetes_pod_name'];
export const HOST_LABELS = ['node', 'host', 'hostname'];
export const TARGET_LABELS = ['cluster', 'job', 'namespace', 'instance', ...POD_LABELS, ...HOST_LABELS];

/** Every release has it, from its first batch on. With priority scheduling, the total has no priority. */
const RUNNING = ['num_running_reqs', 'priority=""'] as const;
const INFERENCE =
  'method="POST",endpoint=~"/generate|/v1/(chat/completions|completions|embeddings|responses|messages)"';

interface Metric {
  /** Without its prefix. A pattern, where releases differ. */
  name: string;
  where?: string;
  /** Labels to keep apart. Their series appear when first used, so each has its own resets. */
  by?: string;
}

/** Each rank of a scheduler may repeat these, so the highest is taken and not the sum. */
const SCHEDULER_METRICS = {
  running: { name: RUNNING[0], where: RUNNING[1] },
  queue: { name: 'num_queue_reqs', where: 'priority=""' },
  // A worker exports the other side's queues as 0.
  handshakeQueue: { name: 'num_(prefill_bootstrap|prefill_prealloc|decode_prealloc)_queue_reqs', where: 'priority=""' },
  transferQueue: { name: 'num_(prefill_infl?ight|decode_transfer)_queue_reqs', where: 'priority=""' },
  kvUsage: { name: 'token_usage' },
  usedTokens: { name: 'num_used_tokens' },
  acceptLength: { name: 'spec_accept_length' },
  tokens: { name: 'realtime_tokens_total', by: 'mode' },
  passes: { name: 'cuda_graph_passes_total', by: 'mode' },
  started: { name: 'queue_time_seconds_count' },
  hostPoolUsed: { name: 'hicache_host_used_tokens' },
  hostPoolSize: { name: 'hicache_host_total_tokens' },
  // Only its presence counts: it came with v0.5.10.
  fullUsage: { name: 'full_token_usage' },
} satisfies Record<string, Metric>;

const SERVER_METRICS = {
  arrived: { name: 'http_requests_total', where: INFERENCE, by: 'endpoint' },
  active: { name: 'http_requests_active', where: INFERENCE },
  replies: { name: 'http_responses_total', where: `${INFERENCE},status_code!~"[23].."`, by: 'status_code' },
  completed: { name: 'num_requests_total', by: 'is_streaming' },
  aborted: { name: 'num_aborted_requests_total' },
  deliveredTokens: { name: 'generation_tokens_total', by: 'is_streaming' },
  promptTokens: { name: 'prompt_tokens_total', by: 'is_streaming' },
  cachedTokens: { name: 'cached_tokens_total', by: 'cache_source' },
  firstToken: { name: 'time_to_first_token_seconds_bucket', by: 'le' },
  perToken: { name: 'inter_token_latency_seconds_bucket', by: 'le' },
} satisfies Record<string, Metric>;

export type MetricKey = keyof typeof SCHEDULER_METRICS | keyof typeof SERVER_METRICS | 'scraped';

/** Newer client libraries turn the colon into an underscore. */
function select(name: string, ...matchers: (string | undefined)[]): string {
  return `{${[`__name__=~"sglang[:_]${name}"`, ...matchers].filter(Boolean).join(',')}}`;
}

const grouped = (operator: string, labels: (string | undefined)[], series: string): string =>
  `${operator} by (${[...TARGET_LABELS, ...labels].filter(Boolean).join(',')}) (${series})`;

/** For each rank of each server, how many series it had in each step. More than one is another server's, or a copy. */
export function presenceQuery(match: string, step: number): string {
  const seen = `count_over_time(${select(...RUNNING, match)}[${step}s])`;
  return grouped('count', ['engine_type', 'dp_rank', 'tp_rank', 'pp_rank'], seen);
}

export function queriesFor(match: string): [MetricKey, string][] {
  const each = (metrics: Record<string, Metric>, operator: string, rank?: string): [MetricKey, string][] =>
    Object.entries(metrics).map(([key, { name, where, by }]) => [
      key as MetricKey,
      grouped(operator, [rank, by], select(name, where, match)),
    ]);
  return [
    // A step repeats the last scrape for up to five minutes, so this says which steps are new, and their true time.
    ['scraped', grouped('max', [], `timestamp(${select(...RUNNING, match)})`)],
    ...each(SCHEDULER_METRICS, 'max', 'dp_rank'),
    ...each(SERVER_METRICS, 'sum'),
  ];
}

export const failedScrapesQuery = (selector: string): string => `up{${selector}} == 0`;

/** A query to paste, which shows the series behind a claim. */
export function citedQuery(what: Citable, selector: string): string {
  const any = (...names: string[]): string => select(`(${names.join('|')})`, selector);
  const total = (name: string, where?: string): string => `sum(${select(name, where, selector)})`;
  return {
    load: any('num_running_reqs', 'num_queue_reqs', 'token_usage', 'realtime_tokens_total'),
    failures: `${total('http_requests_total', INFERENCE)} - ${total('http_requests_active', INFERENCE)} - ${total('num_requests_total')}`,
    replies: any('http_requests_total', 'http_responses_total', 'num_requests_total', 'queue_time_seconds_count'),
    latency: any('time_to_first_token_seconds_bucket', 'inter_token_latency_seconds_bucket'),
    cache: any('cached_tokens_total', 'prompt_tokens_total', 'hicache_host_used_tokens', 'hicache_host_total_tokens'),
  }[what];
}

/** PromQL's strings take JSON's escapes. */
export const equals = (label: string, value: string): string => `${label}=${JSON.stringify(value)}`;

const MATCHER = /\s*([A-Za-z_]\w*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.:/*|-]+)\s*(?:,|$)/gy;

/** A shell takes the quotes off a value, and people paste the braces with it. */
export function parseMatchers(text: string): string {
  const inner = text.trim().replace(/^\{(.*)\}$/, '$1');
  const found = [...inner.matchAll(MATCHER)];
  if (found.length === 0 || found.map(([whole]) => whole).join('') !== inner)
    throw new UsageError(
      `--prometheus-match takes label matchers in straight quotes, as in 'job="sglang",pod=~"llm-.*"'.`,
    );
  return found
    .map(([, label, test, value = '']) => `${label}${test}${/^["']/.test(value) ? value : `"${value}"`}`)
    .join(',');
}
