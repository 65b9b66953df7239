import { timeOf } from '../../model/entry.js';
import type { Episode } from '../../model/observed.js';
import { formatDuration } from '../../text/wording.js';
import { defineDetector } from '../findings/define.js';
import { episodeFinding, episodesOf } from '../findings/findings.js';

const ID = 'low-speculative-acceptance';
/** A step yields one token with no draft at all. So little above that, drafting is unlikely to pay for itself. */
const LOW = 1.2;

function summarise({ before, peak, rises, last }: Episode): string {
  const earlier = /accept len: ([\d.]+)/.exec(before?.text ?? '')?.[1];
  const lowest = peak.reading.batch.acceptLength.toFixed(2);
  const lasted = formatDuration((timeOf(last) - timeOf((rises[0] ?? peak).reading.logLine)) / 1000);
  return `few draft tokens are accepted for ${lasted}: accept len ${earlier ? `falls from ${earlier} to` : 'is as low as'} ${lowest}, where 1.00 is none`;
}

export const lowSpeculativeAcceptanceDetector = defineDetector({
  conditions: [
    {
      id: ID,
      measure({ acceptLength }, _, config) {
        if (!(acceptLength > 0)) return NaN;
        // N-gram drafts cost next to nothing, and are expected to miss on text that does not repeat.
        return acceptLength < LOW && config?.speculative_algorithm !== 'NGRAM' ? LOW - acceptLength : 0;
      },
      // One odd request can hold the figure down for a little while.
      minLines: 20,
      minSeconds: 60,
    },
  ],
  find: (log) => episodesOf(log, ID).map((episode) => episodeFinding(ID, episode, log, summarise(episode))),
});
