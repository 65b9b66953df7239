import type { Analysis } from '../../model/analysis.js';
import type { LogState } from '../../model/observed.js';
import { compareRunSpeeds } from '../../speed/compare.js';

import { isoTime } from '../../time/zone.js';
import { numberSetting } from '../../track/history/config.js';
import { latencyIn, metricsOf, reportedPeriod } from '../../track/history/metrics.js';

import { byScheduler, figuresOf, unequalRanks } from './figures.js';
import type { Ledger, Period } from './ledger.js';
import { limitOf, settingFor } from './limit.js';
import { countMissingRanks } from './missing-ranks.js';
import { changesIn, partsOf } from './parts.js';
import type { Speed } from './schema.js';
import { totalOf } from '../../track/load/tally.js';

/** The first line has no interval before it, and one or two intervals may be a warm-up. */
const FEWEST_DECODE_LINES = 5;
/** Of a crash loop, the latest are listed. */
const MOST_PARTS = 50;

function needsOf(log: LogState, periods: readonly Period[]): string | null {
  const { decodeLines, timedTokens } = totalOf(periods);
  if (decodeLines >= FEWEST_DECODE_LINES)
    return timedTokens > 0
      ? null
      : 'The server idled between all its decode lines, so none shows the time of a step. Send longer answers or more requests at once, or lower --decode-log-interval.';
  const cure =
    periods.length > 0 && periods.every(({ worker }) => worker.role === 'prefill')
      ? "This is a prefill worker: add the decode worker's log."
      : `${log.window ? 'Widen --since and --until, or give' : 'Give'} a log of the server under load, at --log-level info. It prints one every 40 steps (--decode-log-interval).`;
  return `Speed needs at least ${FEWEST_DECODE_LINES} "Decode batch" lines, and there ${decodeLines === 1 ? 'is' : 'are'} ${decodeLines}. ${cure}`;
}

/** For how long a queue stood, on the scheduler that had one longest. */
function queuedSeconds(periods: readonly Period[]): number {
  return byScheduler(periods).reduce((most, own) => Math.max(most, totalOf(own).queuedSeconds), 0);
}

export function speedOf(
  log: LogState,
  analysis: Analysis,
  ledger: Ledger,
  baseline?: Parameters<typeof compareRunSpeeds>[0],
): Speed {
  const periods = ledger.periods(log);
  const missingRanks = countMissingRanks(periods);
  const figures = figuresOf(periods);
  // Where even the shortest step is longer than a token took, the steps hold idle time.
  const longestStep = 2 * (figures.tpotMs ?? Infinity) * (figures.acceptLength ?? 1);
  const needs = needsOf(log, periods);
  const found = partsOf(periods).slice(-MOST_PARTS);
  const parts = (found.length > 1 ? found : [{ begins: 'start' as const, periods }]).map((part) => ({
    ...part,
    limit: limitOf(log, part.periods),
    queued: queuedSeconds(part.periods),
  }));
  const limit =
    parts.filter((part) => part.limit?.evidence).sort((a, b) => b.queued - a.queued)[0]?.limit ??
    (parts.length > 1 ? limitOf(log, periods) : parts[0]?.limit);
  const waitedFor: Speed['waitedFor'] = {};
  for (const { limit: own, queued } of parts)
    if (own?.evidence && queued > 0) waitedFor[own.resource] = (waitedFor[own.resource] ?? 0) + queued;
  return {
    schemaVersion: 1,
    needs,
    ...figures,
    ...(needs && { tpotMs: null, outputTokensPerSecond: null, time: null }),
    latency:
      latencyIn(log.workers.filter(({ role }) => role !== 'prefill').flatMap(metricsOf), reportedPeriod(log)) ??
      undefined,
    limit: !limit || (needs && !limit.evidence) ? 'unknown' : limit.resource,
    limitWorker: limit?.evidence ? limit.worker.name : null,
    evidence: limit?.evidence ?? null,
    action: limit ? settingFor(log, analysis, limit) : null,
    waitedFor,
    steps: analysis.workers.flatMap(({ name, speed, config }) =>
      speed?.decode.some(({ ms }) => ms <= longestStep)
        ? {
            worker: name,
            schedulers: speed.schedulers,
            largestGraph:
              numberSetting(config, 'cuda_graph_max_bs_decode') ?? numberSetting(config, 'cuda_graph_max_bs') ?? null,
            points: speed.decode,
          }
        : [],
    ),
    missingRanks,
    unequalRanks: unequalRanks(periods),
    speedChanges: changesIn(periods).map((change) => ({ ...change, time: isoTime(change.time) })),
    parts:
      parts.length > 1
        ? parts.map((part) => ({
            begins: part.begins,
            ...figuresOf(part.periods),
            limit: part.limit?.resource ?? 'unknown',
          }))
        : [],
    comparison: baseline ? compareRunSpeeds(baseline, analysis) : null,
    clock: analysis.clock,
    sources: analysis.sources,
  };
}
