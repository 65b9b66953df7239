import { once } from 'node:events';
import type { ReadOptions } from '../input/read-sources.js';
import type { Analysis, SourceSummary } from '../model/analysis.js';
import { UsageError } from '../util/errors.js';
import { formatNumber } from '../text/wording.js';
import { openSession, readInputs, type AnalyseOptions } from '../session/inputs.js';
import { limitHeapGrowth } from './heap.js';
import type { InputFlags } from './input-options.js';
import { prometheusOptions, storeOptions } from './store-options.js';
import { complain } from './terminal.js';

const PROGRESS_DELAY = 1000;
const PROGRESS_INTERVAL = 200;

export function analyseOptions({
  unit,
  selector,
  namespace,
  since,
  until,
  tz,
  rules,
  wait,
  hostMemory,
  numaMemory,
  ...rest
}: InputFlags): AnalyseOptions {
  return {
    units: unit,
    selector,
    namespace,
    store: storeOptions(rest),
    prometheus: prometheusOptions(rest),
    since,
    until,
    tz,
    rules,
    waitSeconds: wait,
    hostMemoryGb: hostMemory,
    numaMemoryGb: numaMemory,
  };
}

export function hasNoInput(paths: readonly string[], flags: InputFlags): boolean {
  return (
    paths.length === 0 &&
    !flags.unit &&
    (flags.selector ?? flags.store ?? flags.prometheus) === undefined &&
    process.stdin.isTTY === true
  );
}

/** Standard input, when nothing else is named. */
export function inputPaths(paths: readonly string[], flags: InputFlags): readonly string[] {
  if (hasNoInput(paths, flags))
    throw new UsageError('No input. Name a log file, pipe one in, or use -u for systemd units or -l for pods.');
  const isNamed = paths.length > 0 || flags.unit || (flags.selector ?? flags.store) !== undefined;
  const { stdin } = process;
  if (isNamed || stdin.isTTY) return paths;
  // Under ssh or a CI runner, standard input can be a pipe that nobody writes to or closes.
  const remind = (): void => {
    if (!stdin.readableDidRead && !stdin.readableEnded)
      complain('Waiting for a log on standard input. For the metrics alone, add </dev/null.');
  };
  if (flags.prometheus !== undefined) setTimeout(remind, PROGRESS_DELAY).unref();
  return ['-'];
}

/**
 * Runs a read that Ctrl-C ends early, and that shows its progress on a terminal when it takes a while. What
 * `takeOutput` gives is printed after each chunk, and a slow consumer slows the reading instead of filling the memory.
 */
export async function whileReading<Result>(
  read: (options: ReadOptions) => Promise<Result>,
  takeOutput?: () => string,
): Promise<Result> {
  const { stdout, stderr } = process;
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  let due = performance.now() + PROGRESS_DELAY;
  let shown = false;
  const showProgress = (bytes: number): void => {
    if (performance.now() < due) return;
    due = performance.now() + PROGRESS_INTERVAL;
    shown = true;
    stderr.write(`\rRead ${formatNumber(bytes / 1e6)} MB. Ctrl-C gives the result so far.\x1b[K`);
  };
  const clearProgress = (): void => {
    if (shown) stderr.write('\r\x1b[K');
    shown = false;
  };
  const afterChunk = async (bytes: number): Promise<void> => {
    const output = takeOutput?.();
    if (output && stdout.isTTY) clearProgress();
    if (output && !stdout.write(output)) await once(stdout, 'drain');
    if (stderr.isTTY) showProgress(bytes);
    await limitHeapGrowth(bytes);
  };

  process.once('SIGINT', interrupt);
  try {
    return await read({ signal: controller.signal, afterChunk });
  } finally {
    process.off('SIGINT', interrupt);
    clearProgress();
    if (controller.signal.aborted) {
      complain('Interrupted. The result covers what was read so far.');
      // A pipe that is still open would keep the process alive.
      process.stdin.destroy();
    }
  }
}

/** journalctl takes a mistyped unit for one without lines. */
export function complainOfEmptyUnits(sources: readonly SourceSummary[], { unit, since, until }: InputFlags): void {
  if (!unit || !sources.some(({ name, lines, error }) => name === 'journalctl' && lines === 0 && error === null))
    return;
  const window = (since ?? until) ? ' in that time' : '';
  complain(
    `No journal entry matched the unit ${unit.join(' or ')}${window}. For the names, try: systemctl list-units --all '*sglang*'`,
  );
}

export async function readLogs(paths: readonly string[], flags: InputFlags, { series = true } = {}): Promise<Analysis> {
  const analysis = await whileReading(async (reading) => {
    const [inputs, options] = [inputPaths(paths, flags), { ...analyseOptions(flags), ...reading }];
    const session = await openSession(options);
    return session.analysis(await readInputs(inputs, options, session), { series });
  });
  complainOfEmptyUnits(analysis.sources, flags);
  return analysis;
}
