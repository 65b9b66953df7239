// What was counted but not kept, in a log with too many findings.
import { LIMITS } from '../model/limits.js';
import type { Analysis } from '../model/analysis.js';
import { timeOf } from '../model/entry.js';
import type { LogState } from '../model/observed.js';
import type { Problem } from '../model/finding.js';
import { countFailedRequests } from '../rules/findings/findings.js';
import { formatDuration, formatNumber, listed, plural } from '../text/wording.js';

export function unlistedTotals({ unlisted, matches }: LogState): Analysis['unlisted'] {
  return (
    unlisted && {
      crashes: unlisted.crashes,
      downSeconds: Math.round(unlisted.downMs / 1000),
      failedRequests: countFailedRequests([...matches, ...unlisted.matches]) - countFailedRequests(matches),
    }
  );
}

export function unlistedNote(log: LogState): Analysis['notes'] {
  const totals = unlistedTotals(log);
  if (!totals) return [];
  const { crashes, downSeconds, failedRequests } = totals;
  const parts = [
    ...(crashes > 0 ? [`${plural(crashes, 'more crash', 'more crashes')} (${formatDuration(downSeconds)} down)`] : []),
    ...(failedRequests > 0 ? [plural(failedRequests, 'more failed request')] : []),
  ];
  const fate = parts.length > 0 ? `${listed(parts)} are counted but not listed` : 'older, lighter ones were dropped';
  const limit = formatNumber(LIMITS.matches);
  return [
    { id: 'finding-limit', text: `More than the limit of ${limit} findings: ${fate}. Narrow the time with --since.` },
  ];
}

/** Whether some of the requests that are only counted may be this problem's. */
export function mayLackRequests({ log, findings, begin, end }: Problem): boolean {
  return (log.unlisted?.matches ?? []).some(
    ({ requests, worker, matcher, first, last }) =>
      requests > 0 &&
      timeOf(first) <= end &&
      timeOf(last) >= begin &&
      findings.some(({ match }) => match?.matcher === matcher && match.worker.parts.includes(worker)),
  );
}
