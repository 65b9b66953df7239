import { formatNumber } from '../../text/wording.js';
import { BACKLOG, NOTICEABLE_SECONDS } from '../../track/load/backlog.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { acceptableWait, waitsForHandshake } from '../findings/overloads.js';

export const waitingForDecodeDetector = defineDetector({
  // With decode's own batch lines at hand, other rules say why.
  find: (log) =>
    log.workers.some(({ stats }) => stats.decodeBatches > 0)
      ? []
      : episodesOf(log, BACKLOG.id).flatMap((episode) => {
          const { batch, backlogSeconds } = episode.peak.reading;
          if (!(backlogSeconds >= NOTICEABLE_SECONDS) || !waitsForHandshake(log, episode)) return [];
          const summary = `${formatNumber(batch.handshakeQueue)} requests wait about ${formatNumber(backlogSeconds)} s on prefill for decode's handshake`;
          const finding = episodeFinding('waiting-for-decode', episode, log, summary);
          return { ...finding, quiet: backlogSeconds < acceptableWait(log) };
        }),
});
