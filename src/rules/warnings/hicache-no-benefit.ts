import { remove } from '../../deployment/change.js';
import { deploymentOf } from '../../deployment/deployment.js';
import { latestConfiguredRun, quoteSettings } from '../../track/history.js';
import { verifiedBy } from '../shared/cures.js';
import { defineRule } from '../shared/define.js';
import { makeFinding } from '../shared/findings.js';
import { hicacheProspects } from '../shared/hicache.js';

const ID = 'hicache-no-benefit';

export const hicacheNoBenefit = defineRule({
  id: ID,
  title: 'HiCache is unlikely to help',
  explanation: 'The cache of prompts in main memory is unlikely to help this traffic.',
  kind: 'warning',
  source: 'python/sglang/srt/managers/scheduler_components/metrics_reporter.py',
  find: (log) =>
    log.workers.flatMap((worker) => {
      const run = latestConfiguredRun(worker);
      const prospects = hicacheProspects(worker);
      // With HiCache on, high reuse at low usage may be its doing.
      const littleReuse = worker.stats.cachedTokens < 0.05 * (worker.stats.cachedTokens + worker.stats.newTokens);
      if (run?.config?.enable_hierarchical_cache !== true || !prospects || !littleReuse) return [];
      const summary = `HiCache is unlikely to help: ${prospects.because}`;
      return [
        makeFinding({
          ruleId: ID,
          worker,
          run,
          summary,
          marks: quoteSettings(run, ['enable_hierarchical_cache']),
          open: true,
          probable: true,
        }),
      ];
    }),
  advise: ({ root: { worker, run } }) => [
    verifiedBy('Throughput is the same without it.')(
      'Remove --enable-hierarchical-cache unless the traffic will share prefixes. It takes host RAM, adds no GPU memory and does not speed up new prompts.',
      remove(deploymentOf(worker, run), '--enable-hierarchical-cache'),
    ),
  ],
});
