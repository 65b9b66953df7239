import { queueLimit } from '../../track/config.js';
import { isDisaggregated, latestConfiguredRun, quoteSettings } from '../../track/history.js';
import { defineRule } from '../shared/define.js';
import { makeFinding } from '../shared/findings.js';

const ID = 'inert-queue-limit';

export const inertQueueLimit = defineRule({
  id: ID,
  title: 'Queue limit has no effect',
  explanation: 'A limit on the queue is set, but it has no effect in this mode.',
  kind: 'warning',
  source: 'python/sglang/srt/managers/scheduler.py',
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
          marks: quoteSettings(run, ['max_queued_requests', 'disaggregation_mode']),
          open: true,
        }),
      ];
    }),
  advise: () => [
    {
      text: 'Cap requests in flight in a proxy before the router, or in the client.',
      verify: 'Under a burst the proxy refuses the excess, and #queue-req stays under the cap.',
    },
  ],
});
