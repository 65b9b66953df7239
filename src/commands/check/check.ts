import { cannot, requireReadable } from '../../gate/files.js';
import type { GateOutputFlags } from '../../gate/options.js';
import { checkGateOutput } from '../../gate/print/output.js';
import type { GateReport } from '../../gate/report.js';
import type { AnalyseOptions, Input } from '../../session/inputs.js';
import { peek } from '../../sources/chunks.js';
import { decode } from '../../sources/decode.js';
import { findSources } from '../../sources/find.js';
import type { Source } from '../../sources/source.js';
import type { SourceSummary } from '../../model/analysis.js';
import { UsageError } from '../../util/errors.js';
import { Notes } from '../../text/notes.js';
import { afterWarmUp, checkRun } from './judge.js';
import { measure } from './measure.js';
import { resolveSettings, type CheckFlags } from './resolve-settings.js';
import { mayBeSavedAnalysis, parseSavedAnalysis, type Baseline } from './saved-analysis.js';
import { missingEvidence } from './sufficiency.js';

const BASELINE_START_BYTES = 4 * 2 ** 20;
const LARGEST_ANALYSIS = 256 * 2 ** 20;

/** Tells a saved analysis from a log by its content. What was read is handed on, because a pipe cannot be reopened. */
async function savedOrLog(source: Source): Promise<{ saved: Baseline } | { log: Input }> {
  const { name } = source;
  const start = await peek(decode(source.open(), name, new Notes()), (_, bytes) => bytes >= BASELINE_START_BYTES);
  let read = start;
  if (mayBeSavedAnalysis(start.firstBytes.toString())) {
    read = await peek(start.chunks, (_, bytes) => bytes >= LARGEST_ANALYSIS);
    const saved = parseSavedAnalysis(name, read.firstBytes.toString());
    if (saved) return { saved };
  }
  if (!source.reopens) return { log: { name, stream: read.chunks } };
  await start.close();
  return { log: name };
}

export async function loadBaseline(
  path: string,
  options: AnalyseOptions,
  warmUp: number | undefined,
): Promise<{ baseline: Baseline; notes: string[] }> {
  const { sources, unreadable } = await findSources([path]);
  requireReadable(unreadable.map(({ name, error }) => ({ name: `the baseline ${name}`, error })));
  const file = sources.find(({ name }) => name === path);
  const found = file
    ? await savedOrLog(file).catch((error: unknown) => {
        if (error instanceof UsageError) throw error;
        return cannot(`read the baseline ${path}`)(error);
      })
    : { log: path };
  if ('saved' in found) {
    const note = 'A saved baseline includes its own warm-up. Pass its log to leave that out too.';
    return { baseline: found.saved, notes: warmUp ? [note] : [] };
  }
  // The units, the pods, the store and the time window select this run's lines. The baseline was recorded at another time.
  const run = await measure(
    [found.log],
    {
      ...options,
      units: undefined,
      selector: undefined,
      namespace: undefined,
      store: undefined,
      since: undefined,
      until: undefined,
    },
    warmUp,
  );
  const gaps = missingEvidence(run.analysis);
  return {
    baseline: { ...afterWarmUp(run), ...(gaps.length > 0 && { verdict: 'inconclusive' }) },
    notes: gaps.map(({ message }) => `In the baseline: ${message}`),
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
