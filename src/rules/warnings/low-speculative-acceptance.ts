import { remove } from '../../deployment/change.js';
import { deploymentOf } from '../../deployment/deployment.js';
import { timeOf } from '../../model/entry.js';
import type { Episode } from '../../model/observed.js';
import { formatDuration } from '../../text/wording.js';
import { verifiedBy } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { episodeFinding, episodesOf } from '../shared/findings.js';

const ID = 'low-speculative-acceptance';
/** A step yields one token with no draft at all. So little above that, drafting is unlikely to pay for itself. */
const LOW = 1.2;

const cure = verifiedBy('accept len stays above 1.5, or gen throughput is no lower without speculative decoding.');

function summarise({ before, peak, rises, last }: Episode): string {
  const earlier = /accept len: ([\d.]+)/.exec(before?.text ?? '')?.[1];
  const lowest = peak.reading.batch.acceptLength.toFixed(2);
  const lasted = formatDuration((timeOf(last) - timeOf((rises[0] ?? peak).reading.mark)) / 1000);
  return `few draft tokens are accepted for ${lasted}: accept len ${earlier ? `falls from ${earlier} to` : 'is as low as'} ${lowest}, where 1.00 is none`;
}

export const lowSpeculativeAcceptance = defineRule({
  id: ID,
  title: 'Speculative decoding gains little',
  explanation: 'Most of the tokens that the server guesses ahead are thrown away, so the guessing gains little.',
  kind: 'warning',
  source: 'python/sglang/srt/managers/scheduler_components/metrics_reporter.py',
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
  advise: ({ root: { worker, run } }) => [
    cure(
      'Read a few answers: if they are garbled, restart. Otherwise check that --speculative-draft-model-path was trained for this model and these prompt lengths.',
    ),
    cure(
      'If it stays this low, remove --speculative-algorithm and the other speculative flags: drafting takes time and GPU memory.',
      remove(deploymentOf(worker, run), '--speculative-algorithm'),
    ),
  ],
});
