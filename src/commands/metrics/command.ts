import { Option, type Command } from 'commander';
import { wholeSeconds } from '../../cli/duration-option.js';
import { examples, withInputOptions } from '../../cli/input-options.js';
import type { MetricsFlags } from './run.js';

export function define(program: Command): void {
  withInputOptions(program.command('metrics'))
    .summary('export the batch lines as rows, or show their percentiles')
    .description("Streams a row for each batch line. Without --format or --every, prints each worker's percentiles.")
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .addOption(new Option('-f, --format <format>', 'stream rows in this format').choices(['csv', 'jsonl']))
    .option('--every <time>', 'one row for each interval, worker, rank and phase: 10s, 5m', wholeSeconds)
    .addHelpText(
      'after',
      `${examples(
        'sgltriage metrics prefill.log decode.log',
        'sgltriage metrics logs/ --format csv > batches.csv',
        "sgltriage metrics -u 'sglang-*' --since -1d --format jsonl --every 10s",
      )}\n\nExit status: 0 done, 2 wrong call or unreadable input, 3 no batch line.`,
    )
    .action(async (paths: string[], flags: MetricsFlags) => (await import('./run.js')).runMetrics(paths, flags));
}
