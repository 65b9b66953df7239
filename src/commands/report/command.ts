import { InvalidArgumentError, Option, type Command } from 'commander';
import { examples, withInputOptions, type InputFlags } from '../../cli/input-options.js';
import { inputPaths, readLogs } from '../../cli/read-logs.js';
import { withStoreOptions } from '../../cli/store-options.js';
import { complain, complainOfUnreadable, EXIT } from '../../cli/terminal.js';
import { UsageError } from '../../util/errors.js';
import type { ReportFormat } from './report.js';

interface ReportFlags extends InputFlags {
  format?: ReportFormat | 'issue';
  output?: string;
  force?: boolean;
  incident?: number;
  notes?: string;
  redact?: boolean;
}

function incidentNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a number: 1 is the earliest incident.');
  return Number(text);
}

async function run(paths: string[], { output, force = false, ...flags }: ReportFlags): Promise<void> {
  const { formatOf, readNotes, requireFolderOf } = await import('./arguments.js');
  const { checkOutput, writeWhole } = await import('../../cli/output-files.js');
  const { reportCommand } = await import('./command-line.js');
  const { renderReport } = await import('./report.js');
  const file = output === '-' ? undefined : output;
  const { format = formatOf(file), incident, redact } = flags;
  if (format === 'issue' && flags.notes !== undefined)
    throw new UsageError('A bug report takes no notes. Leave out --notes, and edit the text before you file it.');
  const notes = flags.notes === undefined ? undefined : readNotes(flags.notes);
  // An earlier report does not count as the command's own: it is a draft, which someone may have edited since.
  const claim = { force, inputs: [inputPaths(paths, flags), flags.notes ?? [], flags.rules ?? []].flat() };
  if (file !== undefined) {
    requireFolderOf(file);
    await checkOutput(file, claim);
  }

  const analysis = await readLogs(paths, flags);
  const unreadable = complainOfUnreadable(analysis);
  if (unreadable) process.exitCode = EXIT.usage;
  else if (analysis.verdict === 'inconclusive') process.exitCode = EXIT.inconclusive;
  if (analysis.verdict === 'inconclusive' && analysis.workers.length === 0) {
    if (!unreadable) complain(`No report. ${analysis.doubts.map(({ reason, next }) => `${reason} ${next}`).join(' ')}`);
    return;
  }

  const command = reportCommand(paths, { ...flags, format });
  const { text: report, hints } =
    format === 'issue'
      ? (await import('./issue/index.js')).renderIssue(analysis, incident)
      : { text: renderReport(analysis, { format, incident, redact, notes, command, onWarning: complain }), hints: [] };
  for (const hint of hints) complain(hint);
  if (file === undefined) return void process.stdout.write(report);
  // The file may have appeared meanwhile.
  await checkOutput(file, claim);
  await writeWhole(file, report);
  complain(`Wrote ${file}`);
}

export function define(program: Command): void {
  const command = withInputOptions(
    program
      .command('report')
      .description('write a postmortem in Markdown or HTML, or a bug report for SGLang')
      .argument('[inputs...]', 'files or folders; standard input when there are none, or for -')
      .addOption(
        new Option('-f, --format <format>', "by default the file's extension, else md").choices([
          'md',
          'html',
          'issue',
        ]),
      )
      .option('-o, --output <file>', 'write to this file and not to standard output')
      .option('--force', 'overwrite the file if it exists')
      .option('--incident <number>', 'report on one incident only; 1 is the earliest', incidentNumber)
      .option('--notes <file>', 'merge your notes: lines such as "20:08 paged" or "action: …"')
      .option('--redact', 'replace hosts, addresses, user names, input folders and request ids'),
  );
  withStoreOptions(command)
    .addHelpText(
      'after',
      `${examples(
        'sgltriage report prefill.log decode.log router.log -o postmortem.html',
        "sgltriage report -u 'sglang-*' --since -2h --notes notes.txt -o postmortem.md",
        'sgltriage report journal.log --incident 2 --redact',
        'sgltriage report server.log --format issue -o bug.md',
      )}\n\nExit status: 0 report written, 2 wrong call or unreadable input, 3 empty input\nor no SGLang line.`,
    )
    .action(run);
}
