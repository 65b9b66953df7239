import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { forBaseline, openBaseline } from '../../gate/open-baseline.js';
import type { Baseline } from '../../gate/saved-analysis.js';
import { analyse } from '../../session/analyse.js';
import { openSession, readInputs, type AnalyseOptions } from '../../session/inputs.js';
import { UsageError } from '../../util/errors.js';
import { Ledger } from './ledger.js';
import { renderSpeed } from './print.js';
import { speedOf } from './speed.js';

export interface SpeedFlags extends InputFlags {
  format: 'text' | 'json';
  baseline?: string;
}

async function baselineAt(path: string, options: AnalyseOptions): Promise<Baseline> {
  const found = await openBaseline(path);
  return 'saved' in found ? found.saved : analyse(found.log, forBaseline(options));
}

export async function runSpeed(paths: string[], flags: SpeedFlags): Promise<void> {
  const [inputs, options] = [inputPaths(paths, flags), analyseOptions(flags)];
  if (flags.baseline === '-' && inputs.includes('-'))
    throw new UsageError('Standard input cannot be both the run and its baseline. Name a file for one of them.');
  const earlier = flags.baseline === undefined ? undefined : await baselineAt(flags.baseline, options);
  const session = await openSession(options);
  const ledger = new Ledger();
  session.tracker.listen((entry, event, placement) => {
    if (event.kind === 'batch' && placement) ledger.add(entry, event, placement);
  });
  const sources = await whileReading((reading) => readInputs(inputs, { ...options, ...reading }, session));
  const analysis = session.analysis(sources, { series: false });
  complainOfEmptyUnits(analysis.sources, flags);
  const unreadable = complainOfUnreadable(analysis);
  if (!unreadable || analysis.totals.lines > 0) {
    const speed = session.mask.release(speedOf(session.observed(), analysis, ledger, earlier));
    if (speed.needs) process.exitCode = EXIT.inconclusive;
    process.stdout.write(
      flags.format === 'json' ? `${JSON.stringify(speed, null, 2)}\n` : renderSpeed(speed, analysis, terminalOptions()),
    );
  }
  if (unreadable) process.exitCode = EXIT.usage;
}
