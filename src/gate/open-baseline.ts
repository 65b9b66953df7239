import type { AnalyseOptions, Input } from '../session/inputs.js';
import { peek } from '../sources/chunks.js';
import { decode } from '../sources/decode.js';
import { findSources } from '../sources/find.js';
import type { Source } from '../sources/source.js';
import { Notes } from '../text/notes.js';
import { UsageError } from '../util/errors.js';
import { cannot, requireReadable } from './files.js';
import { mayBeSavedAnalysis, parseSavedAnalysis, type Baseline } from './saved-analysis.js';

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

export async function openBaseline(path: string): Promise<{ saved: Baseline } | { log: Input }> {
  const { sources, unreadable } = await findSources([path]);
  requireReadable(unreadable.map(({ name, error }) => ({ name: `the baseline ${name}`, error })));
  const file = sources.find(({ name }) => name === path);
  return file
    ? await savedOrLog(file).catch((error: unknown) => {
        if (error instanceof UsageError) throw error;
        return cannot(`read the baseline ${path}`)(error);
      })
    : { log: path };
}

/** The units, the pods, the store and the time window select this run's lines. The baseline was recorded at another time. */
export function forBaseline(options: AnalyseOptions): AnalyseOptions {
  return {
    ...options,
    units: undefined,
    selector: undefined,
    namespace: undefined,
    store: undefined,
    prometheus: undefined,
    since: undefined,
    until: undefined,
  };
}
