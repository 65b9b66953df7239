import { withoutDetails } from '../../print/json.js';
import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complain, complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../text/wording.js';
import { failuresAt } from './failures.js';
import { renderFailures } from './print-failures.js';
import { describeCandidate, renderTrace } from './print.js';
import type { TraceResult } from './result.js';
import { trace, withIndex } from './trace.js';

export interface TraceFlags extends InputFlags {
  format: 'text' | 'json';
  at?: string;
}

function whyNot(id: string, result: Exclude<TraceResult, { outcome: 'found' }>): string {
  const { analysis } = result;
  if (result.outcome === 'ambiguous') {
    const count = `${result.more ? 'more than ' : ''}${result.candidates.length}`;
    const list = result.candidates.map((candidate) => `\n  ${describeCandidate(candidate, analysis)}`);
    return `"${id}" fits ${count} requests. Give more of the id:${list.join('')}`;
  }
  return (
    `Not found: no request has a room or rid that starts with "${id}" (${plural(analysis.totals.lines, 'line')} read, ${result.mentions} with an id).\n` +
    'A request that succeeds is logged only with --log-requests or --enable-request-time-stats-logging.'
  );
}

async function runAt(at: string, paths: string[], flags: TraceFlags): Promise<void> {
  const { analysis, failures } = await whileReading((options) =>
    withIndex(inputPaths(paths, flags), { ...analyseOptions(flags), ...options }, (index, analysis) => ({
      analysis,
      failures: failuresAt(at, index, analysis),
    })),
  );
  complainOfEmptyUnits(analysis.sources, flags);
  if (complainOfUnreadable(analysis)) process.exitCode = EXIT.usage;
  if (typeof failures === 'string') {
    complain(failures);
    process.exitCode ??= EXIT.inconclusive;
  } else
    process.stdout.write(
      flags.format === 'json'
        ? `${JSON.stringify(failures, null, 2)}\n`
        : renderFailures(failures, analysis, terminalOptions()),
    );
}

export async function runTrace(given: string | undefined, paths: string[], flags: TraceFlags): Promise<void> {
  if (flags.at !== undefined) return runAt(flags.at, given === undefined ? paths : [given, ...paths], flags);
  if (given === undefined) throw new UsageError("Give a request's id, or a time with --at.");
  // People paste the id with what stands around it in the log.
  const id = given.trim().replace(/^(?:[\w.]*(?:rid|room|request_id)=)?['"]?|['",]{1,4}$/g, '');
  if (id === '') throw new UsageError('The id is empty. Give a bootstrap room or a rid, or the start of one.');
  const result = await whileReading((options) =>
    trace(id, inputPaths(paths, flags), { ...analyseOptions(flags), ...options }),
  );
  const { analysis } = result;
  complainOfEmptyUnits(analysis.sources, flags);
  const unreadable = complainOfUnreadable(analysis);
  if (unreadable) process.exitCode = EXIT.usage;
  if (result.outcome === 'found') {
    process.stdout.write(
      flags.format === 'json'
        ? `${JSON.stringify(result.trace, withoutDetails, 2)}\n`
        : renderTrace(result.trace, analysis, terminalOptions()),
    );
  } else if (!unreadable || analysis.totals.lines > 0) {
    complain(whyNot(id, result));
    process.exitCode ??= result.outcome === 'unknown' ? EXIT.inconclusive : EXIT.usage;
  }
}
