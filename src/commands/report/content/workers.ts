import type { WorkerSummary } from '../../../model/analysis.js';
import { formatNumber } from '../../../text/wording.js';
import { code, optionalSection, table, type Material, type Section, type Text, type Tone } from '../document.js';
import { leftOut, percent } from '../wording.js';

const MOST_WORKERS = 40;
const TONES: Partial<Record<WorkerSummary['health'], Tone>> = { serving: 'good', saturated: 'warn', down: 'bad' };

/** Where only some workers fit, those at the root of an incident come first, then those it touched. */
export function workersByInterest({ analysis, featured }: Material): WorkerSummary[] {
  const interest = new Map(analysis.warnings.map(({ worker }) => [worker, 1]));
  for (const { impact } of featured) for (const { name } of impact.workers) interest.set(name, 2);
  for (const { rootCause } of featured) interest.set(rootCause.worker, 3);
  return analysis.workers.toSorted(
    (a, b) => (interest.get(b.name) ?? 0) - (interest.get(a.name) ?? 0) || b.failedRequests - a.failedRequests,
  );
}

function row(worker: WorkerSummary): Text[] {
  const {
    name,
    health,
    requests,
    failedRequests,
    restarts,
    peakQueue,
    peakBacklogSeconds,
    peakKvUsage,
    cacheHitShare,
  } = worker;
  const tone = TONES[health];
  return [
    code(name),
    tone ? { kind: 'state', text: health, tone } : health,
    requests > 0 ? formatNumber(requests) : '',
    formatNumber(failedRequests),
    formatNumber(restarts),
    peakQueue ? formatNumber(peakQueue.value) : '',
    peakBacklogSeconds ? `${formatNumber(peakBacklogSeconds.value)} s` : '',
    peakKvUsage?.value.toFixed(2) ?? '',
    cacheHitShare === null ? '' : percent(cacheHitShare),
  ];
}

export function workerSection(material: Material): Section[] {
  const workers = workersByInterest(material);
  return optionalSection(
    'Workers',
    table(
      [
        'Worker',
        'At the end',
        'Requests',
        'Failed',
        'Restarts',
        'Peak queue',
        'Peak backlog',
        'Peak KV usage',
        'Cache hits',
      ],
      workers.slice(0, MOST_WORKERS).map(row),
    ),
    leftOut(workers.length, MOST_WORKERS, 'worker'),
  );
}
