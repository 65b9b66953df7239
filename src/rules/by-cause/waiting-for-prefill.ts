import { formatNumber } from '../../text/wording.js';
import { hasPrefillBatches } from '../../track/history/history.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';

const ID = 'waiting-for-prefill';

export const waitingForPrefillDetector = defineDetector({
  conditions: [
    {
      id: ID,
      // The transfer queue mirrors prefill's backlog. Its length means little, so it is held against the running batch.
      measure: ({ phase, transferQueue, running }) =>
        phase !== 'decode' ? NaN : transferQueue >= 5 && transferQueue >= 3 * running ? transferQueue : 0,
    },
  ],
  // With prefill's own batch lines at hand, other rules say why.
  find: (log) =>
    hasPrefillBatches(log)
      ? []
      : episodesOf(log, ID).map((episode) => ({
          ...episodeFinding(
            ID,
            episode,
            log,
            `up to ${formatNumber(episode.peak.level)} requests wait on decode for KV from prefill`,
          ),
          quiet: true,
        })),
});
