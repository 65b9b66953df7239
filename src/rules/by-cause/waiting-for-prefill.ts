import type { EpisodeFinding } from '../../model/finding.js';
import type { Episode, LogState } from '../../model/observed.js';
import { formatNumber } from '../../text/wording.js';
import { hasPrefillBatches } from '../../track/history/history.js';
import { slicesOf } from '../../track/load/backlog.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';
import { acceptableWait, secondsToServe } from '../findings/overloads.js';

const ID = 'waiting-for-prefill';

function toFinding(log: LogState, episode: Episode): EpisodeFinding {
  const { level } = episode.peak;
  const summary = `up to ${formatNumber(level)} requests wait on decode for KV from prefill`;
  const finding = episodeFinding(ID, episode, log, summary);
  // Nobody can be seen to wait for longer than the queue stood.
  const wait = Math.min(secondsToServe(level, finding, slicesOf(episode)), (finding.end - finding.begin) / 1000);
  return { ...finding, quiet: !(wait >= acceptableWait(log)) };
}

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
  find: (log) => (hasPrefillBatches(log) ? [] : episodesOf(log, ID).map((episode) => toFinding(log, episode))),
});
