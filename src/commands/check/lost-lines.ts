import type { Result } from '../../gate/report.js';
import { skippedLines } from '../../print/phrases.js';
import type { Analysis } from '../../model/analysis.js';
import { plural } from '../../text/wording.js';

/** A budget that passed only on the failures that left a line has not been shown to hold. */
export function doubtForLostLines(result: Result, { totals }: Analysis): Result {
  if (result.id !== 'max-failed-requests' || result.status !== 'passed' || !totals.failedAtLeast) return result;
  const message = `${result.message}, but that count is a lower bound: more requests may have failed without a line.`;
  return { ...result, status: 'inconclusive', message };
}

/**
 * Of a store, only the lines around trouble may have been fetched. They can show that an upper limit was broken, or
 * that there were enough requests, and no more: a mean over them is no mean over the run.
 */
export function doubtForSkippedLines(result: Result, analysis: Analysis): Result {
  const skipped = skippedLines(analysis);
  const { id, status, message } = result;
  const isUpperLimit = id.startsWith('max-') || id === 'baseline-backlog';
  const stands = status === 'passed' ? id === 'min-requests' : status !== 'failed' || isUpperLimit;
  if (skipped === 0 || stands) return result;
  const doubt = `but only in the lines that were fetched: ${plural(skipped, 'line')} skipped. Add --store-all.`;
  return { ...result, status: 'inconclusive', message: `${message}, ${doubt}` };
}
