import { formatNumber } from '../../text/wording.js';
import { hasPrefillBatches } from '../../track/history.js';
import { defineRule } from '../shared/define.js';
import { episodeFinding, episodesOf } from '../shared/findings.js';

const ID = 'waiting-for-prefill';

export const waitingForPrefill = defineRule({
  id: ID,
  title: 'Decode is kept waiting for KV',
  explanation: 'The server that writes answers was kept waiting by the one that reads prompts.',
  kind: 'symptom',
  source: 'python/sglang/srt/managers/scheduler_components/metrics_reporter.py',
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
  explains: [{ effects: ['client-abort', ID], scope: 'worker', withinSeconds: 120, only: 'root' }],
  lookalikes: ['unbounded-queue', 'kv-cache-exhausted'],
  advise: () => [
    {
      text: "Decode shows only that the KV was slow to come. Add prefill's log for the same minutes: a backlog, a slowdown or a hang will show there.",
      verify: 'sgltriage names a cause from both logs.',
    },
  ],
});
