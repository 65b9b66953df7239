// A cause that a figure on the batch lines shows, and no message.
import { timeOf } from '../../model/entry.js';
import type { Batch } from '../../model/event.js';
import type { Gauges } from '../../model/observed.js';
import type { RuleId } from '../../model/cause-id.js';
import type { Detector } from '../../model/rule.js';
import { formatDuration } from '../../text/wording.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';

export const METRICS = {
  backlogSeconds: (_batch, gauges) => gauges.backlogSeconds,
  pendingTokens: (_batch, gauges) => gauges.waitingTokens,
  queue: (batch) => batch.queue,
  handshakeQueue: (batch) => batch.handshakeQueue,
  transferQueue: (batch) => batch.transferQueue,
  running: (batch) => batch.running,
  kvUsage: (batch) => batch.kvUsage,
  prefillThroughput: (batch) => (batch.phase === 'prefill' ? batch.throughput : NaN),
  decodeThroughput: (batch) => (batch.phase === 'decode' ? batch.throughput : NaN),
} satisfies Record<string, (batch: Batch, gauges: Gauges) => number>;

interface Threshold {
  name: keyof typeof METRICS;
  above?: number;
  below?: number;
  for?: number;
  role?: Batch['phase'];
}

export function thresholdDetector(id: RuleId, threshold: Threshold, harm: 'none' | 'failed' | 'down'): Detector {
  const { name, above, below, role } = threshold;
  const read = METRICS[name];
  return {
    conditions: [
      {
        id,
        minSeconds: threshold.for ?? 0,
        measure: (batch, gauges) =>
          role && batch.phase !== role
            ? NaN
            : Math.max(above === undefined ? (below ?? 0) - read(batch, gauges) : read(batch, gauges) - above, 0),
      },
    ],
    find: (log) =>
      episodesOf(log, id).map((episode) => {
        const { reading } = episode.peak;
        const held = formatDuration(
          (timeOf(episode.last) - timeOf((episode.rises[0] ?? episode.peak).reading.logLine)) / 1000,
        );
        const limit = above === undefined ? `below ${below}` : `above ${above}`;
        const summary = `${name} stays ${limit} for ${held}, reaching ${Number(read(reading.batch, reading).toFixed(2))}`;
        return { ...episodeFinding(id, episode, log, summary), harm, strength: 'explicit' };
      }),
  };
}
