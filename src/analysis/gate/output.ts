import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { EXIT, terminalOptions } from '../cli/terminal.js';
import { cannot } from './files.js';
import type { GateOutputFlags } from './options.js';
import { renderAnnotations } from './print/github.js';
import { renderJunit } from './print/junit.js';
import { renderMarkdown } from './print/markdown.js';
import { renderText } from './print/text.js';
import type { Report } from './report.js';

const STATUS = { passed: EXIT.ok, failed: EXIT.failed, inconclusive: EXIT.inconclusive };

const RENDERERS: Record<GateOutputFlags['format'], (report: Report, toFile: boolean) => string> = {
  text: (report, toFile) => renderText(report, { ...terminalOptions(), ...(toFile && { colour: false }) }),
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  junit: renderJunit,
  markdown: renderMarkdown,
  github: renderAnnotations,
};

/** Prints the report and sets the exit status. */
export async function finishGate(report: Report, { format, output }: GateOutputFlags): Promise<void> {
  process.exitCode = STATUS[report.status];
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (format === 'github' && summary)
    await appendFile(summary, `${renderMarkdown(report)}\n`).catch(cannot(`write the job summary ${summary}`));
  if (output !== undefined) {
    await mkdir(path.dirname(output), { recursive: true })
      .then(() => writeFile(output, RENDERERS[format](report, true)))
      .catch(cannot(`write ${output}`));
  }
  process.stdout.write(RENDERERS[output === undefined ? format : 'text'](report, false));
}
