import { limitHeapGrowth } from '../../analysis/cli/heap.js';
import { resolveInputs, windowArguments, type AnalyseOptions, type Input } from '../../analysis/inputs.js';
import type { Session } from '../../analysis/session.js';
import { followSources } from '../../input/sources/follow-sources.js';
import { unitSources } from '../../input/sources/journalctl.js';
import type { Source } from '../../input/sources/source.js';
import type { Analysis } from '../../model/analysis.js';
import { UsageError } from '../../text/errors.js';
import { shellWord } from '../../text/wording.js';
import type { Watcher } from './watcher.js';

const TICK = 250;
/** Enough of the journal to learn each worker's speed, and to see trouble that is already under way. */
const JOURNAL_HISTORY = '-15min';

/** Unlike a batch run, a watch does not go on without one of its inputs: nobody would be there to notice. */
export async function sourcesToFollow(
  inputs: readonly Input[],
  options: AnalyseOptions,
  session: Session,
  signal: AbortSignal,
): Promise<Source[]> {
  if (options.selector)
    throw new UsageError(
      'watch cannot follow -l, because kubectl does not follow a pod across a restart or a rollout. Pipe in a program that does:\n' +
        `  stern --timestamps -l ${shellWord(options.selector)}${options.namespace ? ` -n ${shellWord(options.namespace)}` : ''} | sgltriage watch`,
    );
  const { units = [], since = JOURNAL_HISTORY } = options;
  const { sources, unreadable } = await resolveInputs(inputs, { ...options, units: [] }, session);
  const [missing] = unreadable;
  if (missing) throw new UsageError(`Cannot read ${missing.name}: ${missing.error}`);
  if (units.length > 0) sources.push(...unitSources(units, windowArguments({ ...options, since }, session), signal));
  if (sources.length === 0) throw new UsageError('There is no log in that folder. Name the log files themselves.');
  return sources;
}

/** Follows the sources until they end or `stop` is aborted, and gives the final diagnosis. */
export async function watch(
  sources: readonly Source[],
  watcher: Watcher,
  stop: AbortController,
  afterTick?: () => void,
): Promise<Analysis> {
  // A watch is a read without end.
  await limitHeapGrowth(Infinity);
  let timer: NodeJS.Timeout | undefined;
  const ticking = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      try {
        watcher.tick();
        afterTick?.();
      } catch (error) {
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    }, TICK);
  });
  try {
    return watcher.finish(await Promise.race([followSources(sources, watcher, stop), ticking]));
  } finally {
    clearInterval(timer);
    stop.abort();
  }
}
