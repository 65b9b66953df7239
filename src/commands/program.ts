import { delimiter } from 'node:path';
import { existsSync, readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { complain, EXIT } from '../cli/terminal.js';
import { packageFile } from '../util/package-files.js';
import { describeError, UsageError } from '../util/errors.js';

const COMMANDS: Record<string, () => Promise<{ define: (program: Command) => void }>> = {
  capture: () => import('./capture/command.js'),
  check: () => import('./check/command.js'),
  explain: () => import('./explain/command.js'),
  metrics: () => import('./metrics/command.js'),
  plan: () => import('./plan/command.js'),
  report: () => import('./report/command.js'),
  speed: () => import('./speed/command.js'),
  test: () => import('./test/command.js'),
  trace: () => import('./trace/command.js'),
  watch: () => import('./watch/command.js'),
};

/** Without this, a mistyped command is taken for a log, and the other inputs are diagnosed. */
async function refuseMistypedCommand(word: string, commands: readonly string[]): Promise<void> {
  if (!/^[a-z]{3,}$/i.test(word) || commands.includes(word) || existsSync(word)) return;
  const hint = (await import('../text/suggest.js')).suggestion(word.toLowerCase(), commands);
  if (hint) throw new UsageError(`"${word}" is neither a command nor a file.${hint}`);
}

/** Only the command called for is loaded, except to print the help. */
export async function buildProgram(args: readonly string[]): Promise<Command> {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  const program = new Command('sgltriage')
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride()
    // It repeats a wrong argument, which may be a URL with a password.
    .configureOutput({ outputError: (text, write) => write(text.replace(/(?<=:\/\/)\S*@/g, '')) })
    .showHelpAfterError('Add --help to see the options and examples.');

  program.hook('preAction', (_, command) => {
    const named = process.env.SGLTRIAGE_RULES?.split(delimiter).filter(Boolean) ?? [];
    // A stored case carries its own rules, and must give the same answer on every machine.
    if (named.length > 0 && command.name() !== 'test')
      command.setOptionValue('rules', [...named, ...((command.getOptionValue('rules') as string[] | undefined) ?? [])]);
  });

  await refuseMistypedCommand(args[0] ?? '', [...Object.keys(COMMANDS), 'help']);
  (await import('./diagnose/command.js')).define(program);
  const mayPrintHelp = args.some((arg) => ['-h', '--help', 'help'].includes(arg)) || args.length === 0;
  for (const [name, load] of Object.entries(COMMANDS))
    if (mayPrintHelp || args.includes(name)) (await load()).define(program);
  return program;
}

/** Runs a command line, and sets the exit status. */
export async function runCommand(args: readonly string[]): Promise<void> {
  try {
    await (await buildProgram(args)).parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    if (error instanceof UsageError) complain(error.message);
    else if (!(error instanceof CommanderError)) {
      if (process.env.SGLTRIAGE_DEBUG) throw error;
      complain(
        `Stopped by an unexpected error: ${describeError(error)} (SGLTRIAGE_DEBUG=1 shows where, for a bug report)`,
      );
    }
  }
}
