import { hicacheOf } from '../../track/history/metrics.js';
import { latestConfiguredRun, quoteSettings } from '../../track/history/history.js';
import { defineDetector } from '../findings/define.js';
import { makeFinding } from '../findings/findings.js';
import { ENOUGH_TOKENS, hicacheProspects } from '../advice/hicache.js';

const ID = 'hicache-no-benefit';
/** Saving less than this share of the prompts is not worth the RAM. */
const LEAST_GAIN = 0.01;

export const hicacheNoBenefitDetector = defineDetector({
  find: (log) =>
    log.workers.flatMap((worker) => {
      const run = latestConfiguredRun(worker);
      const tiers = hicacheOf(worker, log);
      // The metrics show what HiCache did, where a log only shows whether prompts recur.
      const latest = run ?? worker.runs.at(-1);
      if (tiers && latest) {
        const { promptTokens, hostShare, storageShare } = tiers.figures;
        if (promptTokens < ENOUGH_TOKENS || hostShare + storageShare >= LEAST_GAIN) return [];
        const summary = `HiCache adds next to nothing: ${tiers.summary}`;
        const parts = { worker, run: latest, summary, logLines: [tiers.logLine] };
        return [makeFinding({ ruleId: ID, ...parts, open: true, probable: true })];
      }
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
