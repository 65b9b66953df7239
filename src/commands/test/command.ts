import type { Command } from 'commander';
import { examples, repeated } from '../../cli/input-options.js';
import { withGateOutputOptions, type GateOutputFlags } from '../../gate/options.js';

interface TestFlags extends GateOutputFlags {
  update?: boolean;
  rules?: string[];
}

async function run(folders: string[], flags: TestFlags): Promise<void> {
  const { replay } = await import('./replay.js');
  const { finishGate } = await import('../../gate/print/output.js');
  await finishGate(await replay(folders, { rules: flags.rules }, flags), flags);
}

export function define(program: Command): void {
  const command = program
    .command('test')
    .description('replay past incidents and compare each with its expected.yaml')
    .argument('<folders...>', 'searched for cases: folders with *.log files and an expected.yaml')
    .option('--update', 'write the current diagnosis into the expectations that differ or are missing')
    .option('--rules <file>', 'add your own rules to every case (repeatable)', repeated);
  withGateOutputOptions(command)
    .addHelpText(
      'after',
      `${examples(
        'sgltriage test incidents/',
        'sgltriage test incidents/ --update',
        'sgltriage test incidents/ --format github',
      )}\n\nExit status: 0 passed, 1 a case differs, 2 wrong call or no cases, 3 a case lacks\nits logs or its expectation.`,
    )
    .action(run);
}
