import { limitHeapGrowth } from '../../cli/heap.js';
import { complain } from '../../cli/terminal.js';
import { resolveInputs, windowArguments, type AnalyseOptions, type Input } from '../../session/inputs.js';
import type { Session } from '../../session/session.js';
import { newFiles, newUnits, type Search } from './follow/follow-new.js';
import { followSources } from './follow/follow-sources.js';
import { unitSources } from '../../sources/journalctl.js';
import type { Source } from '../../sources/source.js';
import type { Analysis } from '../../model/analysis.js';
import { UsageError } from '../../util/errors.js';
import { shellWord } from '../../text/wording.js';
import type { Watcher } from './watcher.js';

const TICK = 250;
/** Enough of the journal to learn each worker's speed, and to see trouble that is already under way. */
const JOURNAL_HISTORY = '-15min';

interface FollowedSources {
  sources: Source[];
  searches: Search[];
}

/** Unlike a batch run, a watch does not go on without one of its inputs: nobody would be there to notice. */
export async function sourcesToFollow(
  inputs: readonly Input[],
  options: AnalyseOptions,
  session: Session,
  signal: AbortSignal,
): Promise<FollowedSources> {
  if (options.selector)
    throw new UsageError(
      'watch cannot follow -l, because kubectl does not follow a pod across a restart or a rollout. Pipe in a program that does:\n' +
        `  stern --timestamps -l ${shellWord(options.selector)}${options.namespace ? ` -n ${shellWord(options.namespace)}` : ''} | sgltriage watch`,
    );
  const { units = [], since = JOURNAL_HISTORY } = options;
  const { sources, unreadable } = await resolveInputs(inputs, { ...options, units: [] }, session);
  const [missing] = unreadable;
  if (missing) throw new UsageError(`Cannot read ${missing.name}: ${missing.error}`);
  const paths = inputs.filter((input) => typeof input === 'string');
  const searches = newFiles(paths, sources, complain);
  if (units.length > 0) {
    const window = windowArguments({ ...options, since }, session);
    const follow = (names: readonly string[]): Source[] => unitSources(names, window, signal);
    // Listed first, so that a unit which appears in between is read twice and not missed.
    searches.push(...(await newUnits(units, follow, signal, complain)));
    sources.push(...follow(units));
  }
  if (sources.length === 0) complain('There is no log in that folder yet. Waiting for one.');
  return { sources, searches };
}

/** Follows the sources until they end or `stop` is aborted, and gives the final diagnosis. */
export async function watch(
  { sources, searches }: FollowedSources,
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
    return watcher.finish(await Promise.race([followSources(sources, watcher, stop, searches), ticking]));
  } finally {
    clearInterval(timer);
    stop.abort();
  }
}
