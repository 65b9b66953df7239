import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { cannot } from '../app/gate/files.js';
import type { Report } from '../gate/report.js';
import { renderAnnotations } from '../render/gate/github.js';
import { renderJunit } from '../render/gate/junit.js';
import { renderMarkdown } from '../render/gate/markdown.js';
import { renderText } from '../render/gate/text.js';
import type { GateOutputFlags } from './gate-options.js';
import { EXIT, terminalOptions } from './terminal.js';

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
