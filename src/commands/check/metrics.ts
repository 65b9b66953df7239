import type { Analysis, Evidence, WorkerSummary } from '../../model/analysis.js';
import type { CurvePoint } from '../../model/speed.js';
import { sum } from '../../util/sum.js';
import { formatNumber } from '../../text/wording.js';

type CitedPeak = { value: number; evidence?: Evidence } | null;
type PeakKey = 'peakQueue' | 'peakBacklogSeconds' | 'peakKvUsage';
export type Phase = 'prefill' | 'decode';

/** What came in a run's busiest minute. */
export interface PeakLoad {
  promptTokens: number;
  requests: number;
}

/** The part of an analysis that the metrics are read from. An old saved one has it too. */
export interface Figures {
  totals: Pick<
    Analysis['totals'],
    'requests' | 'failedRequests' | 'rejectedRequests' | 'prefillBatches' | 'decodeBatches'
  > & { failedAtLeast?: boolean };
  workers: (Pick<WorkerSummary, 'name' | 'restarts' | 'busyPrefillThroughput' | 'busyDecodeThroughput'> &
    Record<PeakKey, CitedPeak>)[];
  load?: PeakLoad;
  /** Lines to cite for figures that are sums or means. */
  lines?: {
    firstFailure?: Evidence;
    lastRequest?: Evidence;
    lastRestart?: Evidence;
    slowest: Record<Phase, Map<string, Evidence>>;
    near: (worker: string, phase: Phase, point: CurvePoint) => Evidence | undefined;
  };
}

export interface Measurement {
  value: number;
  /** The value is only a lower bound. */
  atLeast?: boolean;
  worker?: string;
  evidence?: Evidence;
}

export interface Metric {
  label: string;
  format: (value: number) => string;
  /** Null when the log does not show it, which is not the same as zero. */
  measure: (figures: Figures) => Measurement | null;
  /** What the log lacks in that case. */
  needs: string;
}

function highest({ workers }: Figures, key: PeakKey): Measurement | null {
  const peaks = workers.flatMap((worker) => (worker[key] ? { ...worker[key], worker: worker.name } : []));
  return peaks.sort((a, b) => b.value - a.value)[0] ?? null;
}

function throughput(phase: Phase, needs: string): Metric {
  const key = phase === 'prefill' ? 'busyPrefillThroughput' : 'busyDecodeThroughput';
  return {
    label: `busy ${phase} throughput`,
    format: (value) => `${value < 100 ? value : formatNumber(value)} tokens/s`,
    measure: ({ workers, lines }) =>
      workers
        .flatMap(({ name, [key]: value }) =>
          value === null ? [] : { value, worker: name, evidence: lines?.slowest[phase].get(name) },
        )
        .sort((a, b) => a.value - b.value)[0] ?? null,
    needs,
  };
}

/** Where several workers have a figure, the worst one speaks. */
export const METRICS = {
  backlog: {
    label: 'peak backlog',
    format: (seconds) => `${Number(seconds.toFixed(seconds < 100 ? 2 : 1))} s`,
    measure(figures) {
      const peak = highest(figures, 'peakBacklogSeconds');
      // A queue whose speed is unknown has no backlog figure, and only the idle lines' zero is left.
      const unmeasured = figures.workers.some(
        (worker) => worker.peakBacklogSeconds && worker.peakQueue?.value && worker.busyPrefillThroughput === null,
      );
      return peak?.value === 0 && unmeasured ? null : peak;
    },
    needs: 'Prefill batch lines that show a queue and the speed at which it drains',
  },
  queue: {
    label: 'peak queue',
    format: formatNumber,
    measure: (figures) => highest(figures, 'peakQueue'),
    needs: 'batch lines with #queue-req',
  },
  kvUsage: {
    label: 'peak KV usage',
    format: (value) => `${Number((value * 100).toFixed(2))}%`,
    measure: (figures) => highest(figures, 'peakKvUsage'),
    needs: 'batch lines with token usage',
  },
  prefillThroughput: throughput('prefill', 'Prefill batch lines with work waiting between them'),
  decodeThroughput: throughput('decode', 'consecutive Decode batch lines without a pause'),
  requests: {
    label: 'requests',
    format: formatNumber,
    measure: ({ totals, lines }) =>
      totals.requests > 0 ? { value: totals.requests - totals.rejectedRequests, evidence: lines?.lastRequest } : null,
    needs: "a server's or the router's access lines",
  },
  failedRequests: {
    label: 'failed requests',
    format: formatNumber,
    measure: ({ totals: { requests, failedRequests, rejectedRequests, failedAtLeast }, lines }) =>
      requests + failedRequests > 0
        ? {
            value: Math.min(failedRequests + rejectedRequests, Math.max(requests, failedRequests)),
            atLeast: failedAtLeast,
            evidence: lines?.firstFailure,
          }
        : null,
    needs: "a server's or the router's access lines",
  },
  restarts: {
    label: 'restarts',
    format: formatNumber,
    measure: ({ workers, lines }) =>
      workers.length > 0 ? { value: sum(workers, ({ restarts }) => restarts), evidence: lines?.lastRestart } : null,
    needs: "a server's lines",
  },
} satisfies Record<string, Metric>;
