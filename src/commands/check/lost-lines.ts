import type { Result } from '../../analysis/gate/report.js';
import { skippedLines } from '../../analysis/print/phrases.js';
import type { Analysis } from '../../model/analysis.js';
import { plural } from '../../text/wording.js';

/** Upper limits on a peak. A mean or a minimum that holds on part of the lines is not undone by the rest. */
const PEAKS = ['max-backlog', 'max-queue', 'max-kv-usage', 'baseline-backlog'];
/** Upper limits on a count, to which each lost line can add one. */
const COUNTS = ['max-failed-requests', 'max-restarts'];

/** A budget that passed only on the lines that journald kept, or that SGLang printed, has not been shown to hold. */
export function doubtForLostLines(result: Result, { notes, totals }: Analysis): Result {
  if (result.id === 'max-failed-requests' && result.status === 'passed' && totals.failedAtLeast) {
    const message = `${result.message}, but that count is a lower bound: more requests may have failed without a line.`;
    return { ...result, status: 'inconclusive', message };
  }
  const note = notes.find(({ id }) => id === 'suppressed-messages');
  if (!note || result.status !== 'passed') return result;
  const lost = Number(/suppressed ([\d,]+)/.exec(note.text)?.[1]?.replaceAll(',', '') ?? Infinity);
  const { id, observed = 0, limit = 0, message } = result;
  const depends = PEAKS.includes(id) || (COUNTS.includes(id) && observed + lost > limit);
  return depends
    ? { ...result, status: 'inconclusive', message: `${message}, but only in the lines that remain. ${note.text}` }
    : result;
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
