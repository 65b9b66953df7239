import { Option, type Command } from 'commander';
import { incidentOption } from '../../cli/incident-option.js';
import { examples, withInputOptions, type InputFlags } from '../../cli/input-options.js';
import { hasNoInput, readLogs } from '../../cli/read-logs.js';
import { withStoreOptions } from '../../cli/store-options.js';
import { complainOfUnreadable, EXIT, exitStatusOf, terminalOptions } from '../../cli/terminal.js';
import { renderTerminal } from '../../print/verdict.js';

interface DiagnoseFlags extends InputFlags {
  format: 'text' | 'json';
  verbose?: boolean;
  incident?: number;
}

async function run(paths: string[], flags: DiagnoseFlags, command: Command): Promise<void> {
  if (hasNoInput(paths, flags)) command.help({ error: true });
  // A fleet's chart series would add a tenth to the peak memory.
  let analysis = await readLogs(paths, flags, { series: flags.verbose === true });
  const unreadable = complainOfUnreadable(analysis);
  process.exitCode = unreadable ? EXIT.usage : exitStatusOf(analysis);
  if (unreadable && analysis.totals.lines === 0) return;

  const { verbose, incident } = flags;
  if (incident) analysis = (await import('../../print/one-incident.js')).withIncidentOnly(analysis, incident);
  if (flags.format === 'json')
    process.stdout.write((await import('../../print/json.js')).renderJson(analysis, { series: verbose }));
  else process.stdout.write(renderTerminal(analysis, { ...terminalOptions(), verbose }));
}

export function define(program: Command): void {
  withStoreOptions(withInputOptions(program))
    .description('Finds the root cause of an SGLang incident in its logs, with the line behind each claim.')
    .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
    .addOption(new Option('-f, --format <format>', 'output format').choices(['text', 'json']).default('text'))
    .option('-v, --verbose', 'show every step, action and line of evidence')
    .addOption(incidentOption('open one incident of the overview'))
    .addHelpText(
      'after',
      `${examples(
        "journalctl -a -u 'sglang-*' --since -1h | sgltriage",
        "sgltriage -u 'sglang-*' --since -2h",
        'sgltriage -l app=sglang -n llm --since -2h',
        'sgltriage prefill.log decode.log router.log --format json',
      )}\n\nExit status: 0 healthy or warnings only, 1 incident, 2 wrong call or unreadable\ninput, 3 too little evidence.`,
    )
    .action(run);
}
