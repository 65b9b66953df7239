import { latestConfiguredRun, quoteSettings } from '../../track/history/history.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';
import { hicacheProspects } from '../advice/hicache.js';

const ID = 'hicache-no-benefit';

export const hicacheNoBenefitDetector = defineDetector({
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
          logLines: quoteSettings(run, ['enable_hierarchical_cache']),
          open: true,
          probable: true,
        }),
      ];
    }),
});
