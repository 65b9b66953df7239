import { Option, type Command } from 'commander';

const FORMATS = ['text', 'json', 'junit', 'markdown', 'github'] as const;

/** The output flags of `check` and `test`. */
export interface GateOutputFlags {
  format: (typeof FORMATS)[number];
  output?: string;
  force?: boolean;
}

export function withGateOutputOptions(command: Command): Command {
  return command
    .addOption(new Option('-f, --format <format>', 'output format').choices(FORMATS).default('text'))
    .option('-o, --output <file>', 'write that format to a file, and print the text')
    .option('--force', 'overwrite that file even if it is not an earlier result');
}
