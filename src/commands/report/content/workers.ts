import type { Analysis, WorkerSummary } from '../../../model/analysis.js';
import { formatNumber } from '../../../text/wording.js';
import {
  code,
  optionalSection,
  paragraph,
  table,
  type Block,
  type Material,
  type Section,
  type Text,
  type Tone,
} from '../document/document.js';
import { leftOut, percent } from '../document/wording.js';
import { skippedLines } from '../../../print/phrases.js';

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

/** Each data-parallel rank prints its own queue, so a figure from one line is not the worker's total. */
export function oneRankRemark({ workers }: Analysis, names: readonly string[]): Block[] {
  const split = workers.filter(({ name, schedulers }) => schedulers > 1 && names.includes(name));
  const [first] = split;
  if (!first) return [];
  const who: Text =
    split.length > 1
      ? `${formatNumber(split.length)} of these workers have several`
      : [code(first.name), ` has ${first.schedulers}`];
  return [
    paragraph(
      who,
      " data-parallel ranks, each with its own queue. The figures for queue, backlog and KV usage above are one rank's.",
    ),
  ];
}

/** A caller who leaves gets no error reply, so only an incident counts that request. */
function failuresSeen({ name, failedRequests }: WorkerSummary, { incidents }: Analysis): number {
  const inIncidents = incidents.flatMap(({ impact }) => impact.workers.filter((each) => each.name === name));
  return Math.max(
    failedRequests,
    inIncidents.reduce((sum, each) => sum + each.failedRequests, 0),
  );
}

function row(worker: WorkerSummary, analysis: Analysis): Text[] {
  const { name, health, requests, restarts, peakQueue, peakBacklogSeconds, peakKvUsage, cacheHitShare } = worker;
  const tone = TONES[health];
  return [
    code(name),
    tone ? { kind: 'state', text: health, tone } : health,
    requests > 0 ? formatNumber(requests) : '',
    formatNumber(failuresSeen(worker, analysis)),
    formatNumber(restarts),
    peakQueue ? formatNumber(peakQueue.value) : '',
    peakBacklogSeconds ? `${formatNumber(peakBacklogSeconds.value)} s` : '',
    peakKvUsage?.value.toFixed(2) ?? '',
    cacheHitShare === null ? '' : percent(cacheHitShare),
  ];
}

export function workerSection(material: Material): Section[] {
  const { analysis } = material;
  const workers = workersByInterest(material);
  const shown = workers.slice(0, MOST_WORKERS);
  const failing = shown.filter((worker) => failuresSeen(worker, analysis) > 0);
  return optionalSection(
    'Workers',
    table(
      [
        'Worker',
        'At the end',
        'Replies',
        'Failures seen',
        'Restarts',
        'Peak #queue-req',
        'Peak backlog',
        'Peak KV usage',
        'Cache hits',
      ],
      shown.map((worker) => row(worker, analysis)),
    ),
    leftOut(workers.length, MOST_WORKERS, 'worker'),
    skippedLines(analysis) > 0 ? paragraph('These figures cover only the lines that were fetched.') : [],
    failing.length > 1
      ? paragraph('Several workers can see one request fail, so their failures do not add up to a total.')
      : [],
    shown.some(({ role, peakQueue }) => role === 'prefill' && peakQueue?.value)
      ? paragraph('In PD mode #queue-req leaves out the requests that wait for their handshake. A backlog counts them.')
      : [],
    oneRankRemark(
      analysis,
      shown.map(({ name }) => name),
    ),
  );
}
