import type { WorkerSummary } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import { SERIES, type LogState, type Peak, type Reading, type Worker } from '../model/observed.js';
import type { Finding } from '../model/finding.js';
import { printable } from '../privacy/safe-text.js';
import { speedChanges } from '../speed/changes.js';
import { reportedCurve } from '../speed/curve.js';
import { setupOf } from '../speed/setup.js';
import { compareNames } from '../text/wording.js';
import { isoTime } from '../time/zone.js';
import { changedFlags } from '../track/history/config.js';
import { cameUp, latestConfig, quoteSettings } from '../track/history/history.js';
import { metricsOf } from '../track/history/metrics.js';
import { schedulerOf } from '../track/load/rank-state.js';
import { toEvidence } from './evidence.js';
import { healthChanges } from './health.js';
import { summariseMetrics } from './measured.js';

function rounded(value: number): number | null {
  const hundredths = Math.round(value * 100);
  // 133.497 must not become 133.5, which would be shown as 134 beside a sentence that says 133.
  const overshoots = value > 1 && Math.round(hundredths / 100) > Math.round(value);
  return Number.isFinite(value) ? (hundredths - Number(overshoots)) / 100 : null;
}

function peakOf(peak: Peak | null): WorkerSummary['peakQueue'] {
  const value = rounded(peak?.value ?? NaN);
  return peak && value !== null ? { value, evidence: toEvidence(peak.logLine) } : null;
}

function configChanges({ runs }: Worker): WorkerSummary['configChanges'] {
  const configured = runs.filter(({ config }) => config);
  return configured.slice(1).flatMap((run, index) => {
    const flags = changedFlags(configured[index]?.config ?? {}, run.config ?? {});
    const [logLine] = quoteSettings(
      run,
      flags.map(({ key }) => key),
    );
    return logLine && flags.length > 0
      ? [
          {
            time: isoTime(timeOf(logLine)),
            evidence: toEvidence(logLine),
            flags: flags.map(({ flag, from, to }) => ({ flag, from, to })),
          },
        ]
      : [];
  });
}

function latestOf(readings: readonly Reading[]): WorkerSummary['latest'] {
  if (readings.length === 0) return null;
  const known = (pick: (reading: Reading) => number): number[] => readings.map(pick).filter(Number.isFinite);
  const sum = (pick: (reading: Reading) => number): number | null =>
    known(pick).length > 0 ? rounded(known(pick).reduce((a, b) => a + b)) : null;
  const most = (pick: (reading: Reading) => number): number | null => rounded(Math.max(...known(pick)));
  return {
    time: isoTime(Math.max(...readings.map(({ logLine }) => timeOf(logLine)))),
    backlogSeconds: most(({ backlogSeconds }) => backlogSeconds),
    pendingTokens: sum(({ waitingTokens }) => waitingTokens),
    queue: sum(({ batch }) => batch.queue),
    handshakeQueue: sum(({ batch }) => batch.handshakeQueue),
    transferQueue: sum(({ batch }) => batch.transferQueue),
    running: sum(({ batch }) => batch.running),
    kvUsage: most(({ batch }) => batch.kvUsage),
  };
}

function seriesOf({ series }: Worker): WorkerSummary['series'] {
  const rows = series.rows();
  const raw = (name: (typeof SERIES)[number]): number[] =>
    rows.map(({ values }) => values[SERIES.indexOf(name)] ?? NaN);
  const column = (name: (typeof SERIES)[number]): (number | null)[] => raw(name).map(rounded);
  const computed = raw('newTokens');
  const timed = raw('timedTokens');
  return {
    stepSeconds: series.stepMs / 1000,
    time: rows.map(({ time }) => time / 1000),
    backlogSeconds: column('backlogSeconds'),
    queue: column('queue'),
    handshakeQueue: column('handshakeQueue'),
    transferQueue: column('transferQueue'),
    prefillThroughput: column('prefillThroughput'),
    decodeThroughput: column('decodeThroughput'),
    msPerToken: raw('runningSeconds').map((seconds, index) => rounded((1000 * seconds) / (timed[index] ?? NaN))),
    kvUsage: column('kvUsage'),
    cacheHitShare: raw('cachedTokens').map((cached, index) => rounded(cached / (cached + (computed[index] ?? NaN)))),
    failures: column('failures'),
  };
}

function speedChangeOf(worker: Worker): WorkerSummary['speedChange'] {
  const changes = speedChanges(worker).filter(({ later }) => later.some(({ outside }) => !outside));
  const change = changes.findLast(({ comparison }) => comparison.verdict === 'slower') ?? changes.at(-1);
  return change ? { time: isoTime(change.time), before: change.before, after: change.after } : null;
}

export function summariseWorker(
  worker: Worker,
  log: LogState,
  findings: readonly Finding[],
  withSeries: boolean,
): WorkerSummary {
  const { stats, role } = worker;
  const changes = healthChanges(worker, findings);
  const run = worker.runs.at(-1);
  const configured = worker.runs.findLast(({ config }) => config);
  const metrics = metricsOf(worker).length > 0 ? summariseMetrics(worker, log) : undefined;
  const plainServer = role === 'unknown' && stats.prefillBatches > 0 && stats.decodeBatches > 0;
  return {
    name: worker.name,
    host: printable(worker.host) || null,
    role: plainServer ? 'unified' : role === 'host' ? 'unknown' : role,
    ranks: [...worker.ranks].sort(compareNames),
    schedulers: Math.max(new Set(worker.accounts.map(({ rank }) => schedulerOf(rank))).size, 1),
    health: changes.at(-1)?.health ?? (stats.requests > 0 ? 'serving' : 'unknown'),
    healthChanges: changes,
    lastLine: isoTime(timeOf(worker.lastLine)),
    lastWords: run?.lastWords && !cameUp(run) ? toEvidence(run.lastWords) : null,
    config: latestConfig(worker),
    configChanges: configChanges(worker),
    restarts: stats.restarts,
    prefillBatches: stats.prefillBatches,
    decodeBatches: stats.decodeBatches,
    requests: stats.requests,
    failedRequests: Math.max(worker.loggedFailures, (metrics?.failedRequests ?? 0) - stats.rejectedRequests),
    promptTokens: stats.newTokens + stats.cachedTokens,
    peakQueue: peakOf(stats.peakQueue),
    peakBacklogSeconds: stats.prefillBatches > 0 ? peakOf(stats.peakBacklog) : null,
    peakKvUsage: peakOf(stats.peakKvUsage),
    busyPrefillThroughput: rounded(stats.busyPrefillTokens / stats.busyPrefillSeconds),
    busyDecodeThroughput: rounded(stats.busyDecodeRateSum / stats.busyDecodeLines),
    cacheHitShare: rounded(stats.cachedTokens / (stats.cachedTokens + stats.newTokens)),
    speed: reportedCurve(worker),
    speedChange: speedChangeOf(worker),
    setup: configured ? setupOf(worker, configured) : null,
    latest: latestOf(worker.latest()),
    ...(metrics && { metrics }),
    ...(withSeries ? { series: seriesOf(worker) } : {}),
  };
}
