import { queueLimit } from '../../track/history/config.js';
import { isDisaggregated, latestConfiguredRun, quoteSettings } from '../../track/history/history.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';

const ID = 'inert-queue-limit';

export const inertQueueLimitDetector = defineDetector({
  find: (log) =>
    log.workers.filter(isDisaggregated).flatMap((worker) => {
      const run = latestConfiguredRun(worker);
      const limit = queueLimit(run?.config ?? null);
      if (!run || limit === undefined) return [];
      const summary = `--max-queued-requests ${limit} has no effect in PD mode`;
      return [
        makeFinding({
          ruleId: ID,
          worker,
          run,
          summary,
          logLines: quoteSettings(run, ['max_queued_requests', 'disaggregation_mode']),
          open: true,
        }),
      ];
    }),
});
