import { appendWhole, checkOutput, writeWhole } from '../../cli/output-files.js';
import { EXIT, terminalOptions } from '../../cli/terminal.js';
import type { GateOutputFlags } from '../options.js';
import { renderAnnotations } from './github.js';
import { renderJunit } from './junit.js';
import { renderMarkdown } from './markdown.js';
import { renderText } from './text.js';
import type { GateReport } from '../report.js';

const STATUS = { passed: EXIT.ok, failed: EXIT.failed, inconclusive: EXIT.inconclusive };

const RENDERERS: Record<GateOutputFlags['format'], (report: GateReport, toFile: boolean) => string> = {
  text: (report, toFile) => renderText(report, { ...terminalOptions(), ...(toFile && { colour: false }) }),
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  junit: renderJunit,
  markdown: renderMarkdown,
  github: renderAnnotations,
};

/** Each format. Other programs print PASS and FAIL too, and a job's log may quote a result, so both ends count. */
const EARLIER_RESULT = new RegExp(
  [
    /^(?:FAIL|PASS|WAIVED|CAN'T TELL) {2}[^]*\nRESULT {2}[^(]{1,40}\([^()]{1,200}\)\n$/,
    /^\{\n(?: {2}"\w+": .*\n)? {2}"command": "(?:check|test)",\n {2}"status": [^]*\n\}\n$/,
    /^<\?xml .*\n<testsuites .*\n {2}<testsuite name="sgltriage\.(?:check|test)"/,
    /^## sgltriage (?:check|test): /,
    /^(?:::\w+ .*title=[^]*\n)?sgltriage (?:check|test): .*\n$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** `inputs` are all the files and folders that the run reads. */
export async function checkGateOutput(
  { output, force }: Partial<GateOutputFlags>,
  inputs: readonly string[],
): Promise<void> {
  if (output !== undefined) await checkOutput(output, { inputs, force, own: EARLIER_RESULT });
}

/** Prints the report and sets the exit status. */
export async function finishGate(report: GateReport, { format, output }: GateOutputFlags): Promise<void> {
  process.exitCode = STATUS[report.status];
  const summary = process.env.GITHUB_STEP_SUMMARY;
  // Other commands of the step append to the same file, so it cannot be replaced.
  if (format === 'github' && summary)
    await appendWhole(summary, `${renderMarkdown(report)}\n`, `the job summary ${summary}`);
  if (output !== undefined) await writeWhole(output, RENDERERS[format](report, true));
  process.stdout.write(RENDERERS[output === undefined ? format : 'text'](report, false));
}
