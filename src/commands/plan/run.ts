import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { checkFlags } from '../../deployment/check-flags.js';
import type { LogState } from '../../model/observed.js';
import { UsageError } from '../../util/errors.js';
import { emit, type EmitFlags } from './emit.js';
import { observe, planFor } from './plan.js';
import { renderFlagCheck, renderPlan } from './print.js';

export interface PlanFlags extends InputFlags, EmitFlags {
  format: 'text' | 'json';
  maxQueued?: number;
  maxRunning?: number;
  kvTokens?: number;
  prefillWorkers?: number;
  decodeWorkers?: number;
  retries?: number;
  load?: number;
  timeout?: number;
  flags?: string;
}

function objectToFlags(log: LogState, commandLine: string, format: PlanFlags['format']): void {
  const found = checkFlags(log.workers, commandLine, log);
  const [first] = found.objections;
  if (first?.id === 'unreadable') throw new UsageError(`Cannot read --flags: ${first.reason}. ${first.cure}`);
  const noServer = !log.workers.some(({ runs }) => runs.some(({ config }) => config));
  process.exitCode = first ? EXIT.failed : noServer ? EXIT.inconclusive : EXIT.ok;
  process.stdout.write(
    format === 'json'
      ? `${JSON.stringify({ schemaVersion: 1, ...found }, null, 2)}\n`
      : renderFlagCheck(found, terminalOptions()),
  );
}

export async function runPlan(paths: string[], flags: PlanFlags): Promise<void> {
  const {
    format,
    maxInFlight,
    longPrompt,
    maxQueued,
    maxRunning,
    kvTokens,
    prefillWorkers,
    decodeWorkers,
    retries,
    load,
    timeout,
  } = flags;
  if (!flags.emit && (flags.listen ?? flags.upstream))
    throw new UsageError('--listen and --upstream are for --emit. Add --emit nginx or --emit haproxy.');
  const changes = {
    maxInFlight,
    longPromptTokens: longPrompt,
    maxQueued,
    maxRunning,
    kvTokens,
    prefillWorkers,
    decodeWorkers,
    retries,
    load,
    timeoutSeconds: timeout,
  };
  const options = { ...analyseOptions(flags), ...changes, inProxy: flags.emit !== undefined };
  const { log, analysis } = await whileReading((reading) =>
    observe(inputPaths(paths, flags), { ...options, ...reading }),
  );
  complainOfEmptyUnits(analysis.sources, flags);
  const unreadable = complainOfUnreadable(analysis);
  const anyRead = !unreadable || analysis.totals.lines > 0;
  if (anyRead && flags.flags !== undefined) objectToFlags(log, flags.flags, format);
  else if (anyRead) {
    const plan = planFor(log, analysis, options);
    if (flags.emit) emit(log, plan, flags.emit, flags);
    else {
      if (plan.reason) process.exitCode = EXIT.inconclusive;
      process.stdout.write(
        format === 'json' ? `${JSON.stringify(plan, null, 2)}\n` : renderPlan(plan, terminalOptions()),
      );
    }
  }
  if (unreadable) process.exitCode = EXIT.usage;
}
