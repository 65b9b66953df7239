import { forBaseline, openBaseline } from '../../gate/open-baseline.js';
import type { GateOutputFlags } from '../../gate/options.js';
import { checkGateOutput } from '../../gate/print/output.js';
import type { GateReport } from '../../gate/report.js';
import type { AnalyseOptions, Input } from '../../session/inputs.js';
import type { SourceSummary } from '../../model/analysis.js';
import { UsageError } from '../../util/errors.js';
import { afterWarmUp, checkRun } from './judge.js';
import { measure } from './measure.js';
import { resolveSettings, type CheckFlags } from './resolve-settings.js';
import type { Baseline } from '../../gate/saved-analysis.js';
import { missingEvidence } from './sufficiency.js';

const NO_METRICS =
  'The baseline has no metrics, so failures that only the metrics show count as new. Save one with --prometheus.';

async function loadBaseline(
  path: string,
  options: AnalyseOptions,
  warmUp: number | undefined,
): Promise<{ baseline: Baseline; notes: string[] }> {
  const found = await openBaseline(path);
  if ('saved' in found) {
    const note = 'A saved baseline includes its own warm-up. Pass its log to leave that out too.';
    const lacksMetrics = options.prometheus && !found.saved.workers.some((worker) => 'metrics' in worker);
    return { baseline: found.saved, notes: [...(warmUp ? [note] : []), ...(lacksMetrics ? [NO_METRICS] : [])] };
  }
  const { prometheus } = options;
  const alone = forBaseline(options);
  // Like is compared with like while the store still has the baseline's time. A pipe cannot be read again.
  const both = prometheus && path !== '-' ? await measure([found.log], { ...alone, prometheus }, warmUp) : null;
  const hasMetrics = both?.analysis.workers.some(({ metrics }) => metrics);
  const run = both && hasMetrics ? both : await measure([found.log], alone, warmUp);
  const gaps = missingEvidence(run.analysis);
  return {
    baseline: { ...afterWarmUp(run), ...(gaps.length > 0 && { verdict: 'inconclusive' }) },
    notes: [
      ...gaps.map(({ message }) => `In the baseline: ${message}`),
      ...(prometheus && !hasMetrics ? [NO_METRICS] : []),
    ],
  };
}

export async function check(
  inputs: readonly Input[],
  flags: CheckFlags & Partial<GateOutputFlags>,
  flagOptions: AnalyseOptions,
): Promise<{ report: GateReport; sources: SourceSummary[] }> {
  const { settings, options } = await resolveSettings(flags, flagOptions);
  if (settings.baseline === '-' && inputs.includes('-'))
    throw new UsageError('Standard input cannot be both the run and its baseline. Name a file for one of them.');
  const named = [...inputs, settings.baseline, flags.config, ...(options.rules ?? [])];
  await checkGateOutput(
    flags,
    named.filter((input) => typeof input === 'string'),
  );
  const loaded =
    settings.baseline === undefined ? null : await loadBaseline(settings.baseline, options, settings.warmup);
  const run = await measure(inputs, options, settings.warmup);
  const report = checkRun(run, settings, loaded?.baseline ?? null, loaded?.notes ?? []);
  return { report: run.mask.release(report), sources: run.analysis.sources };
}
