import { Option, type Command } from 'commander';
import { examples, withInputOptions } from '../../cli/input-options.js';
import type { TraceFlags } from './run.js';

export function define(program: Command): void {
  withInputOptions(program.command('trace'))
    .summary('follow one request, or list those that failed at a time')
    .description(
      "Shows one request's life across prefill and decode, with the backlog at each step. With --at, lists the requests that failed around a time.",
    )
    .argument('[id]', "a bootstrap room, a rid or the router's request id, or its start; none with --at")
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .option('--at <time>', 'list the requests that failed within 2 minutes of this: 14:03')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .addHelpText(
      'after',
      `${examples(
        'sgltriage trace 8084377108698988719 prefill.log decode.log',
        'sgltriage trace --at 14:03 router.log prefill.log decode.log',
        "sgltriage trace 95ff529d -u 'sglang-*' --since -1h",
      )}\n\nExit status: 0 found, 2 wrong call, ambiguous id or unreadable input,\n3 no such request, or a time outside the log.`,
    )
    .action(async (id: string | undefined, paths: string[], flags: TraceFlags) =>
      (await import('./run.js')).runTrace(id, paths, flags),
    );
}
