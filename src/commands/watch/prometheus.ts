import { Counter, Gauge, Registry } from 'prom-client';
import { describeRestart } from '../../print/phrases.js';
import type { Health, Incident } from '../../model/analysis.js';
import type { WatchedWorker, WatchStatus } from './status.js';

const HEALTHS: readonly Health[] = ['starting', 'serving', 'saturated', 'down', 'stopped', 'unknown'];

/** A name that ends in `_total` is a counter. A figure that the log does not give has no series. */
const PER_WORKER: [name: string, help: string, value: (worker: WatchedWorker) => number | null | undefined][] = [
  ['worker_silent', '1 while a worker that had work waiting prints no batch.', (w) => Number(w.silent)],
  ['worker_last_line_age_seconds', "Time since the worker's last line.", (w) => w.lastLineAgeSeconds],
  ['backlog_seconds', "Waiting prefill work, at the worker's own busy speed.", (w) => w.latest?.backlogSeconds],
  ['pending_tokens', 'Prompt tokens waiting for prefill.', (w) => w.latest?.pendingTokens],
  ['queued_requests', 'Requests in the waiting queue.', (w) => w.latest?.queue],
  ['handshake_queue_requests', 'Requests waiting for the PD handshake.', (w) => w.latest?.handshakeQueue],
  ['transfer_queue_requests', 'Requests whose KV transfer is not finished.', (w) => w.latest?.transferQueue],
  ['running_requests', 'Requests being decoded.', (w) => w.latest?.running],
  ['kv_usage_ratio', 'Share of the fullest KV pool in use.', (w) => w.latest?.kvUsage],
  ['prefix_cache_hit_ratio', 'Cached share of prompt tokens over the last 15 minutes.', (w) => w.recentCacheHitShare],
  ['prefill_computed_tokens_total', 'Prompt tokens computed.', (w) => w.newTokens],
  ['prefill_cached_tokens_total', 'Prompt tokens taken from the prefix cache.', (w) => w.cachedTokens],
  ['decode_request_seconds_total', 'Time that running requests waited for the timed tokens.', (w) => w.runningSeconds],
  ['decode_timed_tokens_total', 'Output tokens whose time the log shows.', (w) => w.timedTokens],
  ['requests_total', 'Inference requests with an access line.', (w) => w.requests],
  [
    'failed_requests_total',
    'Failed requests, each counted once however many ranks report it.',
    (w) => w.failedRequests,
  ],
  ['restarts_total', 'Restarts of the worker.', (w) => w.restarts],
];

type Sample = [labels: Record<string, string>, value: number];

/** One sample for each worker and cause, from the latest such incident. */
function adviceOn(incidents: readonly Incident[]): Sample[] {
  const latest = new Map(
    incidents.map((incident) => [`${incident.rootCause.id} ${incident.rootCause.worker}`, incident]),
  );
  return [...latest.values()].map((incident) => {
    const { worker, id, title } = incident.rootCause;
    const [action, restart] = [incident.actions[0]?.text ?? '', describeRestart(incident)];
    const [team, runbook] = [incident.team?.advice ?? '', incident.team?.runbook ?? ''];
    return [{ worker, cause: id, title, action, restart, team, runbook }, 1];
  });
}

/** Built anew for each scrape, so that no series outlives its worker. */
export function prometheusRegistry(status: WatchStatus, ids: { causes: string[]; warnings: string[] }): Registry {
  const registry = new Registry();
  const add = (name: string, help: string, samples: Sample[]): void => {
    const [first] = samples;
    if (!first) return;
    const settings = { name: `sgltriage_${name}`, help, labelNames: Object.keys(first[0]), registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    for (const [labels, value] of samples) metric.inc(labels, value);
  };
  const labelsOf = ({ name, role }: WatchedWorker): Sample[0] => ({ worker: name, role });
  const byCause = (all: string[], active: string[]): Sample[] =>
    [...new Set(all)].map((cause) => [{ cause }, active.filter((id) => id === cause).length]);
  const { workers, incidents, warnings } = status;

  add('lines_total', 'Log lines read.', [[{}, status.lines]]);
  add('last_line_age_seconds', 'Time since a line last arrived from any input.', [[{}, status.lastLineAgeSeconds]]);
  add('replaying', '1 while old lines are being read. Workers and incidents have no series meanwhile.', [
    [{}, Number(status.replaying)],
  ]);
  // A scrape in the middle of the past would fire its alerts again, and see a week's restarts within seconds.
  if (status.replaying) return registry;

  add(
    'worker_health',
    "1 for the worker's present health, 0 for the others.",
    workers.flatMap((worker) =>
      HEALTHS.map((health): Sample => [{ ...labelsOf(worker), health }, Number(worker.health === health)]),
    ),
  );
  for (const [name, help, pick] of PER_WORKER) {
    const samples = workers.map((worker): Sample => [labelsOf(worker), pick(worker) ?? NaN]);
    add(
      name,
      help,
      samples.filter(([, value]) => Number.isFinite(value) && value >= 0),
    );
  }
  const causes = incidents.map(({ rootCause }) => rootCause.id);
  const warned = warnings.map(({ id }) => id);
  add('incident_active', 'Incidents that have not recovered, by root cause.', byCause(ids.causes, causes));
  add('incident_info', '1 for each worker and root cause with an open incident, and what to do.', adviceOn(incidents));
  add('warning_active', 'Open warnings, by id.', byCause(ids.warnings, warned));
  add('incidents_total', 'Incidents opened.', [[{}, status.incidentsOpened]]);
  return registry;
}
