import { complain, EXIT } from './cli/terminal.js';
import { runCommand } from './commands/program.js';
import { describeError, errorCode } from './util/errors.js';

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    // The reader has what it wanted, as with `| head`.
    if (errorCode(error) === 'EPIPE') process.exit();
    if (stream === process.stdout) complain(`Cannot write the output: ${describeError(error)}`);
    process.exit(EXIT.usage);
  });
}

// CommonJS has no top-level await, so a run left waiting on nothing would exit with 0, which is an all-clear.
function refuseUnfinishedRun(): void {
  complain('Stopped before the work was done, so there is no result. Please report this as a bug.');
  process.exitCode = EXIT.usage;
}

process.once('beforeExit', refuseUnfinishedRun);
void runCommand(process.argv.slice(2)).finally(() => process.off('beforeExit', refuseUnfinishedRun));
