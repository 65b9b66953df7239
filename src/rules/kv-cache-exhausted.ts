import type { Reading } from '../model/observed.js';
import { formatNumber, plural } from '../text/wording.js';
import { numberSetting } from '../track/config.js';
import { defineRule } from './shared/define.js';
import { figures } from './shared/exceptions.js';
import { peakUsageDuring } from './shared/exclusions.js';
import { episodeFinding, episodesOf } from './shared/findings.js';
import { hicacheProspects } from './shared/hicache.js';
import { narrateTimeOuts } from './shared/time-outs.js';

const ID = 'kv-cache-exhausted';
/** The scheduler keeps some room for the running requests to grow, so a pool is full well before 1.00. */
const FULL = 0.9;

function waiting({ phase, queue, handshakeQueue }: Reading['batch']): number {
  return (queue || 0) + ((phase === 'decode' && handshakeQueue) || 0);
}

export const kvCacheExhausted = defineRule({
  id: ID,
  title: 'KV pool full',
  kind: 'cause',
  family: 'load',
  source: 'python/sglang/srt/managers/scheduler.py',
  matchers: [
    {
      stepId: 'retraction',
      phrases: ['KV cache pool is full', 'ecode out of memory happened'],
      harm: 'none',
      inWarnings: true,
      summary: 'the KV pool is full, so running requests are retracted and queued again',
    },
    {
      phrases: [
        'ut of memory. Try to lower your batch size',
        'Failed to allocate KV',
        'alloc_req_slots runs out of memory',
        'ut of memory even after retracting',
        'Not enough space for mamba',
        'Can not alloc mamba',
        'No space left for only one request',
      ],
      harm: 'fault',
      summary(sighting) {
        const [tokens] = figures(sighting, /Try to allocate (\d+) tokens/);
        return tokens
          ? `the KV pool, not GPU memory, cannot supply ${plural(Number(tokens), 'token')}: ${sighting.text}`
          : sighting.text;
      },
    },
  ],
  detectors: [
    {
      id: ID,
      measure(batch) {
        if (Number.isNaN(batch.kvUsage)) return NaN;
        // Room reserved for KV that prefill has yet to send shows prefill's backlog, not a lack of room.
        if (batch.kvUsage < FULL || batch.preallocatedUsage > batch.kvUsage / 2) return 0;
        return waiting(batch) > 0 || batch.kvUsage >= 0.99 ? batch.kvUsage + waiting(batch) : NaN;
      },
    },
  ],
  find: (log) =>
    episodesOf(log, ID).map((episode) => {
      const { batch } = episode.peak.reading;
      const summary = `the KV pool fills: usage ${batch.kvUsage.toFixed(2)} with ${formatNumber(batch.running || 0)} running${waiting(batch) > 0 ? ` and up to ${formatNumber(waiting(batch))} waiting for room` : ''}`;
      return {
        ...episodeFinding(ID, episode, log, summary),
        marks: [episode.rises[0] ?? episode.peak, episode.peak].map(({ reading }) => reading.mark),
      };
    }),
  steps: ['callers-time-out'],
  explains: [{ effects: ['unbounded-queue', 'throughput-collapse', 'self'], scope: 'peers', withinSeconds: 30 }],
  lookalikes: ['gpu-oom', 'host-oom', 'unhandled-exception', 'unbounded-queue', 'kv-transport-failure', 'gpu-hardware'],
  ruleOut(story) {
    const peak = peakUsageDuring(story);
    return peak < FULL ? { reason: `usage peaked at ${peak.toFixed(2)}` } : null;
  },
  narrate: narrateTimeOuts('callers time out waiting for KV room'),
  advise({ root, worker }) {
    const fraction = numberSetting(root.run.config, 'mem_fraction_static');
    const running = root.episode?.peak.reading.batch.running;
    const hicache = hicacheProspects(worker);
    return [
      {
        text: `Enlarge the KV pool of ${worker.name}: raise --mem-fraction-static${fraction ? ` from ${fraction}` : ''} if the GPUs have memory to spare, use --kv-cache-dtype fp8_e4m3, or add GPUs.`,
        verify: 'max_total_num_tokens is higher at start-up, and usage stays under 0.90 at the same load.',
      },
      {
        text: `Or ask less of it: cap max_new_tokens, and keep requests in flight${running ? ` under ${formatNumber(running)}` : ' lower'}${worker.role === 'decode' ? ' in a proxy before the router' : ' with --max-running-requests'}.`,
        verify: 'No request is retracted or waits for room at the same load.',
      },
      ...(hicache?.helps
        ? [
            {
              text: `HiCache adds no GPU room, but may save recomputing evicted prefixes: ${hicache.because}.`,
              verify: '#cached-token rises under the same load.',
            },
          ]
        : []),
    ];
  },
});
