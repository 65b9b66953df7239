// A refused request fails on the worker that refused it, whatever its peers log later.
import type { WorkerSummary } from '../model/analysis.js';
import type { Finding, Problem } from '../model/finding.js';
import { refusedInStream } from '../rules/errors/statuses.js';

/** Requests to add to a worker's failures, or to take from them. */
export interface Correction {
  finding: Finding;
  requests: number;
}

export function failureCorrections(harmless: readonly Problem[]): Correction[] {
  return harmless.flatMap(({ root, findings }) => {
    if (refusedInStream(root) === 0) return [];
    return findings.map((finding) => ({
      finding,
      requests: refusedInStream(finding) - (finding.worker === root.worker ? 0 : (finding.match?.transfers ?? 0)),
    }));
  });
}

/** Prefill and decode can both refuse one request, so the sides are compared and not added. */
export function refusedRequests(corrections: readonly Correction[]): number {
  const at = (...roles: string[]): number =>
    corrections
      .filter(({ finding }) => roles.includes(finding.worker.role))
      .reduce((sum, { requests }) => sum + Math.max(requests, 0), 0);
  return at('unified', 'unknown') + Math.max(at('prefill'), at('decode'));
}

/** The index of the step that holds a time. A step without a batch line has no row, and is given one. */
function stepAt(series: NonNullable<WorkerSummary['series']>, seconds: number): number {
  const { time, stepSeconds, ...columns } = series;
  const last = time.findLastIndex((start) => start <= seconds);
  if (seconds < (time[last] ?? -Infinity) + stepSeconds) return last;
  time.splice(last + 1, 0, Math.floor(seconds / stepSeconds) * stepSeconds);
  for (const column of Object.values(columns)) column.splice(last + 1, 0, null);
  return last + 1;
}

export function correctFailures(summary: WorkerSummary, corrections: readonly Correction[]): WorkerSummary {
  const { series } = summary;
  for (const { finding, requests } of corrections) {
    if (finding.worker.name !== summary.name || requests === 0) continue;
    summary.failedRequests = Math.max(summary.failedRequests + requests, 0);
    if (!series || finding.begin < 0) continue;
    const first = stepAt(series, finding.begin / 1000);
    // What is taken away can lie in several steps.
    for (let at = first, left = requests; left !== 0 && at < series.time.length; at++) {
      if (at > first && 1000 * (series.time[at] as number) > finding.end) break;
      const before = series.failures[at] ?? 0;
      const after = Math.max(before + left, 0);
      series.failures[at] = after || null;
      left -= after - before;
    }
  }
  return summary;
}
