#!/usr/bin/env node
import { complain, EXIT } from './analysis/cli/terminal.js';
import { runCommand } from './commands/program.js';
import { describeError, errorCode } from './text/errors.js';

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    // The reader has what it wanted, as with `| head`.
    if (errorCode(error) === 'EPIPE') process.exit();
    if (stream === process.stdout) complain(`Cannot write the output: ${describeError(error)}`);
    process.exit(EXIT.usage);
  });
}

void runCommand(process.argv.slice(2));
