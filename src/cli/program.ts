import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../app/package-files.js';
import { UsageError } from '../model/errors.js';

const DEFAULT_COMMAND = 'analyse';
const COMMANDS = packageFile('dist/cli/commands/');

/** Without this, a mistyped command is taken for a log, and the other inputs are diagnosed. */
async function refuseMistypedCommand(word: string, commands: readonly string[]): Promise<void> {
  if (!/^[a-z]{3,}$/i.test(word) || commands.includes(word) || existsSync(word)) return;
  const hint = (await import('../model/suggest.js')).suggestion(word.toLowerCase(), commands);
  if (hint) throw new UsageError(`"${word}" is neither a command nor a file.${hint}`);
}

/** Each file in commands/ is one command. Only the one called for is loaded, except to print the help. */
export async function buildProgram(args: readonly string[]): Promise<Command> {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  const program = new Command('sgltriage')
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride()
    .showHelpAfterError('Add --help to see the options and examples.');

  const names = readdirSync(COMMANDS).flatMap((file) => (file.endsWith('.js') ? file.slice(0, -'.js'.length) : []));
  await refuseMistypedCommand(args[0] ?? '', [...names.filter((name) => name !== DEFAULT_COMMAND), 'help']);
  const mayPrintHelp = args.some((arg) => ['-h', '--help', 'help'].includes(arg)) || args.length === 0;
  for (const name of names.sort().filter((each) => each === DEFAULT_COMMAND || mayPrintHelp || args.includes(each))) {
    const { define } = (await import(new URL(`${name}.js`, COMMANDS).href)) as { define: (program: Command) => void };
    define(program);
  }
  return program;
}
