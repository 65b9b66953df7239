import type { Command } from 'commander';
import { examples, withInputOptions, type InputFlags } from '../../cli/input-options.js';
import { analyseOptions, complainOfEmptyUnits, inputPaths } from '../../cli/read-logs.js';
import { withStoreOptions } from '../../cli/store-options.js';
import { complainOfUnreadable, EXIT } from '../../cli/terminal.js';
import { withGateOutputOptions, type GateOutputFlags } from '../../gate/options.js';

function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}

async function run(paths: string[], flags: InputFlags & GateOutputFlags): Promise<void> {
  const { check } = await import('./check.js');
  const { finishGate } = await import('../../gate/print/output.js');
  // Ctrl-C is left to end the process: a gate must not pass on the part that was read.
  const { report, sources } = await check(inputPaths(paths, flags), flags, analyseOptions(flags));
  complainOfEmptyUnits(sources, flags);
  await finishGate(report, flags);
  if (complainOfUnreadable({ sources })) process.exitCode = EXIT.usage;
}

export function define(program: Command): void {
  const command = program
    .command('check')
    .description("gate a load test's or canary's logs in CI")
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .option(
      '--fail-on <ids>',
      'instead of any incident: cause or step ids, incident, warning (includes incidents) or none; comma list or repeated',
      commaList,
    )
    .option('--max-backlog <time>', 'peak waiting prefill work: 30s')
    .option('--max-queue <count>', 'peak #queue-req')
    .option('--max-failed-requests <count>', 'failed requests in all')
    .option('--max-restarts <count>', 'restarts of all workers')
    .option('--max-kv-usage <share>', 'peak use of the KV pool: 0.9, 90%')
    .option('--min-prefill-throughput <rate>', 'tokens/s of the slowest worker while busy')
    .option('--min-decode-throughput <rate>', 'likewise for decode')
    .option('--min-requests <count>', 'inference requests in all')
    .option('--warmup <time>', 'leave out this long from the first batch or request; crashes still count')
    .option('--require-role <roles>', 'exit 3 without these: prefill, decode, unified, router', commaList)
    .option('--baseline <file>', 'compare with a saved --format json analysis, or with logs')
    .option('--tolerance <share>', 'how much worse than the baseline is acceptable (default: 10%)')
    .option('-c, --config <file>', 'read these settings and waivers from a YAML file');
  withStoreOptions(withInputOptions(withGateOutputOptions(command)))
    .addHelpText(
      'after',
      `${examples(
        'sgltriage check logs/ --max-backlog 30s --min-requests 500 --warmup 1m',
        'sgltriage check after.log --baseline before.log',
        'sgltriage check logs/ --config gate.yaml --format junit -o gate.xml',
      )}\n\nExit status: 0 passed, 1 failed, 2 wrong call or unreadable input, 3 too little\nevidence.`,
    )
    .action(run);
}
