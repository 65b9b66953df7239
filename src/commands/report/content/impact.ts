import type { Analysis, Incident, WorkerSummary } from '../../../model/analysis.js';
import { capitalised, formatDuration, formatNumber, plural } from '../../../text/wording.js';
import { code, paragraph, section, table, type Section, type Text } from '../document/document.js';
import { leftOut, percent } from '../document/wording.js';
import { describeWitnesses } from '../../../print/measured.js';
import { latencyBlocks } from './measured.js';
import { howManyFailed } from './narrative.js';
import { skippedLines } from '../../../print/phrases.js';

const MOST_WORKERS = 20;

function saturatedSeconds(worker: WorkerSummary | undefined, { start, end, recovery }: Incident): number {
  if (!worker || !start || !end) return 0;
  const [from, to] = [Date.parse(start), Math.max(Date.parse(end), Date.parse(recovery?.time ?? end))];
  return worker.healthChanges.reduce((sum, { health, time }, index) => {
    if (health !== 'saturated' || !time) return sum;
    const until = Date.parse(worker.healthChanges[index + 1]?.time ?? end);
    return sum + Math.max(0, Math.min(until, to) - Math.max(Date.parse(time), from)) / 1000;
  }, 0);
}

/** A request that got no reply has no access line, so a log with such failures has no sure denominator. */
function describeShare({ impact }: Incident, analysis: Analysis, unlogged: number): string {
  const { totals } = analysis;
  const { failedRequests, estimatedFailedRequests, atLeast } = impact;
  if (failedRequests === 0) return '';
  const { requests, exact, failedRequests: measured } = impact.measured ?? {};
  if (requests && measured === failedRequests)
    return ` ${exact ? 'That is' : 'Those counted are'} ${percent(failedRequests / requests)} of the ${plural(requests, 'request')} of that time.`;
  if (skippedLines(analysis) > 0) return ' Only a part of the log was fetched, so no share is given.';
  const failures = Math.max(totals.failedRequests, failedRequests);
  if (totals.requests === 0) return ' The log does not show how many requests were made, so no share is given.';
  if (failures > totals.requests)
    return ` The log's ${formatNumber(failures)} failures exceed the ${plural(totals.requests, 'request')} with an access line, so no share is given.`;
  if (failures === totals.requests || estimatedFailedRequests !== null || (atLeast && unlogged > 0))
    return ' The log does not show all the requests that were made, so no share is given.';
  const share = percent(failedRequests / totals.requests);
  return ` ${atLeast ? 'Those counted are' : 'That is'} ${share} of the ${plural(totals.requests, 'request')} in the whole log.`;
}

function describeDoubt({ impact: { atLeast, failedRequests, measured } }: Incident, unlogged: number): string {
  if (!atLeast || failedRequests === 0) return '';
  return unlogged > 0 && measured?.failedRequests !== failedRequests
    ? ` ${unlogged < failedRequests ? `Of those counted, ${formatNumber(unlogged)}` : 'Those counted'} left no error line, and the count is worked out from the batch lines.`
    : ' More may have failed without leaving a line.';
}

export function impactSection(incident: Incident, analysis: Analysis): Section {
  const { workers, failedRequests: total, restarts } = incident.impact;
  // What left no line was worked out on one worker, whose own count then exceeds its share.
  const unlogged = total - workers.reduce((sum, { countedRequests }) => sum + countedRequests, 0);
  const [bearer] = workers.toSorted(
    (a, b) => b.failedRequests - b.countedRequests - (a.failedRequests - a.countedRequests),
  );
  const rows = workers.slice(0, MOST_WORKERS).map((each): Text[] => {
    const worker = analysis.workers.find(({ name }) => name === each.name);
    const saturated = saturatedSeconds(worker, incident);
    const counted = each.countedRequests + (each === bearer ? unlogged : 0);
    const alsoSeen = each.failedRequests - counted;
    return [
      code(each.name),
      worker && worker.role !== 'unknown' ? worker.role : '',
      total > 0 ? formatNumber(counted) : '',
      alsoSeen > 0 ? formatNumber(alsoSeen) : '',
      each.downSeconds ? formatDuration(each.downSeconds) : '',
      saturated > 0 ? formatDuration(saturated) : '',
    ];
  });
  const witnesses = describeWitnesses(incident.impact);
  const shared = workers.reduce((sum, { failedRequests }) => sum + failedRequests, 0) > total;
  return section(
    'Impact',
    paragraph(
      `${capitalised(howManyFailed(incident.impact))}${witnesses}.`,
      describeDoubt(incident, unlogged),
      describeShare(incident, analysis, unlogged),
      restarts > 0 ? [' ', code(incident.rootCause.worker), ` had ${plural(restarts, 'restart')}.`] : [],
    ),
    rows.some((row) => row.slice(2).some(Boolean))
      ? table(['Worker', 'Role', 'Failed requests', 'Also seen here', 'Time down', 'Time saturated'], rows)
      : [],
    leftOut(workers.length, MOST_WORKERS, 'worker'),
    shared
      ? paragraph(
          'A request that failed on several workers is counted once, on the one that gave the best reason. The others also saw it.',
        )
      : [],
    latencyBlocks(incident),
  );
}
