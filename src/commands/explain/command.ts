import { Option, type Command } from 'commander';
import { examples, withInputOptions } from '../../cli/input-options.js';
import type { ExplainFlags } from './run.js';

export function define(program: Command): void {
  withInputOptions(program.command('explain'))
    .summary("list the causes, show one's page, or look for it in logs")
    .description(
      "Lists the causes, or shows one cause's page. With logs, says whether that cause is found, ruled out or unchecked.",
    )
    .argument('[id]', 'a cause id, such as unbounded-queue')
    .argument('[inputs...]', 'files or folders, or - for standard input')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .addHelpText(
      'after',
      examples(
        'sgltriage explain',
        'sgltriage explain unbounded-queue',
        'sgltriage explain gpu-oom prefill.log decode.log',
      ),
    )
    .action(async (id: string | undefined, paths: string[], flags: ExplainFlags) =>
      (await import('./run.js')).runExplain(id, paths, flags),
    );
}
