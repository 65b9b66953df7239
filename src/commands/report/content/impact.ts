import { describeImpact } from '../../../analysis/print/phrases.js';
import type { Analysis, Incident, WorkerSummary } from '../../../model/analysis.js';
import { formatDuration, formatNumber, plural } from '../../../text/wording.js';
import { code, paragraph, section, table, type Section } from '../document.js';
import { fullStop, leftOut, percent } from '../wording.js';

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

/** A log that shows only the failed requests, or fewer than failed, has no denominator. */
function describeShare({ impact: { failedRequests } }: Incident, { totals }: Analysis): string {
  if (failedRequests === 0) return '';
  const failures = Math.max(totals.failedRequests, failedRequests);
  if (totals.requests > 0 && failures > totals.requests)
    return ` The log's ${formatNumber(failures)} failures exceed the ${plural(totals.requests, 'request')} with an access line, so no share is given.`;
  if (failures === totals.requests)
    return ' The log has as many failures as requests with an access line, so no share is given.';
  return totals.requests > 0
    ? ` The failed requests are ${percent(failedRequests / totals.requests)} of the ${plural(totals.requests, 'request')} in the whole log.`
    : ' The log does not show how many requests were made, so no share is given.';
}

export function impactSection(incident: Incident, analysis: Analysis): Section {
  const { workers } = incident.impact;
  const shown = workers.slice(0, MOST_WORKERS);
  const rows = shown.map(({ name, failedRequests, downSeconds }) => {
    const worker = analysis.workers.find((each) => each.name === name);
    const saturated = saturatedSeconds(worker, incident);
    return [
      code(name),
      worker && worker.role !== 'unknown' ? worker.role : '',
      incident.impact.failedRequests > 0 ? formatNumber(failedRequests) : '',
      downSeconds ? formatDuration(downSeconds) : '',
      saturated > 0 ? formatDuration(saturated) : '',
    ];
  });
  const ranked = shown.filter(({ linesByRank }) => Object.keys(linesByRank).length > 0);
  return section(
    'Impact',
    paragraph(fullStop(describeImpact(incident)), describeShare(incident, analysis)),
    rows.some((row) => row.slice(2).some(Boolean))
      ? table(['Worker', 'Role', 'Failed requests', 'Time down', 'Time saturated'], rows)
      : [],
    leftOut(workers.length, shown.length, 'worker'),
    rows.length > 1 && incident.impact.failedRequests > 0
      ? paragraph('A failed request is counted once, on the worker whose line gave the best reason.')
      : [],
    ranked.length > 0 ? { kind: 'ranks', workers: ranked } : [],
  );
}
