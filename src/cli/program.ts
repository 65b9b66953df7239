import { readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../app/package-files.js';

const DEFAULT_COMMAND = 'analyse';
const COMMANDS = packageFile('dist/cli/commands/');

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
  const mayPrintHelp = args.some((arg) => ['-h', '--help', 'help'].includes(arg)) || args.length === 0;
  for (const name of names.sort().filter((each) => each === DEFAULT_COMMAND || mayPrintHelp || args.includes(each))) {
    const { define } = (await import(new URL(`${name}.js`, COMMANDS).href)) as { define: (program: Command) => void };
    define(program);
  }
  return program;
}
