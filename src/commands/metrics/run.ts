import type { InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths, whileReading } from '../../cli/read-logs.js';
import { complain, complainOfUnreadable, EXIT, terminalOptions } from '../../cli/terminal.js';
import { UsageError } from '../../util/errors.js';
import { plural } from '../../text/wording.js';
import type { BatchRow } from './batch-row.js';
import { Intervals } from './intervals.js';
import { Percentiles } from './percentiles.js';
import { ROW_FORMATS, type RowFormat } from './row-formats.js';
import { readBatchRows } from './rows.js';
import { renderPercentiles } from './table.js';

export interface MetricsFlags extends InputFlags {
  format?: keyof typeof ROW_FORMATS;
  every?: number;
}

/** Reads all batch lines and sets the exit status. False when there were none. */
async function read(
  paths: string[],
  flags: MetricsFlags,
  onRow: (row: BatchRow) => void,
  takeOutput?: () => string,
): Promise<boolean> {
  let found = false;
  const sources = await whileReading(
    (options) =>
      readBatchRows(inputPaths(paths, flags), { ...analyseOptions(flags), ...options }, (row) => {
        found = true;
        onRow(row);
      }),
    takeOutput,
  );
  complainOfEmptyUnits(sources, flags);
  if (complainOfUnreadable({ sources })) process.exitCode = EXIT.usage;
  else if (!found) {
    complain("No Prefill or Decode batch line in the input. Pass a server's log, standard error included.");
    process.exitCode = EXIT.inconclusive;
  }
  return found;
}

async function streamRows(paths: string[], flags: MetricsFlags, format: RowFormat): Promise<void> {
  let pending = '';
  let rows = 0;
  const write = (row: BatchRow): void => void (pending += (rows++ === 0 ? format.header : '') + format.line(row));
  const takeOutput = (): string => {
    const text = pending;
    pending = '';
    return text;
  };
  const intervals = flags.every === undefined ? null : new Intervals(flags.every * 1000, write);
  await read(paths, flags, intervals ? (row) => intervals.add(row) : write, takeOutput);
  intervals?.end();
  process.stdout.write(takeOutput());
  if (!intervals?.timeless) return;
  if (rows === 0) throw new UsageError('--every needs times, and these batch lines have none. Leave it out.');
  complain(`Left out for having no time: ${plural(intervals.timeless, 'batch line')}.`);
}

export async function runMetrics(paths: string[], flags: MetricsFlags): Promise<void> {
  if (flags.format || flags.every) return streamRows(paths, flags, ROW_FORMATS[flags.format ?? 'csv']);
  const percentiles = new Percentiles();
  if (await read(paths, flags, (row) => percentiles.add(row)))
    process.stdout.write(renderPercentiles(percentiles.list(), terminalOptions()));
}
