import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { openSession, readInputs } from '../../session/inputs.js';
import { UsageError } from '../../util/errors.js';
import { Ledger } from './ledger.js';
import { renderSpeed } from './print.js';
import { speedOf } from './speed.js';

export interface SpeedFlags extends InputFlags {
  format: 'text' | 'json';
  baseline?: string;
}

export async function runSpeed(paths: string[], flags: SpeedFlags): Promise<void> {
  const [inputs, options] = [inputPaths(paths, flags), analyseOptions(flags)];
  if (flags.baseline === '-' && inputs.includes('-'))
    throw new UsageError('Standard input cannot be both the run and its baseline. Name a file for one of them.');
  const earlier =
    flags.baseline === undefined
      ? null
      : await (await import('../check/check.js')).loadBaseline(flags.baseline, options, undefined);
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
    const speed = session.mask.release(speedOf(session.observed(), analysis, ledger, earlier?.baseline));
    if (speed.needs) process.exitCode = EXIT.inconclusive;
    process.stdout.write(
      flags.format === 'json' ? `${JSON.stringify(speed, null, 2)}\n` : renderSpeed(speed, analysis, terminalOptions()),
    );
  }
  if (unreadable) process.exitCode = EXIT.usage;
}
