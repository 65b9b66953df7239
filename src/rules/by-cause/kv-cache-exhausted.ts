import { deploymentOf } from '../../deployment/deployment.js';
import type { Reading, Match } from '../../model/observed.js';
import type { Problem } from '../../model/finding.js';
import type { Advice } from '../../model/rule.js';
import { FULL_POOL } from '../../replay/bottleneck.js';
import { formatNumber, plural } from '../../text/wording.js';
import type { Situation } from '../advice/situation.js';
import { restartUnderLoad } from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { figures } from '../errors/exceptions.js';
import { NO_BATCH_LINES, printedBatches, peakUsageDuring } from '../findings/exclusions.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { hicacheProspects } from '../advice/hicache.js';
import { fullPool, POOL_NAMES, type Pool } from '../advice/pools.js';
import { narrateTimeOuts } from '../findings/time-outs.js';

const ID = 'kv-cache-exhausted';
function waiting({ phase, queue, handshakeQueue }: Reading['batch']): number {
  return (queue || 0) + ((phase === 'decode' && handshakeQueue) || 0);
}

function fullestPool({ kvUsage, swaUsage, mambaUsage, fullUsage }: Reading['batch']): Pool {
  return kvUsage === fullUsage ? 'full' : kvUsage === swaUsage ? 'swa' : kvUsage === mambaUsage ? 'mamba' : 'full';
}

/** The batch line nearest to the trouble tells which pool it was, where the error does not. */
function cure({ root, findings, worker }: Problem, named?: Pool): Advice[] {
  const episode = root.episode ?? findings.find(({ ruleId, episode: each }) => ruleId === ID && each)?.episode;
  const batch = (episode?.peak.reading ?? worker.latest()[0])?.batch;
  const pool = named && named !== 'full' ? named : batch ? fullestPool(batch) : 'full';
  const running = pool === 'slots' || !episode ? undefined : batch?.running;
  return fullPool(deploymentOf(root.worker, root.run, root.match), pool, running || undefined).advice;
}

export function describeExhaustedPool(match: Match): string {
  const [tokens] = figures(match, /Try to allocate (\d+) tokens/);
  return tokens
    ? `the KV pool, not GPU memory, cannot supply ${plural(Number(tokens), 'token')}: ${match.text}`
    : match.text;
}

/** `with` names the pool. */
export function cureExhaustedPool({ incident, argument }: Situation): Advice[] {
  return cure(incident, argument as Pool);
}

export function relieveKvPool({ incident: problem }: Situation<unknown>): Advice[] {
  const hicache = hicacheProspects(problem.worker);
  return [
    ...(problem.root.match?.matcher.harm === 'fault' ? [] : cure(problem)),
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

export const kvCacheExhaustedDetector = defineDetector({
  conditions: [
    {
      id: ID,
      measure(batch) {
        if (Number.isNaN(batch.kvUsage)) return NaN;
        // Room reserved for KV that prefill has yet to send shows prefill's backlog, not a lack of room.
        if (batch.kvUsage < FULL_POOL || batch.preallocatedUsage > batch.kvUsage / 2) return 0;
        return waiting(batch) > 0 || batch.kvUsage >= 0.99 ? batch.kvUsage + waiting(batch) : NaN;
      },
    },
  ],
  find: (log) =>
    episodesOf(log, ID).map((episode) => {
      const { batch } = episode.peak.reading;
      const summary = `${POOL_NAMES[fullestPool(batch)]} fills: usage ${batch.kvUsage.toFixed(2)} with ${formatNumber(batch.running || 0)} running${waiting(batch) > 0 ? ` and up to ${formatNumber(waiting(batch))} waiting for room` : ''}`;
      return {
        ...episodeFinding(ID, episode, log, summary),
        logLines: [episode.rises[0] ?? episode.peak, episode.peak].map(({ reading }) => reading.logLine),
      };
    }),
  steps: ['callers-time-out'],
  ruleOut(problem) {
    const peak = peakUsageDuring(problem);
    if (Number.isNaN(peak) && !printedBatches(problem)) return { needs: NO_BATCH_LINES };
    return peak < FULL_POOL ? { reason: `usage peaked at ${peak.toFixed(2)}` } : null;
  },
  narrate: narrateTimeOuts('callers time out waiting for KV room'),
  restart: restartUnderLoad,
});
