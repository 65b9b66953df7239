import { InvalidArgumentError, Option, type Command } from 'commander';
import { wholeSeconds } from '../../cli/duration-option.js';
import { examples, withInputOptions } from '../../cli/input-options.js';
import type { WatchFlags } from './run.js';

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

export function define(program: Command): void {
  withInputOptions(program.command('watch'))
    .summary('follow live logs: warn early, name incidents, serve metrics')
    .description('Follows live logs, and says when a warning or an incident opens, is revised or is over.')
    .argument('[inputs...]', 'files or folders to follow; standard input when there are none, or for -')
    .addOption(
      new Option('-f, --format <format>', 'json prints a line of JSON for each change')
        .choices(['text', 'json'])
        .default('text'),
    )
    .addOption(
      new Option('--silence <time>', 'warn when a worker with work waiting prints no batch for this long')
        .argParser(wholeSeconds)
        .default(30, '30s'),
    )
    .addOption(
      new Option('--keep <time>', 'forget what ended longer ago than this')
        .argParser(wholeSeconds)
        .default(86_400, '24h'),
    )
    .option('--metrics-port <port>', 'serve Prometheus metrics at /metrics; 0 picks a free port', port)
    .option('--metrics-host <address>', 'the address to serve them on (default: 127.0.0.1)')
    .addHelpText(
      'after',
      `${examples(
        "sgltriage watch -u 'sglang-*' --metrics-port 9477",
        "journalctl -af -u 'sglang-*' | sgltriage watch --format json",
        'sgltriage watch prefill.log decode.log router.log',
      )}\n\nExit status: 0 after Ctrl-C or SIGTERM. When the input ends, that of the plain\ncommand: 0 no incident, 1 incident, 2 unreadable input, 3 too little evidence.`,
    )
    .action(async (paths: string[], flags: WatchFlags) => (await import('./run.js')).runWatch(paths, flags));
}
