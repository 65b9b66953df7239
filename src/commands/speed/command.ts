import { Option, type Command } from 'commander';
import { examples, withInputOptions } from '../../cli/input-options.js';
import { withStoreOptions } from '../../cli/store-options.js';
import type { SpeedFlags } from './run.js';

export function define(program: Command): void {
  const command = program
    .command('speed')
    .summary('show how fast it is, what limits it, and what changed')
    .description('Works out from the batch lines what callers got, where the time went and what ran out.')
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .option('--baseline <path>', 'compare with an earlier log or saved analysis, at like batch size');
  withStoreOptions(withInputOptions(command))
    .addHelpText(
      'after',
      `${examples(
        'sgltriage speed server.log',
        'sgltriage speed -u sglang --since "1 hour ago"',
        'sgltriage speed tonight.log --baseline last-night.log',
      )}\n\nExit status: 0 measured, even when it is slower (gate with check), 2 wrong call\nor unreadable input, 3 too few decode lines.`,
    )
    .action(async (paths: string[], flags: SpeedFlags) => (await import('./run.js')).runSpeed(paths, flags));
}
