#!/usr/bin/env node
import { CommanderError } from 'commander';
import { describeError, errorCode, UsageError } from '../model/errors.js';
import { buildProgram } from './program.js';
import { complain, EXIT } from './terminal.js';

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    // The reader has what it wanted, as with `| head`.
    if (errorCode(error) === 'EPIPE') process.exit();
    if (stream === process.stdout) complain(`Cannot write the output: ${describeError(error)}`);
    process.exit(EXIT.usage);
  });
}

try {
  await (await buildProgram(process.argv.slice(2))).parseAsync();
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
