import { formatNumber } from '../../text/wording.js';
import { queueLimit } from '../../track/history/config.js';
import { isDisaggregated, quoteSettings } from '../../track/history/history.js';
import type { Advice } from '../../model/rule.js';
import type { Situation } from '../advice/situation.js';
import { cureBacklog } from '../advice/admission.js';
import { defineDetector } from '../findings/define.js';
import { episodesOf, makeFinding } from '../findings/findings.js';
import { ACCEPTABLE_WAIT_SECONDS } from '../../replay/recommend.js';

const ID = 'loose-queue-limit';

export function tightenQueueLimit({ incident: { root, log } }: Situation<unknown>): Advice[] {
  return root.episode ? cureBacklog(log, root.episode) : [];
}

export const looseQueueLimitDetector = defineDetector({
  find: (log) =>
    episodesOf(log, 'backlog').flatMap((episode) => {
      const { worker, run, peak } = episode;
      const { backlogSeconds, logLine } = peak.reading;
      const limit = queueLimit(run.config);
      const deepest = worker.stats.peakQueue?.value ?? 0;
      if (
        limit === undefined ||
        isDisaggregated(worker) ||
        deepest + episode.deepest.batch.newSequences >= limit ||
        !(backlogSeconds >= ACCEPTABLE_WAIT_SECONDS)
      )
        return [];
      const summary = `--max-queued-requests ${limit} was never reached: the queue peaked at ${deepest}, yet ${formatNumber(backlogSeconds)} s of work waited`;
      const finding = makeFinding({
        ruleId: ID,
        worker,
        run,
        summary,
        logLines: [logLine, ...quoteSettings(run, ['max_queued_requests'])],
        level: backlogSeconds,
      });
      return [{ ...finding, episode }];
    }),
});
