import { Option, type Command } from 'commander';
import { examples, withInputOptions } from '../../cli/input-options.js';
import type { TraceFlags } from './run.js';

export function define(program: Command): void {
  withInputOptions(program.command('trace'))
    .summary('follow one request across prefill and decode')
    .description("Shows one request's life across prefill and decode, with the backlog at each step.")
    .argument('<id>', 'a bootstrap room or a rid, or the start of either')
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .addHelpText(
      'after',
      `${examples(
        'sgltriage trace 8084377108698988719 prefill.log decode.log',
        "sgltriage trace 95ff529d -u 'sglang-*' --since -1h",
      )}\n\nExit status: 0 found, 2 wrong call, ambiguous id or unreadable input,\n3 no such request.`,
    )
    .action(async (id: string, paths: string[], flags: TraceFlags) =>
      (await import('./run.js')).runTrace(id, paths, flags),
    );
}
