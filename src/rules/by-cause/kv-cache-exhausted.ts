import { deploymentOf, numberFlag } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Episode, LogState, Reading, Match } from '../../model/observed.js';
import type { EpisodeFinding, Problem } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { bottleneckOf, FULL_POOL } from '../../replay/bottleneck.js';
import { formatNumber, plural } from '../../text/wording.js';
import { isDisaggregated } from '../../track/history/history.js';
import type { Situation } from '../advice/situation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { NO_BATCH_LINES, printedBatches, peakUsageDuring } from '../findings/exclusions.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { hicacheProspects } from '../advice/hicache.js';
import { fullPool, POOL_NAMES, type Pool } from '../advice/pools.js';
import { cureOverload, LAST_STEPS, lastSteps, replayOverload } from '../advice/overload.js';
import { isStarvedAt, overloadsBy } from '../findings/overloads.js';

const ID = 'kv-cache-exhausted';
function waiting({ phase, queue, handshakeQueue }: Reading['batch']): number {
  return (queue || 0) + ((phase === 'decode' && handshakeQueue) || 0);
}

export function fullestPool({ kvUsage, swaUsage, mambaUsage, fullUsage }: Reading['batch']): Pool {
  return kvUsage === fullUsage ? 'full' : kvUsage === swaUsage ? 'swa' : kvUsage === mambaUsage ? 'mamba' : 'full';
}

/** The batch line nearest to the trouble tells which pool it was, where the error does not. */
function poolOf({ root, findings, worker }: Problem, named?: Pool): { pool: Pool; running?: number } {
  const episode = [root, ...findings].find((finding) => finding.episode?.detectorId === ID)?.episode;
  const batch = (episode?.peak.reading ?? worker.latest()[0])?.batch;
  const pool = named && named !== 'full' ? named : batch ? fullestPool(batch) : 'full';
  const running = pool === 'slots' || !episode ? undefined : batch?.running;
  return { pool, running: running || undefined };
}

function cure(problem: Problem, named?: Pool): Advice[] {
  const { worker, run, match } = problem.root;
  const { pool, running } = poolOf(problem, named);
  return fullPool(deploymentOf(worker, run, match), pool, running).advice;
}

export function describeExhaustedPool(match: Match): string {
  const [tokens] = figures(match, /Try to allocate (\d+) tokens/);
  return tokens
    ? `the KV pool, not GPU memory, cannot supply ${plural(Number(tokens), 'token')}: ${match.text}`
    : match.text;
}

/** `with` names the pool. */
export function cureExhaustedPool({ incident, argument, match, deployment }: Situation): Advice[] {
  const cures = cure(incident, argument as Pool);
  const [asked, free] = figures(match, /Try to allocate (\d+) tokens.{0,40}?Available (?:full )?tokens: (\d+)/).map(
    Number,
  );
  if (asked === undefined || free === undefined || free < asked) return cures;
  const page = numberFlag(deployment, '--page-size');
  const paged =
    page === 1
      ? ''
      : `each request takes whole pages, so try a smaller --page-size${page ? ` (now ${page})` : ''} if the attention backend allows it. Otherwise `;
  const text = `The pool had ${formatNumber(free)} tokens free, more than the ${formatNumber(asked)} asked for: ${paged}the scheduler miscounted, so upgrade SGLang. A larger pool only makes it rarer.`;
  return [{ text, verify: 'The same load runs without this error.' }, ...cures];
}

export function relieveKvPool({ incident: problem }: Situation<unknown>): Advice[] {
  const hicache = hicacheProspects(problem.worker);
  const isFatal = problem.root.match?.matcher.harm === 'fault';
  const replayed = isFatal || poolOf(problem).pool !== 'full' ? [] : cureOverload(problem);
  const changed = new Set(replayed.flatMap(({ changes = [] }) => changes.map(({ setting }) => setting)));
  const others = isFatal
    ? []
    : cure(problem).filter(({ changes }) => !changes?.some(({ setting }) => changed.has(setting)));
  return [
    ...replayed,
    ...others,
    ...(hicache?.helps
      ? [
          {
            text: `HiCache adds no GPU room, but may save recomputing evicted prefixes: ${hicache.because}.`,
            verify: '#cached-token rises under the same load.',
          },
        ]
      : []),
  ];
}

function toFinding(log: LogState, episode: Episode): EpisodeFinding[] {
  const [first = episode.peak] = episode.rises;
  const isPrefills = !isDisaggregated(episode.worker) && bottleneckOf(log, episode).resource === 'prefill';
  if (isPrefills || isStarvedAt(log, episode, timeOf(first.reading.logLine))) return [];
  const { batch } = episode.peak.reading;
  // The step is dated by its first line, which has not reached the peak yet.
  const usage = [...new Set([first.reading.batch, batch].map(({ kvUsage }) => kvUsage.toFixed(2)))].join(', then ');
  const summary = `${POOL_NAMES[fullestPool(batch)]} fills: usage ${usage} with ${formatNumber(batch.running || 0)} running${waiting(batch) > 0 ? ` and up to ${formatNumber(waiting(batch))} waiting for room` : ''}`;
  const logLines = [first, episode.peak].map(({ reading }) => reading.logLine);
  return [{ ...episodeFinding(ID, episode, log, summary), logLines }];
}

export const kvCacheExhaustedDetector = defineDetector({
  conditions: [
    {
      id: ID,
      measure(batch, _gauges, config) {
        if (Number.isNaN(batch.kvUsage)) return NaN;
        // With no radix cache the Mamba pool has one state for each request slot, so it is the slots that are full.
        const isSlots =
          config?.disable_radix_cache === true &&
          typeof config.max_running_requests === 'number' &&
          !config.max_mamba_cache_size;
        if (isSlots && fullestPool(batch) === 'mamba' && !(batch.fullUsage >= FULL_POOL)) return 0;
        // Room reserved for KV that prefill has yet to send shows prefill's backlog, not a lack of room.
        if (batch.kvUsage < FULL_POOL || batch.preallocatedUsage > batch.kvUsage / 2) return 0;
        return waiting(batch) > 0 || batch.kvUsage >= 0.99 ? batch.kvUsage + waiting(batch) : NaN;
      },
    },
  ],
  find: (log) => [
    ...episodesOf(log, ID).flatMap((episode) => toFinding(log, episode)),
    // The queue is a step of its own, after the pool that it waits for.
    ...overloadsBy(log, ID).map((finding) => ({ ...finding, stepId: 'queue-grows', level: 0 })),
  ],
  review: (finding, match, log) =>
    match.matcher.harm === 'none' && isStarvedAt(log, match, finding.begin) ? null : finding,
  steps: ['queue-grows', ...LAST_STEPS],
  ruleOut(problem) {
    const peak = peakUsageDuring(problem);
    if (Number.isNaN(peak) && !printedBatches(problem)) return { needs: NO_BATCH_LINES };
    return peak < FULL_POOL ? { reason: `usage peaked at ${peak.toFixed(2)}` } : null;
  },
  narrate: (problem) => lastSteps(problem, 'waiting for KV room'),
  replay: (problem) => (problem.root.harm === 'down' ? null : replayOverload(problem)),
  restart: restartUnderLoad,
});
