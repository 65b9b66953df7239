import type { Command } from 'commander';
import { incidentOption } from '../../cli/incident-option.js';
import { examples, withInputOptions, type InputFlags } from '../../cli/input-options.js';
import { analyseOptions, inputPaths } from '../../cli/read-logs.js';

interface CaptureFlags extends InputFlags {
  output: string;
  force?: boolean;
  incident?: number;
}

async function run(paths: string[], flags: CaptureFlags): Promise<void> {
  const { capture } = await import('./capture.js');
  const { finishCapture } = await import('./print.js');
  const { output, force = false, incident } = flags;
  finishCapture(
    await capture(inputPaths(paths, flags), analyseOptions(flags), { folder: output, force, incident }),
    output,
  );
}

export function define(program: Command): void {
  const command = program
    .command('capture')
    .description('turn an incident into a trimmed, redacted case for sgltriage test')
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .requiredOption('-o, --output <folder>', 'the folder of the new case')
    .option('--force', 'replace a case that is already there')
    .addOption(incidentOption('capture only this incident of the overview'));
  withInputOptions(command)
    .addHelpText(
      'after',
      `${examples(
        "sgltriage capture -u 'sglang-*' --since -2h -o incidents/queue-meltdown",
        'sgltriage capture prefill.log.gz decode.log.gz -o incidents/oom',
      )}\n\nExit status: 0 written, 1 no redacted excerpt gives the same diagnosis, 2 wrong\ncall or unreadable input, 3 too little evidence.`,
    )
    .action(run);
}
