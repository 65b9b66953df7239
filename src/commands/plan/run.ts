import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complain, complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { checkFlags } from '../../deployment/check-flags.js';
import type { LogState } from '../../model/observed.js';
import { UsageError } from '../../util/errors.js';
import { observe, planFor } from './plan.js';
import { renderFlagCheck, renderPlan } from './print.js';
import { PROXIES } from './proxy.js';
import type { Plan } from './schema.js';

export interface PlanFlags extends InputFlags {
  format: 'text' | 'json';
  maxInFlight?: number;
  longPrompt?: number;
  maxQueued?: number;
  prefillWorkers?: number;
  load?: number;
  timeout?: number;
  emit?: keyof typeof PROXIES;
  listen?: string;
  upstream?: string;
  flags?: string;
}

/** Of both the router and a server. */
const SGLANG_PORT = 30_000;

function emit(plan: Plan, proxy: keyof typeof PROXIES, { listen = '127.0.0.1:8080', upstream }: PlanFlags): void {
  const limits = plan.rows.filter(({ maxInFlight }) => maxInFlight !== null);
  const { maxInFlight, longPromptTokens = null } =
    limits.find(({ kind }) => kind === 'what-if') ?? limits.find(({ recommended }) => recommended) ?? {};
  if (!maxInFlight) {
    process.exitCode = EXIT.inconclusive;
    const why =
      plan.status === 'healthy'
        ? 'This load needs no limit, so it gives no size for one. Add --load 2x or more'
        : 'No limit alone gets this load through. See the table without --emit';
    return complain(plan.reason ?? `${why}, or give --max-in-flight.`);
  }
  const behind = upstream ?? `127.0.0.1:${(plan.stretch?.mode === 'unified' && plan.stretch.port) || SGLANG_PORT}`;
  if (!upstream)
    complain(`It listens on ${listen} and passes requests to ${behind}. --listen and --upstream change that.`);
  process.stdout.write(PROXIES[proxy]({ maxInFlight, longPromptTokens, listen, upstream: behind }));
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
  const { format, maxInFlight, longPrompt, maxQueued, prefillWorkers, load, timeout } = flags;
  if (!flags.emit && (flags.listen ?? flags.upstream))
    throw new UsageError('--listen and --upstream are for --emit. Add --emit nginx or --emit haproxy.');
  const changes = {
    maxInFlight,
    longPromptTokens: longPrompt,
    maxQueued,
    prefillWorkers,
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
    if (plan.reason) process.exitCode = EXIT.inconclusive;
    if (flags.emit) emit(plan, flags.emit, flags);
    else
      process.stdout.write(
        format === 'json' ? `${JSON.stringify(plan, null, 2)}\n` : renderPlan(plan, terminalOptions()),
      );
  }
  if (unreadable) process.exitCode = EXIT.usage;
}
